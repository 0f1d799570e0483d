/*
 * The syntax is that of git-config(1). Git itself is not asked, because the guard's server cannot
 * start a program, and reads a config between two file operations.
 */
#include "git/config.h"

#include <ctype.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"

static const char *add_name(struct buffer *name, const char *at, const char *allowed)
{
	for (size_t left = strspn(at, allowed); left; left--)
		buffer_add(name, &(char){ (char)tolower((unsigned char)*at++) }, 1);
	return at;
}

/* `at` follows the bracket. Each of these returns where it ends, or NULL after a mistake. */
static const char *parse_section(const char *at, struct buffer *section)
{
	section->length = 0;
	at = add_name(section, at, NAME_CHARACTERS ".");
	if (!section->length || *at == ']')
		return section->length ? at + 1 : NULL;

	size_t blanks = strspn(at, " \t");

	if (!blanks || at[blanks] != '"')
		return NULL;
	buffer_add(section, ".", 1);
	for (at += blanks + 1; *at != '"'; at++) {
		at += *at == '\\';
		if (!*at || *at == '\n' || *at == '\r')
			return NULL;
		buffer_add(section, at, 1);
	}
	return at[1] == ']' ? at + 2 : NULL;
}

static const char *parse_value(const char *at, struct buffer *value)
{
	static const char escapes[] = "tbn\\\"", escaped[] = "\t\b\n\\\"";
	size_t kept = 0;
	bool quoted = false;

	for (; *at && *at != '\n' && !text_after(at, "\r\n"); at++) {
		if (!quoted && strchr(" \t\r", *at)) {
			buffer_add(value, at, value->length ? 1 : 0);
			continue;
		}
		if (!quoted && strchr("#;", *at))
			break;
		if (*at == '"')
			quoted = !quoted;
		else if (*at != '\\')
			buffer_add(value, at, 1);
		else if (*++at == '\n' || text_after(at, "\r\n"))
			at += *at == '\r';
		else if (*at && strchr(escapes, *at))
			buffer_add(value, &escaped[strchr(escapes, *at) - escapes], 1);
		else
			return NULL;
		kept = value->length;
	}
	buffer_add(value, "", 0);
	value->data[kept] = '\0';
	return quoted ? NULL : strchrnul(at, '\n');
}

static const char *parse_entry(const char *at, const char *section, struct git_entry *entry)
{
	struct buffer name = { 0 }, value = { 0 };

	buffer_format(&name, "%s%s", section, *section ? "." : "");
	at = add_name(&name, at, NAME_CHARACTERS);
	at += strspn(at, " \t");
	at += text_after(at, "\r\n") != NULL;
	if (*at == '=')
		at = parse_value(at + 1, &value);
	else
		buffer_add_text(&value, "true");
	entry->name = buffer_take(&name);
	entry->value = buffer_take(&value);
	return at && (!*at || *at == '\n') ? at + (*at == '\n') : NULL;
}

int git_config_parse(const char *text, git_entries *entries)
{
	struct buffer section = { 0 };
	const char *at = text_skip_mark(text), *start = at;

	buffer_add(&section, "", 0);
	while (at && *at) {
		if (strchr(" \t\r", *at)) {
			at++;
			continue;
		}
		if (strchr("\n#;", *at)) {
			at = *at == '\n' ? at + 1 : strchrnul(at, '\n');
		} else if (*at == '[') {
			at = parse_section(at + 1, &section);
		} else if (isalpha((unsigned char)*at)) {
			struct git_entry entry = { .start = (size_t)(start - text) };

			at = parse_entry(at, section.data, &entry);
			entry.end = at ? (size_t)(at - text) : entry.start;
			list_add(entries, entry);
		} else {
			at = NULL;
		}
		start = at;
	}
	free(section.data);
	return at ? 0 : -1;
}

void git_entries_free(git_entries *entries)
{
	list_each (entry, entries) {
		free((char *)entry->name);
		free((char *)entry->value);
	}
	free(entries->items);
	*entries = (git_entries){ 0 };
}

const char *git_config_value(const git_entries *entries, const char *name)
{
	const char *value = NULL;

	list_each (entry, entries)
		if (text_equal(entry->name, name))
			value = entry->value;
	return value;
}

static void add_escaped(struct buffer *text, const char *from, const char *end, bool quoted)
{
	buffer_add_text(text, quoted ? "\"" : "");
	for (; from < end; from++)
		if (*from == '\n')
			buffer_add_text(text, "\\n");
		else
			buffer_format(text, strchr("\\\"", *from) ? "\\%c" : "%c", *from);
	buffer_add_text(text, quoted ? "\"" : "");
}

static void add_header(struct buffer *text, const char *name)
{
	const char *first = strchr(name, '.'), *last = strrchr(name, '.');

	buffer_format(text, "[%.*s%s", (int)(first - name), name, first < last ? " " : "");
	if (first < last)
		add_escaped(text, first + 1, last, true);
	buffer_add_text(text, "]\n");
}

static void add_lines(struct buffer *text, const char *name, const git_entries *source, bool header)
{
	list_each (entry, source) {
		if (!text_equal(entry->name, name))
			continue;
		if (text->length && text->data[text->length - 1] != '\n')
			buffer_add_text(text, "\n");
		if (header)
			add_header(text, name);
		header = false;
		buffer_format(text, "\t%s = ", strrchr(name, '.') + 1);
		add_escaped(text, entry->value, strchr(entry->value, '\0'),
			    strpbrk(entry->value, "#; \t\r"));
		buffer_add_text(text, "\n");
	}
}

char *git_config_adopt(const char *text, const char *name, const git_entries *source)
{
	const char *dot = strrchr(name, '.');
	const struct git_entry *same = NULL, *sibling = NULL;
	git_entries entries = { 0 };
	struct buffer result = { 0 };
	size_t copied = 0;

	/* Git never reads a key that has no section. */
	if (!dot)
		return text_copy(text);
	git_config_parse(text, &entries);
	list_each (entry, &entries)
		if (text_equal(entry->name, name))
			same = entry;
		else if (!strncmp(entry->name, name, (size_t)(dot - name) + 1) &&
			 !strchr(entry->name + (dot - name) + 1, '.'))
			sibling = entry;
	list_each (entry, &entries) {
		size_t end = text_equal(entry->name, name) ? entry->start : entry->end;

		buffer_add(&result, text + copied, end - copied);
		copied = entry->end;
		if (entry == (same ? same : sibling))
			add_lines(&result, name, source, false);
	}
	buffer_add_text(&result, text + copied);
	if (!same && !sibling)
		add_lines(&result, name, source, true);
	git_entries_free(&entries);
	return buffer_take(&result);
}
