/*
 * Guarded files with their content, and the rules by which they were found. On disk: a line with
 * the version, then for each entry "TAG MODE LENGTH PATH", a NUL, the content and a NUL.
 */
#pragma once

#include <sys/stat.h>

#include "base/text.h"

#define BASELINE "baseline"

enum {
	/* A larger file is known only by its stamp. */
	SNAPSHOT_FILE_MAX = 4 << 20
};

/* How git reads a file, which decides what may pass unasked. The values are stored. */
enum role {
	ROLE_OTHER = 'A',
	ROLE_CONFIG = 'C',
	ROLE_COMMONDIR = 'D',
	ROLE_GITFILE = 'G',
	ROLE_HOOK = 'H',
	ROLE_INDEX = 'I',
	/* Only some of its keys are guarded. */
	ROLE_JSON = 'J',
	ROLE_OPTION = 'O',
	ROLE_TODO = 'T',
};

/* What the approved configs say (learn.h). The values are stored. */
enum lesson {
	/* core.hooksPath, as the content, for the git directory at the path; "/" for all. */
	LESSON_HOOKS = '1',
	/* A file that a config includes. */
	LESSON_INCLUDE = '2',
	/* A config elsewhere that was read for these, with its stamp as the content. */
	LESSON_SOURCE = '3',
	/* The git directory at the path names its objects by SHA-256. */
	LESSON_SHA256 = '4',
};

struct guard_entry {
	/* An enum role, lesson or guard_rule_kind. */
	int tag;
	/* As guard_relative() gives it. */
	const char *path;
	/* A NUL follows it. For a link, the target. */
	const char *content;
	size_t length;
	/* Type and permissions. Without a type, the content is only a stamp. */
	mode_t mode;
};

typedef LIST(struct guard_entry) entry_list;

struct snapshot {
	entry_list rules;
	entry_list lessons;
	/* Sorted by path. */
	entry_list files;
};

/* Returns 1, or 0 when there is no such file. */
int snapshot_load(int dir_fd, const char *name, struct snapshot *snapshot, struct error *err);
int snapshot_save(int dir_fd, const char *name, const struct snapshot *snapshot, struct error *err);
struct buffer snapshot_text(const struct snapshot *snapshot);
/* Writes a file whose loss does no harm, without waiting for the disk. */
void cache_write(int dir_fd, const char *name, const struct buffer *text);

struct guard_entry entry_of_text(int tag, const char *path, const char *text);
/* `file` with other content. Allocated. */
struct guard_entry *entry_with(const struct guard_entry *file, const char *text);
/* Reads `path`, whatever it is, and follows no link. False if it is missing or a directory. */
bool entry_read(int dir_fd, const char *path, size_t limit, struct guard_entry *entry);
/* Makes `path` this file or link, all at once; with NULL, removes it. Fails with errno set. */
int entry_write(int dir_fd, const char *path, const struct guard_entry *entry);
/* The same type, content and right to run. Either may be NULL. */
bool entry_same(const struct guard_entry *a, const struct guard_entry *b);
/* What changes when the file does, or "" when there is none. Follows links. Allocated. */
char *entry_stamp(const char *path);

/* Sorts by path. Of entries with one path, that with the lowest tag stays. */
void entries_sort(entry_list *entries);
bool entries_same(const entry_list *a, const entry_list *b);
/* These two take a sorted list. */
const struct guard_entry *entries_find(const entry_list *entries, const char *path);
void entries_put(entry_list *entries, struct guard_entry entry);
/* For rules and lessons, which are not sorted. */
const struct guard_entry *entries_tagged(const entry_list *entries, int tag, const char *path);

/* path_parent(), but "" for the project. Allocated. */
char *entry_directory(const char *path);
