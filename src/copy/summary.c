#include "copy/summary.h"

#include <string.h>

#include "base/file.h"

char *summary_make(const struct findings *findings, size_t commits)
{
	auto_free char *files = changes_describe(&findings->changes);
	struct buffer text = { 0 };

	buffer_format(&text, "%s", files);
	if (commits)
		buffer_format(&text, "%s%zu commit%s", text.length ? ", " : "", commits,
			      commits == 1 ? "" : "s");
	if (findings->repositories.count)
		buffer_format(&text, "%sa new git repository", text.length ? ", " : "");
	if (findings->ignored && !text.length)
		buffer_format(&text, "only ignored files changed");
	return buffer_take(&text);
}

void summary_save(const struct copy *copy, const char *summary)
{
	auto_close int fd = file_open(copy->dir_fd, COPY_SUMMARY, O_WRONLY | O_CREAT | O_TRUNC);

	file_write(fd, summary, strlen(summary));
}
