#include "agent/transcript.h"

#include <jansson.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"

enum {
	/* A first prompt may hold images. */
	HEAD_SIZE_MAX = 64 << 20,
	CHUNK_SIZE = 32 << 10
};

static char *directory_in(const char *line, size_t length)
{
	json_auto_t *entry = memmem(line, length, "\"cwd\"", 5)
				     ? json_loadb(line, length, JSON_ALLOW_NUL, NULL)
				     : NULL;
	json_t *payload = json_object_get(entry, "payload");
	const char *cwd = json_string_value(json_object_get(payload ? payload : entry, "cwd"));

	return cwd && *cwd == '/' ? path_absolute("/", cwd) : NULL;
}

char *transcript_directory(int dir_fd, const char *name)
{
	auto_close int fd = file_open(dir_fd, name, O_RDONLY);
	struct buffer head = { 0 };
	char chunk[CHUNK_SIZE], *found = NULL;
	struct stat status;
	size_t line = 0;
	ssize_t length;

	if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
		return NULL;
	while (!found && head.length < HEAD_SIZE_MAX &&
	       (length = read(fd, chunk, sizeof chunk)) > 0) {
		size_t at = head.length;

		buffer_add(&head, chunk, (size_t)length);
		for (char *end; !found && (end = memchr(head.data + at, '\n', head.length - at));) {
			at = (size_t)(end - head.data) + 1;
			found = directory_in(head.data + line, at - line);
			line = at;
		}
	}
	if (!found && head.data)
		found = directory_in(head.data + line, head.length - line);
	free(head.data);
	return found;
}
