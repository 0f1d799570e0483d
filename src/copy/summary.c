#include "copy/summary.h"

#include <string.h>

#include "base/file.h"
#include "copy/commits.h"
#include "copy/scan.h"

static char *describe(const struct findings *findings, const struct commits *commits)
{
	auto_free char *files = changes_describe(&findings->changes);
	struct buffer text = { 0 };

	buffer_add_text(&text, files);
	if (commits->count)
		buffer_format(&text, "%s%zu commit%s", text.length ? ", " : "", commits->count,
			      commits->count == 1 ? "" : "s");
	else if (commits->news.count)
		buffer_format(&text, "%sstaged changes", text.length ? ", " : "");
	if (findings->repositories.count)
		buffer_format(&text, "%sa new git repository", text.length ? ", " : "");
	if (findings->ignored && !text.length)
		buffer_format(&text, "only ignored files changed");
	return buffer_take(&text);
}

const char *summary_update(struct copy *copy, struct error *err)
{
	struct findings findings;
	struct commits commits;

	if (scan_copy(copy, false, &findings, err) < 0 ||
	    commits_find(copy, &findings.changes, COMMITS_COUNT, &commits, err) < 0) {
		summary_save(copy, "not all of it can be read");
		return NULL;
	}

	const char *summary = describe(&findings, &commits);

	summary_save(copy, summary);
	return summary;
}

void summary_save(const struct copy *copy, const char *summary)
{
	auto_close int fd = file_open(copy->dir_fd, COPY_SUMMARY, O_WRONLY | O_CREAT | O_TRUNC);

	file_write(fd, summary, strlen(summary));
}
