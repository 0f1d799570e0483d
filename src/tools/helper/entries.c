#include "tools/helper/entries.h"

#include <string.h>

#include "base/path.h"

/* Where a TOML value stands at the end of a line. */
struct nesting {
	int brackets;
	/* The quotes that close a string of several lines, or NULL. */
	const char *long_quote;
};

enum entry_format entries_format_of(const char *path)
{
	if (text_ends_with(path, ".toml") || text_ends_with(path, ".cargo/config"))
		return FORMAT_TOML;
	if (text_ends_with(path, ".yml") || text_ends_with(path, ".yaml") ||
	    text_ends_with(path, "condarc"))
		return FORMAT_YAML;
	if (text_ends_with(path, ".conf") || text_ends_with(path, ".ini"))
		return FORMAT_INI;
	return text_ends_with(path, ".xml") ? FORMAT_XML : FORMAT_LINES;
}

/* What follows the string that starts at `text`, or the end of the line. */
static const char *after_string(const char *text)
{
	const char *at = text + 1;

	for (; *at && *at != *text; at++)
		at += *text == '"' && *at == '\\' && at[1];
	return at + (*at != '\0');
}

/* Where the line's comment starts, or its end. People keep their old tokens in comments. */
static const char *find_comment(const char *line, enum entry_format format, struct nesting *nesting)
{
	const char *at = line, *marks = format == FORMAT_TOML || format == FORMAT_YAML ? "#" : "#;";
	bool toml = format == FORMAT_TOML;

	while (*at) {
		bool after_blank = at == line || at[-1] == ' ' || at[-1] == '\t';

		if (nesting->long_quote) {
			const char *end = strstr(at, nesting->long_quote);

			at = end ? end + 3 : strchr(at, '\0');
			nesting->long_quote = end ? NULL : nesting->long_quote;
		} else if (toml && (text_after(at, "\"\"\"") || text_after(at, "'''"))) {
			nesting->long_quote = *at == '"' ? "\"\"\"" : "'''";
			at += 3;
		} else if ((*at == '"' || *at == '\'') && (toml || after_blank || at[-1] == '=')) {
			at = after_string(at);
		} else if (strchr(marks, *at) && (toml || after_blank)) {
			break;
		} else {
			nesting->brackets +=
				toml * ((*at == '[' || *at == '{') - (*at == ']' || *at == '}'));
			at++;
		}
	}
	return at;
}

static void add_entry(file_entries *entries, struct file_entry entry, struct buffer *text,
		      enum entry_format format)
{
	const char *ends = format == FORMAT_YAML ? ":" : format == FORMAT_INI ? "=:" : "= \t";

	if (!text->length)
		return;
	entry.text = buffer_take(text);

	bool quoted = *entry.text == '"' || *entry.text == '\'';

	entry.key_end = quoted ? (size_t)(after_string(entry.text) - entry.text) : 0;
	entry.key_end += strcspn(entry.text + entry.key_end, ends);

	char *key = text_slice(entry.text, entry.key_end);

	if (quoted && entry.key_end > 1)
		key[entry.key_end - 1] = '\0';
	entry.key = text_trim(key + quoted);
	list_add(entries, entry);
}

file_entries entries_read(const char *text, enum entry_format format)
{
	auto_free char *copy = text_copy(text_skip_mark(text));
	struct file_entry entry = { "", .key = "" };
	struct nesting nesting = { 0 };
	struct buffer pending = { 0 };
	file_entries entries = { 0 };
	size_t margin = 0, tables = 0;

	if (format == FORMAT_XML) {
		entry.text = text_copy(copy);
		if (*text_trim(copy) == '<')
			list_add(&entries, entry);
		return entries;
	}
	for (char *rest = copy, *line; (line = strsep(&rest, "\r\n"));) {
		bool open = nesting.brackets > 0 || nesting.long_quote;
		size_t indent = (size_t)(text_skip_blanks(line) - line);

		line[find_comment(line, format, &nesting) - line] = '\0';

		const char *content = text_trim(line);
		/* In YAML, the items of a list may stand at their key's own margin. */
		bool indented =
			indent > margin || (format == FORMAT_YAML && text_after(content, "- "));

		if (!*content || (format == FORMAT_YAML && text_equal(content, "---")))
			continue;
		if (open || (pending.length && indented &&
			     (format == FORMAT_INI || format == FORMAT_YAML))) {
			buffer_format(&pending, "\n%s", line + (indent < margin ? indent : margin));
			continue;
		}
		add_entry(&entries, entry, &pending, format);
		margin = indent;
		if (*content == '[' && format != FORMAT_YAML) {
			entry.section = text_copy(content);
			entry.occurrence = content[1] == '[' ? ++tables : 0;
		} else {
			buffer_add_text(&pending, content);
		}
	}
	add_entry(&entries, entry, &pending, format);
	return entries;
}

static bool in_same_section(const struct file_entry *a, const struct file_entry *b)
{
	return text_equal(a->section, b->section) && a->occurrence == b->occurrence;
}

char *entries_write(const file_entries *entries)
{
	struct buffer out = { 0 };

	list_each (entry, entries) {
		if (*entry->section &&
		    (entry == entries->items || !in_same_section(entry, entry - 1)))
			buffer_format(&out, "%s\n", entry->section);
		buffer_format(&out, text_ends_with(entry->text, "\n") ? "%s" : "%s\n", entry->text);
	}
	return buffer_take(&out);
}

char *entries_value(const struct file_entry *entry)
{
	const char *rest = text_skip_blanks(entry->text + entry->key_end);
	const char *value = text_skip_blanks(rest + (*rest == '=' || *rest == ':'));
	size_t length = strlen(value);

	if (length > 1 && strchr("\"'", *value) && value[length - 1] == *value)
		return text_slice(value + 1, length - 2);
	return text_copy(value);
}

/* Tools write their file anew with other blanks and quotes, so `same_value` passes over those. */
static bool has_entry(const file_entries *entries, const struct file_entry *entry, bool same_value)
{
	list_each (other, entries) {
		if (!in_same_section(other, entry) || !text_equal(other->key, entry->key))
			continue;

		auto_free char *a = entries_value(other), *b = entries_value(entry);

		if (!same_value || text_equal(a, b))
			return true;
	}
	return false;
}

file_entries entries_merge(const file_entries *host, const file_entries *base,
			   const file_entries *own)
{
	file_entries changed = { 0 }, all = { 0 }, merged = { 0 };

	list_each (entry, own)
		if (!has_entry(base, entry, true))
			list_add(&changed, *entry);
	/* What has no section must come first. */
	list_add(&all, (struct file_entry){ "" });
	list_each (entry, host)
		if (!has_entry(&changed, entry, false))
			list_add(&all, *entry);
	list_append(&all, &changed);
	list_each (first, &all) {
		struct file_entry section = *first;

		for (struct file_entry *entry = first;
		     section.section && entry < all.items + all.count; entry++) {
			if (!in_same_section(entry, &section))
				continue;
			if (entry->text)
				list_add(&merged, *entry);
			entry->section = NULL;
		}
	}
	return merged;
}
