/* A repository's objects, read by a git that can change nothing, and checked by their hash. */
#pragma once

#include "base/text.h"
#include "guard/site.h"

struct object {
	/* In hexadecimal. */
	const char *id;
	const char *type;
	/* A NUL follows it. */
	const char *content;
	size_t length;
};

struct objects {
	pid_t pid;
	/* -1 once git has failed, lied or taken too long. */
	int fd;
	int64_t deadline_ms;
	struct buffer input;
	/* A tsearch() tree of those that were asked for. */
	void *known;
};

/* `git_dir` is absolute. A failure shows as objects that cannot be had. */
void objects_open(struct objects *objects, const struct site *site, const char *git_dir);
void objects_close(struct objects *objects);

/* NULL if it cannot be had. */
const struct object *objects_get(struct objects *objects, const char *id);

/* The name that such an object has among names of `id_length` digits. Allocated. */
char *objects_name(const char *type, const char *content, size_t length, size_t id_length);
