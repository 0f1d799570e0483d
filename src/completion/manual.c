#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "cli/verbs.h"
#include "completion/lists.h"
#include "config/options.h"

static void print_escaped(const char *text)
{
	for (; text && *text; text++)
		printf("%s%c", strchr("\\*_", *text) ? "\\" : "", *text);
}

/* Words in capitals are placeholders, and so are underlined. */
static void print_usage(const char *usage)
{
	while (usage && *usage) {
		int length = (int)strspn(usage, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");

		if (length)
			printf("_%.*s_", length, usage);
		else
			print_escaped((char[]){ *usage, '\0' });
		usage += length ? length : 1;
	}
}

static void print_term(const char *dashes, const char *name, const char *usage)
{
	printf("*%s%s*%s", dashes, name, usage && *usage ? " " : "");
	print_usage(usage);
	fputs("\n\t", stdout);
}

static void print_sentence(const char *help)
{
	if (!help)
		return;
	print_escaped((char[]){ (char)toupper((unsigned char)*help), '\0' });
	print_escaped(help + 1);
	putchar('.');
}

static void print_key_name(const struct key *key, const char *value)
{
	printf("*[%s]%s%s%s%s*", key->section, key->name ? " " : "", key->name ? key->name : "",
	       value ? " = " : "", value ? value : "");
}

static void print_aliases(bool bubblewraps)
{
	for (const struct alias *alias = option_aliases; alias->option; alias++) {
		if (bubblewraps != !alias->help)
			continue;
		print_term("--", alias->option, alias->arguments);
		if (alias->needless) {
			puts("Always in effect.\n");
			continue;
		}
		print_sentence(alias->help);
		fputs(alias->help ? " In a profile: " : "In a profile: ", stdout);
		print_key_name(&keys[alias->key], alias->value);
		puts(alias->optional ? ". A missing source is skipped.\n" : ".\n");
	}
}

void manual_options(void)
{
	for (const struct key *key = keys; key < keys + KEY_COUNT; key++) {
		if (!key->option)
			continue;
		print_term("--", key->option, key->type == VALUE_FLAG ? NULL : key->argument);
		print_sentence(key->help);
		if (key->list)
			fputs(" May be repeated.", stdout);
		if (key->section) {
			fputs(" In a profile: ", stdout);
			print_key_name(key, NULL);
			putchar('.');
		}
		puts("\n");
	}
	print_aliases(false);
}

void manual_bubblewrap_options(void)
{
	print_aliases(true);
}

void manual_commands(void)
{
	verbs_each (verb) {
		print_term("", verb->name, verb->arguments);
		print_sentence(verb->help);
		puts("\n");
	}
}

static void print_key(const struct key *key)
{
	if (key->name)
		printf("*%s* = ", key->name);
	else
		fputs(key->type == VALUE_LINK ? "_PATH_ = " : "_NAME_ = ", stdout);
	print_usage(key->type == VALUE_FLAG ? "yes|no"
		    : key == &keys[KEY_ENV] ? "VALUE"
					    : key->argument);
	if (key->separator && key->type == VALUE_PATH)
		printf(" [%s _PATH_]", key->separator);
	fputs("\n\t", stdout);
	print_sentence(key == &keys[KEY_ENV] ? "set a variable, exactly as written" : key->help);
	if (key->list)
		fputs(" A list.", stdout);
	if (key->option)
		printf(" As an option: *--%s*.", key->option);
	puts("\n");
}

void manual_keys(void)
{
	strings printed = { 0 };

	for (const struct key *first = keys; first < keys + KEY_COUNT; first++) {
		if (!first->section || strings_have(&printed, first->section))
			continue;
		list_add(&printed, first->section);
		printf("## [%s]\n\n", first->section);
		for (const struct key *key = first; key < keys + KEY_COUNT; key++)
			if (text_equal(key->section, first->section))
				print_key(key);
	}
}

void manual_fragments(char *const *paths)
{
	for (; *paths; paths++) {
		const char *name = strrchr(*paths, '/') + 1;
		FILE *file = must(fopen(*paths, "re"));
		auto_free char *line = NULL;
		size_t size = 0;

		printf("*%.*s*\n\t", (int)strcspn(name, "."), name);
		for (const char *gap = "";
		     getline(&line, &size, file) > 0 && *line == ';' && line[1] != '\n';
		     gap = " ") {
			fputs(gap, stdout);
			print_escaped(text_trim(line + 1));
		}
		puts("\n");
		fclose(file);
	}
}
