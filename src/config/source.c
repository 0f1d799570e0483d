#include "config/source.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"

static void unify_line_ends(char *text)
{
	for (const char *at = text_skip_mark(text); *at; at++)
		if (*at != '\r' || at[1] != '\n')
			*text++ = (char)(*at == '\r' ? '\n' : *at);
	*text = '\0';
}

int source_read(int opened_fd, const char *path, char **text, struct error *err)
{
	auto_close int fd = opened_fd;
	struct buffer content = { 0 };
	bool failed = fd < 0 || file_read(fd, SOURCE_SIZE_MAX, &content) < 0;
	auto_free char *data = content.data;

	*text = NULL;
	if (failed && (errno == ENOENT || errno == ENOTDIR))
		return 0;
	if (failed && errno == EFBIG)
		return error_set(err, "%s is larger than %d bytes; shorten it", path,
				 SOURCE_SIZE_MAX);
	if (failed && (errno == EINVAL || errno == ENXIO))
		return error_set(err, "%s is not a regular file; remove it", path);
	if (failed && errno == EXDEV)
		return error_set(
			err,
			"%s is a link that is absolute or leaves the project; put the file itself there",
			path);
	if (failed)
		return error_errno(err, "cannot read %s", path);
	if (strlen(data) != content.length) {
		size_t line = 1;

		for (const char *at = data; *at; at++)
			line += *at == '\n';
		return error_set(err, "%s:%zu: a NUL byte, as in UTF-16; save the file as UTF-8",
				 path, line);
	}
	unify_line_ends(data);
	*text = take_text(&data);
	return 0;
}

int source_read_project(const char *project, const char *name, char **text, struct error *err)
{
	auto_free char *path = path_join(project, name);
	auto_close int project_fd = file_open(AT_FDCWD, project, O_PATH);

	return source_read(file_open_beneath(project_fd, name, O_RDONLY), path, text, err);
}
