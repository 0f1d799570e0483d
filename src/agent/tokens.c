/*
 * token = FILE KEY [as=PREFIX] WHERE...
 *
 * WHERE is a host, {endpoint} for the base URLs that the user has set, or {NAME} for the URL that
 * the setting NAME has in a table around the token. Those after "else" count only if there is none
 * before it. A token with no WHERE is one that the agent
 * only reads, so it loses its signature and is not declared.
 */
#include "agent/tokens.h"

#include <fnmatch.h>
#include <regex.h>
#include <string.h>

#include "base/path.h"
#include "config/dotenv.h"
#include "net/sites.h"
#include "secrets/secret.h"

enum {
	/* A header's value that is shorter is no secret, and would turn up in responses by chance.
	 */
	HEADER_LENGTH_MIN = 12
};

const char *tokens_find_url(const char *path, const struct document_match *match, const char *name)
{
	for (; match; match = match->parent) {
		strings texts = document_texts(path, json_object_get(match->value, name));
		struct net_site site;

		if (texts.count && strstr(*texts.items, "://") &&
		    net_site_parse(*texts.items, &site, UNREPORTED) == 0)
			return *texts.items;
	}
	return NULL;
}

bool tokens_is_placeholder(const char *text)
{
	return text && strstr(text, "dev_sandbox_placeholder_");
}

static bool is_brokered(const struct helper *helper)
{
	return derived_find(&helper->derived.job.inputs, "brokered") != NULL;
}

static void add_keys(strings *names, const struct document_match *match)
{
	if (!match->parent)
		return;
	add_keys(names, match->parent);
	list_add(names, match->name);
}

/* As AGENT@KEY, so that a rule for AGENT holds for all of its tokens. */
static const char *name_of(const struct helper *helper, const strings *names)
{
	struct buffer name = { 0 };

	buffer_add_text(&name, derived_find(&helper->derived.job.inputs, "agent"));
	list_each (key, names)
		buffer_format(&name, "%c%s", key == names->items ? '@' : '.', *key);
	return name.data;
}

static void note_exposed(struct helper *helper, const struct tokens_file *file,
			 const strings *names)
{
	helper_note(helper, "exposed", host_shorten_home(helper->host, file->path), "",
		    name_of(helper, names));
}

static bool is_ordinary_header(const char *name, const char *value)
{
	return strlen(value) < HEADER_LENGTH_MIN ||
	       fnmatch("@(accept*|content-*|user-agent|*version)", name,
		       FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

/* By a word such as "key" before the value, or by a password in a URL. */
static bool looks_secret(const char *name, const strings *texts)
{
	static const char signs[] =
		"((key|token|secret|password|headers|access)[=: ]|bearer )[^/~${-]|"
		"://[^/@ ]+:[^/@ ]+@";
	struct buffer joined = { 0 };
	regex_t pattern;

	buffer_add_text(&joined, name);
	list_each (text, texts)
		buffer_format(&joined, " %s", *text);

	auto_free char *text = joined.data;

	if (regcomp(&pattern, signs, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
		return true;

	bool found = regexec(&pattern, text, 0, NULL, 0) == 0;

	regfree(&pattern);
	return found && !tokens_is_placeholder(text);
}

static void name_if_secret(struct helper *helper, const struct tokens_file *file,
			   const struct document_match *match)
{
	strings texts = document_texts(file->path, match->value), names = { 0 };

	add_keys(&names, match);
	if (texts.count && looks_secret(match->name, &texts))
		note_exposed(helper, file, &names);
}

/* A token, as the parts of its note: see broker.c. */
struct token {
	strings names, parts;
	const char *prefix;
};

/* False if no host is known for it. `match` may be NULL. */
static bool add_hosts(struct token *token, const struct setting *rule, const char *path,
		      const struct document_match *match)
{
	size_t before = token->parts.count;

	for (const char *const *word = rule->words.items + 2; *word; word++) {
		const char *host = *word;

		if (text_after(*word, "as=")) {
			token->prefix = text_after(*word, "as=");
			continue;
		}
		if (**word == '{' && !text_equal(*word, "{endpoint}"))
			host = tokens_find_url(path, match,
					       text_slice(*word + 1, strcspn(*word + 1, "}")));
		if (host)
			derived_add(&token->parts, "host", host);
	}
	return token->parts.count > before;
}

/* Returns the placeholder. */
static const char *declare(struct helper *helper, const struct tokens_file *file,
			   struct token *token, const char *value)
{
	const char *name = name_of(helper, &token->names);
	const char *placeholder = secret_placeholder(token->prefix, name);

	derived_add(&token->parts, "origin", host_shorten_home(helper->host, file->path));
	derived_add(&token->parts, "name", name);
	derived_add(&token->parts, "placeholder", placeholder);
	derived_add(&token->parts, file->rotates ? "file" : "value",
		    file->rotates ? file->source : value);
	list_each (key, &token->names)
		if (file->rotates)
			derived_add(&token->parts, "key", *key);
	if (!file->untrusted)
		helper_note_parts(helper, "token", token->parts.items);
	return placeholder;
}

static void replace(struct helper *helper, const struct tokens_file *file,
		    const struct setting *rule, const struct document_match *match)
{
	strings texts = document_texts(file->path, match->value);
	const char *value = texts.count && json_is_string(match->value) ? *texts.items : "";
	bool header = match->parent->name && text_ends_with(match->parent->name, "headers");
	const char *bare = header && strncasecmp(value, "Bearer ", 7) == 0 ? value + 7 : value;
	struct token token = { .prefix = "" };

	/* The agent fills in ${NAME} and {env:NAME} itself. */
	if (!*bare || strstr(value, "${") || strstr(value, "{env:") ||
	    tokens_is_placeholder(value) ||
	    (header && !strcasestr(match->name, "auth") && is_ordinary_header(match->name, value)))
		return;
	if (rule->words.count == 2) {
		const char *dot = strrchr(value, '.');

		if (is_brokered(helper))
			document_set_text(file->path, match->value,
					  text_format("%.*sunsigned",
						      dot ? (int)(dot + 1 - value) : 0, value));
		return;
	}
	add_keys(&token.names, match);
	if (!is_brokered(helper) || !add_hosts(&token, rule, file->path, match)) {
		note_exposed(helper, file, &token.names);
		return;
	}
	if (header)
		derived_add(&token.parts, "header", match->name);
	if (file->untrusted)
		say("a sandbox could have written %s, so the token %s in it works nowhere",
		    file->path, name_of(helper, &token.names));
	document_set_text(file->path, match->value,
			  text_format("%.*s%s", (int)(bare - value), value,
				      declare(helper, file, &token, bare)));
}

/* The user may log in while the sandbox runs, and the broker must know the placeholder by then. */
static void declare_absent(struct helper *helper, const struct tokens_file *file,
			   const struct setting *rule)
{
	struct token token = { text_split(rule->words.items[1], "."), .prefix = "" };

	if (file->rotates && file->source && is_brokered(helper) &&
	    !strpbrk(rule->words.items[1], "*?[") && add_hosts(&token, rule, file->path, NULL))
		declare(helper, file, &token, NULL);
}

/* Claude remembers the user's answer about a key in a variable by the key's last characters. */
static void replace_tails(struct helper *helper, const struct setting *rule, json_t *tree)
{
	const char *name = rule->words.items[2], *value = name ? getenv(name) : NULL;
	const char *placeholder = secret_placeholder("", name ? name : "");
	document_matches found = document_select(tree, rule->words.items[1]);

	list_each (match, &found) {
		const char *tail = json_string_value((*match)->value);
		bool current = tail && value && text_ends_with(value, tail) &&
			       strlen(tail) < strlen(placeholder);

		json_string_set((*match)->value,
				current ? placeholder + strlen(placeholder) - strlen(tail) : "");
	}
}

static void apply_rule(struct helper *helper, const struct tokens_file *file,
		       const struct setting *rule, json_t *tree)
{
	size_t last = rule->key == KEY_AGENT_EXPOSED ? rule->words.count - 1 : 1;

	if (rule->key == KEY_AGENT_TOKEN)
		declare_absent(helper, file, rule);
	for (size_t i = 1; i <= last; i++) {
		document_matches found = document_select(tree, rule->words.items[i]);

		list_each (match, &found)
			if ((*match)->parent && rule->key == KEY_AGENT_EXPOSED)
				name_if_secret(helper, file, *match);
			else if ((*match)->parent)
				replace(helper, file, rule, *match);
	}
}

void tokens_replace(struct helper *helper, const struct tokens_file *file, json_t *tree)
{
	for (enum key_id key = KEY_AGENT_TOKEN; key <= KEY_AGENT_EXPOSED; key++) {
		settings_each (rule, &helper->rules, key) {
			if (rule->words.count < 2 ||
			    !text_equal(path_absolute("/", *rule->words.items), file->path))
				continue;
			if (key != KEY_AGENT_TOKEN_END)
				apply_rule(helper, file, rule, tree);
			else if (is_brokered(helper))
				replace_tails(helper, rule, tree);
		}
	}
}

void tokens_replace_lines(struct helper *helper, const struct tokens_file *file,
			  struct buffer *text)
{
	setting_list variables = { 0 };
	json_auto_t *tree = json_object();

	/* The agent's own parser may take more than ours. */
	if (dotenv_read(text_skip_mark(text->data), file->path, &variables, UNREPORTED) < 0)
		note_exposed(helper, file, &(strings){ 0 });
	list_each (variable, &variables)
		json_object_set_new(tree, variable->name, json_string(variable->value));
	tokens_replace(helper, file, tree);
	list_each (variable, &variables) {
		const char *now = json_string_value(json_object_get(tree, variable->name));
		const char *at = tokens_is_placeholder(now) && *variable->value
					 ? strstr(text->data, variable->value)
					 : NULL;

		if (!at)
			continue;
		text->data = text_format("%.*s%s%s", (int)(at - text->data), text->data, now,
					 at + strlen(variable->value));
		text->length = strlen(text->data);
	}
}
