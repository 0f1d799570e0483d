/*
 * The settings files of package managers, read just far enough to filter and merge them. A file is
 * a list of entries, each of which stays as it was written, without its comments.
 */
#pragma once

#include "base/text.h"

enum entry_format {
	/* A line for each entry: .npmrc, .yarnrc, go's env. */
	FORMAT_LINES,
	/* With [sections], and indented lines that continue a value: pip.conf. */
	FORMAT_INI,
	FORMAT_TOML,
	/* An entry is a key at the margin, with all that is indented beneath it. */
	FORMAT_YAML,
	/* The whole file is one entry. */
	FORMAT_XML,
};

struct file_entry {
	/* Its heading with the brackets, or "". */
	const char *section;
	/* Which of the sections with that heading it is in, for TOML's [[tables]]. */
	size_t occurrence;
	/* Without quotes. */
	const char *key;
	/* From the start of the key to the end of the value. */
	const char *text;
	/* Where in `text` the key ends. */
	size_t key_end;
};

typedef LIST(struct file_entry) file_entries;

enum entry_format entries_format_of(const char *path);
file_entries entries_read(const char *text, enum entry_format format);
/* Allocated. The entries of each section must stand together. */
char *entries_write(const file_entries *entries);

/* The value of an entry, without the quotes around it. Allocated. */
char *entries_value(const struct file_entry *entry);

/* The entries of `host`, outranked by those in which `own` differs from `base`. */
file_entries entries_merge(const file_entries *host, const file_entries *base,
			   const file_entries *own);
