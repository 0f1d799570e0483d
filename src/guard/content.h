/* What a file or link holds. No function follows a link, and each fails with errno set. */
#pragma once

#include <sys/stat.h>

#include "base/text.h"

struct content {
	/* 0 if there is none. */
	mode_t mode;
	/* For a link, its target. For a file that is `large`, a digest. */
	struct buffer bytes;
	bool large;
};

/* A directory is none. */
struct content content_read(const char *path);
struct content content_of_fd(int fd, mode_t mode);
void content_free(struct content *version);
#define auto_content __attribute__((cleanup(content_free))) struct content

/* The same type, content and right to run. An empty file is the same as none. */
bool content_same(const struct content *a, const struct content *b);
/* The content of a small regular file without a NUL, "" for none, and otherwise NULL. */
const char *content_text(const struct content *version);
/* A digest of it and of its path as guard_relative() gives that. Allocated. */
char *content_id(const struct content *version, const char *relative_path);
/* The id that git gives it as a blob, in hexadecimal. Allocated. */
char *content_blob_id(const struct content *version, size_t id_size);

/* Each of these replaces `path` all at once, and makes the directories on the way. */
int content_write(const char *path, mode_t mode, const char *bytes, size_t length);
int content_write_fd(const char *path, mode_t mode, int content_fd);
/* It keeps the mode and the times. */
int content_copy(const char *from, const char *path);
/* unlinkat() */
int content_remove(const char *path, int flags);
