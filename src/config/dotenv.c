#include "config/dotenv.h"

#include <string.h>

#include "config/quote.h"
#include "config/value.h"

/* A quoted value may span lines; a bare one ends at " #". Returns what follows it, or NULL. */
static const char *read_value(const char *text, struct buffer *value)
{
	const char *start = text_skip_blanks(text), *end = start;

	if (quote_opens(start))
		return quote_read(start, value);
	for (const char *at = start; *at && *at != '\n'; at++) {
		if (*at == '#' && (at[-1] == ' ' || at[-1] == '\t'))
			break;
		if (*at != ' ' && *at != '\t')
			end = at + 1;
	}
	buffer_add(value, start, (size_t)(end - start));
	return end;
}

/* Reads the assignment at `*text`, and moves that past it. */
static int read_variable(const char **text, struct setting *variable, struct error *err)
{
	const char *name = *text, *exported = text_after(name, "export");
	struct buffer content = { 0 };

	if (exported && text_skip_blanks(exported) > exported && *text_skip_blanks(exported) != '=')
		name = text_skip_blanks(exported);

	size_t length = value_name_length(name);
	const char *equals = text_skip_blanks(name + length);

	if (!length || *equals != '=')
		return error_set(
			err,
			"expected NAME=VALUE, with letters, digits and _ in the name; a comment starts with #");

	const char *end = read_value(equals + 1, &content);
	auto_free char *value = buffer_take(&content);

	if (!end)
		return error_set(err, "a quote is not closed; close it");
	if (!strchr("#\n", *text_skip_blanks(end)))
		return error_set(err, "text follows the closing quote; quote the whole value");
	*text = end;
	variable->name = text_slice(name, length);
	return value_take(variable, value, NULL, NULL, err);
}

int dotenv_read(const char *text, const char *path, setting_list *variables, struct error *err)
{
	for (size_t line = 1; *text;) {
		const char *end = text_skip_blanks(text);

		if (!strchr("#\n", *end)) {
			struct setting variable = { KEY_ENV,
						    .origin = text_format("%s:%zu", path, line) };

			if (read_variable(&end, &variable, err) < 0)
				return error_context(err, "%s", variable.origin);
			list_add(variables, variable);
		}
		end = strchrnul(end, '\n');
		for (end += *end != '\0'; text < end; text++)
			line += *text == '\n';
	}
	return 0;
}
