#include "plan/targets.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "config/value.h"

enum {
	/* The kernel's limit for "#!". */
	FIRST_LINE_MAX = 256
};

struct expansion {
	const struct host *host;
	targets_lookup *lookup;
	void *context;
};

static bool is_among(const char *word, const char *words)
{
	auto_free char *key = text_format(" %s ", word);

	return strstr(words, key);
}

/* After such a word comes another program. */
static bool runs_next_word(const char *word)
{
	return *word == '-' || isdigit((unsigned char)*word) ||
	       is_among(
		       path_name(word),
		       " ! { command do elif else env exec if nice nohup stdbuf then time timeout xargs ");
}

/* Expands the $NAME, ${NAME} or ${NAME:-DEFAULT} at `text`. Returns what follows, or NULL. */
static const char *expand_variable(const struct expansion *expansion, const char *text,
				   struct buffer *word)
{
	bool braced = text[1] == '{';
	const char *start = text + 1 + braced, *end = start + value_name_length(start);
	const char *name = text_slice(start, (size_t)(end - start)),
		   *otherwise = text_after(end, ":-");
	const char *value = text_equal(name, "HOME") ? expansion->host->home
			    : expansion->lookup && *name
				    ? expansion->lookup(expansion->context, name)
				    : NULL;

	if (braced && otherwise && *(end = strchrnul(otherwise, '}')) && !value) {
		const char *usual = text_slice(otherwise, (size_t)(end - otherwise));

		value = text_after(usual, "$HOME/")
				? path_join(expansion->host->home, usual + strlen("$HOME/"))
				: usual;
	}
	if (!value || (braced && *end != '}'))
		return NULL;
	buffer_add_text(word, value);
	return end + braced;
}

/* Reads one word into `word`, and returns what follows it. */
static const char *read_word(const struct expansion *expansion, const char *text,
			     struct buffer *word)
{
	char quote = 0;

	while (*text && (quote || !strchr(" \t\n;&|()`<>", *text))) {
		const char *after = *text == '$' ? expand_variable(expansion, text, word) : NULL;

		if (after) {
			text = after;
		} else if (quote ? *text == quote : *text == '"' || *text == '\'') {
			quote = (char)(quote ? 0 : *text);
			text++;
		} else {
			text += *text == '\\' && text[1] &&
				(!quote || (quote == '"' && text[1] == '"'));
			buffer_add(word, text++, 1);
		}
	}
	return text;
}

command_words targets_split(const struct host *host, const char *line, targets_lookup *lookup,
			    void *context)
{
	const struct expansion expansion = { host, lookup, context };
	command_words words = { 0 };
	bool first = true, output = false;

	while (*line) {
		struct buffer buffer = { 0 };
		const char *end = read_word(&expansion, line, &buffer);
		auto_free char *word = buffer_take(&buffer);
		const char *equals = word + strcspn(word, "=/ ");

		if (end == line) {
			first |= !output && strchr("\n;&|(`", *line);
			output |= *line++ == '>';
			continue;
		}
		if (!output) {
			const char *text =
				host_expand_home(host, *equals == '=' ? equals + 1 : word);

			list_add(&words, (struct command_word){ text, first && *equals != '=' });
			first = text_equal(word, "-c") ||
				(first && (*equals == '=' || runs_next_word(word)));
		}
		output = false;
		line = end;
	}
	return words;
}

const char *targets_interpreter(const char *real)
{
	auto_close int fd = file_open(AT_FDCWD, real, O_RDONLY);
	char line[FIRST_LINE_MAX + 1] = "";

	if (fd < 0 || read(fd, line, FIRST_LINE_MAX) < 2 || !text_after(line, "#!"))
		return NULL;
	line[strcspn(line, "\n")] = '\0';

	strings words = text_split(line + 2, " \t\r");

	list_each (word, &words)
		if (strcmp(path_name(*word), "env") != 0 && **word != '-' && !strchr(*word, '='))
			return **word != '/' || access(*word, X_OK) == 0 ? *word : NULL;
	return NULL;
}

static bool has(const char *directory, const char *name)
{
	auto_free char *path = path_join(directory, name);

	return access(path, F_OK) == 0;
}

static bool is_script_name(const char *name)
{
	const char *dot = strrchr(name, '.');

	return dot && is_among(dot, " .bash .cjs .js .mjs .pl .py .rb .sh .ts .zsh ");
}

/* A script of a Node package needs the package's dependencies, and what was built with it. */
static struct installation node_package(const char *directory)
{
	const char *root = is_among(path_name(directory), " bin build dist lib out src ")
				   ? path_parent(directory)
				   : text_copy(directory);
	struct installation found = { has(root, "package.json") ? root : NULL };

	strings_add(&found.parts, path_join(root, "package.json"), path_join(root, "node_modules"),
		    text_equal(root, directory) ? NULL : text_copy(directory));
	return found;
}

struct installation targets_installation(const struct host *host, const char *path)
{
	static const char *const libraries[] = { "lib", "lib64", "libexec", "share" };
	const char *packages = strstr(path, "/node_modules/");
	auto_free char *directory = path_parent(path);
	struct installation found = { path_parent(directory) };
	/* As in ~/Sync/bin, where what lies beside a script is the user's own. */
	bool personal =
		text_equal(path_parent(found.root), host->home) && *path_name(found.root) != '.';

	if (packages) {
		found.root = text_slice(path, (size_t)(packages - path) + strlen("/node_modules"));
		list_add(&found.parts, found.root);
	} else if (is_script_name(path) &&
		   (text_ends_with(path, "js") || text_ends_with(path, ".ts"))) {
		return node_package(directory);
	} else if (!text_equal(path_name(directory), "bin") || has(found.root, ".git")) {
		/* Beside a script in a repository lies another project's source. */
		found.root = NULL;
	} else if (has(found.root, "pyvenv.cfg")) {
		list_add(&found.parts, found.root);
	} else if (!personal || !targets_interpreter(path)) {
		for (size_t i = 0; i < COUNT(libraries); i++)
			list_add(&found.parts, path_join(found.root, libraries[i]));
	}
	return found;
}

static bool mentions(const char *text, const char *word)
{
	for (const char *at = text; *word && (at = strstr(at, word)); at++)
		if ((at == text || strchr(" \t/'\".,", at[-1])) &&
		    strchr(" \t\r\n'\".,;/)", at[strlen(word)]))
			return true;
	return false;
}

static void add_from_home(const struct host *host, const char *line, bool shell,
			  struct script_needs *needs)
{
	command_words words = targets_split(host, line, NULL, NULL);

	list_each (word, &words) {
		bool runs = is_script_name(word->text) ||
			    (word->first && shell && access(word->text, X_OK) == 0);
		strings *list = runs ? &needs->files : &needs->data;

		if (path_below(word->text, host->home) && !strings_have(list, word->text))
			list_add(list, word->text);
	}
}

struct script_needs targets_script_needs(const struct host *host, const char *script,
					 const char *text)
{
	const char *directory = path_parent(script);
	bool shell = !is_script_name(script) || text_ends_with(script, "sh");
	strings names = file_names(AT_FDCWD, directory), lines = text_split(text, "\n");
	struct script_needs needs = { 0 };
	struct buffer imports = { 0 };

	list_each (line, &lines) {
		if (*text_skip_blanks(*line) == '#')
			continue;
		if (strstr(*line, "~/") || strstr(*line, "HOME") || strstr(*line, host->home))
			add_from_home(host, *line, shell, &needs);
		if (shell || strstr(*line, "import") || strstr(*line, "require") ||
		    strstr(*line, "from "))
			buffer_format(&imports, "%s\n", *line);
	}
	list_each (name, &names) {
		const char *path = path_join(directory, *name), *ending = strrchr(*name, '.');
		/* Other languages import a module without its ending. */
		const char *module = shell ? *name : text_slice(*name, strcspn(*name, "."));
		bool loaded = imports.data && mentions(imports.data, module) &&
			      (is_script_name(*name) || (!shell && has(path, "__init__.py")));
		bool configures = ending && !text_equal(directory, host->home) &&
				  is_among(ending, " .conf .json .toml .txt .yaml .yml ") &&
				  mentions(text, *name);

		if ((loaded || configures) && !text_equal(path, script))
			list_add(&needs.files, path);
	}
	return needs;
}
