#include "config/quote.h"

#include <ctype.h>
#include <string.h>

bool quote_opens(const char *text)
{
	return *text == '"' || *text == '\'';
}

const char *quote_read(const char *text, struct buffer *content)
{
	static const char written[] = "nrt\"$\\", meant[] = "\n\r\t\"$\\";
	char quote = *text++;

	for (; *text != quote; text++) {
		if (!*text)
			return NULL;

		bool escaping = quote == '"' && *text == '\\' && text[1];
		const char *escape = escaping ? strchr(written, text[1]) : NULL;

		buffer_add(content, escape ? &meant[escape - written] : text, 1);
		text += escape != NULL;
	}
	return text + 1;
}

int quote_split(const char *text, strings *words, struct error *err)
{
	for (;;) {
		struct buffer word = { 0 };

		while (isspace((unsigned char)*text))
			text++;
		if (strchr(";#", *text))
			return 0;
		while (text && *text && !isspace((unsigned char)*text)) {
			if (quote_opens(text)) {
				text = quote_read(text, &word);
				continue;
			}
			text += *text == '\\' && text[1];

			size_t length = 1 + strcspn(text + 1, " \t\n\v\f\r\"'\\");

			buffer_add(&word, text, length);
			text += length;
		}
		list_add(words, buffer_take(&word));
		if (!text)
			return error_set(err,
					 "a quote is not closed; close it, or put \\ before it");
	}
}

char *quote_for_shell(const char *text)
{
	struct buffer word = { 0 };
	bool plain = *text;

	for (const char *at = text; *at; at++)
		plain &= isalnum((unsigned char)*at) || strchr("_-+=:,./@%", *at);
	if (plain)
		return text_copy(text);
	buffer_add(&word, "'", 1);
	for (; *text; text++)
		buffer_add(&word, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
	buffer_add(&word, "'", 1);
	return buffer_take(&word);
}
