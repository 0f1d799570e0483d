#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "cli/verbs.h"
#include "completion/lists.h"
#include "config/options.h"
#include "config/quote.h"

/* What a word of a usage line stands for: itself if it is not in capitals. NULL for free text. */
static const char *offer(const char *word)
{
	if (text_ends_with(word, "PATH") || text_equal(word, "FILE"))
		return "FILE";
	if (text_equal(word, "DIR") || text_equal(word, "PROFILE"))
		return word;
	return islower((unsigned char)word[strspn(word, "-")]) ? word : NULL;
}

static char *offers(const char *usage)
{
	strings words = text_split(usage ? usage : "", " []|.=");
	struct buffer values = { 0 };

	list_each (word, &words)
		if (offer(*word))
			buffer_format(&values, "%s%s", values.length ? " " : "", offer(*word));
	return buffer_take(&values);
}

static const char *offers_of_key(enum key_id id)
{
	switch (id) {
	case KEY_PROFILE:
		return "PROFILE FILE";
	case KEY_WITH:
		return "FRAGMENT";
	case KEY_ENV:
	case KEY_UNSET_ENV:
		return "VARIABLE";
	default:
		return offers(keys[id].argument);
	}
}

static void print_row(const char *row)
{
	printf("\t%s \\\n", quote_for_shell(row));
}

static void print_option(const char *name, int count, enum key_id id, const char *help)
{
	print_row(text_format("--%s:%d:%s:%s", name, count, count ? offers_of_key(id) : "", help));
}

void shells_options(void)
{
	for (enum key_id id = 0; id < KEY_COUNT; id++)
		if (keys[id].option)
			print_option(keys[id].option, keys[id].type != VALUE_FLAG, id,
				     keys[id].help);
	for (const struct alias *alias = option_aliases; alias->option; alias++)
		print_option(alias->option,
			     (int)text_split(alias->arguments ? alias->arguments : "", " ").count,
			     alias->key, alias->help ? alias->help : "as in bubblewrap");
	print_option("help", 0, KEY_COUNT, "list the commands, options and profiles");
	print_option("version", 0, KEY_COUNT, "print the version");
}

void shells_commands(void)
{
	verbs_each (verb)
		print_row(text_format("%s:%s:%s", verb->name, offers(verb->arguments), verb->help));
}
