#include "config/field.h"

#include <ctype.h>
#include <string.h>

#include "config/quote.h"

/* What follows `separator` when it stands at `text`: "->" anywhere, a word between blanks. */
static const char *after_separator(const char *text, const char *separator)
{
	const char *start = isblank((unsigned char)*text) ? text + 1 : text;
	const char *rest = separator ? text_after(start, separator) : NULL;

	if (rest && isalpha((unsigned char)*separator) &&
	    (start == text || !isblank((unsigned char)*rest)))
		return NULL;
	return rest ? rest + strspn(rest, " \t") : NULL;
}

static bool comment_follows(const char *text)
{
	return isblank((unsigned char)text[0]) && (text[1] == ';' || text[1] == '#');
}

static const char *field_end(const char *text, const char *separator)
{
	/* A comment or a separator starts with one of these. */
	while (*(text += strcspn(text, " \t-")) && !comment_follows(text) &&
	       !after_separator(text, separator))
		text++;
	return text;
}

/* Reads a field, quoted or bare, up to a comment or `separator`. Returns where it stopped. */
static const char *read_field(const char *text, const char *separator, char **field)
{
	struct buffer content = { 0 };
	const char *closed = quote_opens(text) ? quote_read(text, &content) : NULL;
	const char *end = field_end(closed ? closed : text, separator);

	*field = buffer_take(&content);
	if (closed && closed + strspn(closed, " \t") >= end)
		return end;
	/* Quotes that do not enclose the whole field are part of it. */
	free(*field);
	end = field_end(text, separator);
	*field = text_slice(text, (size_t)(end - text));
	text_trim(*field);
	return end;
}

int field_parse(struct setting *setting, const char *raw, const struct value_place *place,
		struct error *err)
{
	const struct key *key = &keys[setting->key];
	auto_free char *first = NULL, *second = NULL;

	if (key->type == VALUE_WORDS)
		return value_take(setting, raw, NULL, place, err);

	bool only_comment = *raw == ';' || *raw == '#';
	const char *end = read_field(only_comment && key->type != VALUE_TEXT ? "" : raw,
				     key->separator, &first);
	const char *rest = after_separator(end, key->separator);
	bool bare = text_after(raw, first) && *first;
	char *arrow = !rest && text_equal(key->separator, "->") ? strstr(first, " -> ") : NULL;

	if (rest)
		read_field(rest, NULL, &second);
	/* One pair of quotes around both paths. */
	if (arrow) {
		second = text_copy(arrow + strlen(" -> "));
		*arrow = '\0';
	}
	if (bare && quote_opens(raw) && (key->type != VALUE_TEXT || !strchr(raw + 1, *raw)))
		return error_set(
			err, "a quote is not closed, or text follows it; quote the whole value");
	if (bare && key->type == VALUE_TEXT &&
	    (*end || (only_comment && isblank((unsigned char)raw[1]))))
		return error_set(err,
				 "'%s' could be a comment or part of the value; "
				 "put the value in quotes, or the comment on a line of its own",
				 *end ? end + 1 : raw);
	if (!key->name && key->type == VALUE_LINK)
		return value_take(setting, setting->name, first, place, err);
	if (!*first && !second && key->name)
		return 0;
	return value_take(setting, first, second, place, err);
}
