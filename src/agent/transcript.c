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
	json_auto_t *entry = memmem(line, length, "\"cwd\"", 5) || memmem(line, length, "\\u00", 4)
				     ? json_loadb(line, length, JSON_ALLOW_NUL, NULL)
				     : NULL;
	json_t *payload = json_object_get(entry, "payload");
	const char *cwd = json_string_value(json_object_get(payload ? payload : entry, "cwd"));
	/* An event's directory is that of one command. */
	bool event = text_equal(json_string_value(json_object_get(entry, "type")), "event_msg");

	return cwd && !event ? path_absolute("/", cwd) : NULL;
}

/* Returns true if no later line can change `found`. */
static bool take_line(const char *line, size_t length, const char *project, char **found)
{
	char *cwd = directory_in(line, length);

	if (!cwd)
		return false;
	free(*found);
	*found = cwd;
	return !project || !path_below(cwd, project);
}

char *transcript_directory(int dir_fd, const char *name, const char *project)
{
	auto_close int fd = file_open(dir_fd, name, O_RDONLY);
	char chunk[CHUNK_SIZE], *found = NULL;
	struct buffer line = { 0 };
	struct stat status;
	bool done = false;
	size_t head = 0;
	ssize_t length;

	if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
		return NULL;
	while (!done && (found ? line.length : head) < HEAD_SIZE_MAX &&
	       (length = read(fd, chunk, sizeof chunk)) > 0) {
		const char *at = chunk, *stop = chunk + length, *end;

		for (; !done && (end = memchr(at, '\n', (size_t)(stop - at))); at = end + 1) {
			buffer_add(&line, at, (size_t)(end - at));
			done = take_line(line.data, line.length, project, &found);
			line.length = 0;
		}
		buffer_add(&line, at, (size_t)(stop - at));
		head += (size_t)length;
	}
	if (!done && line.length)
		take_line(line.data, line.length, project, &found);
	free(line.data);
	return found;
}
