#include "base/progress.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/loop.h"
#include "base/text.h"

enum {
	INTERVAL_MS = 100
};

void progress_add(struct progress *progress, uint64_t files, uint64_t bytes)
{
	int64_t now_ms = loop_now_ms();

	progress->files += files;
	progress->bytes += bytes;
	if (!progress->doing || now_ms < progress->due_ms)
		return;
	progress->due_ms = now_ms + INTERVAL_MS;
	if (!isatty(STDERR_FILENO))
		return;

	auto_free char *size = text_size(progress->bytes);

	fprintf(stderr, "\r%s: %" PRIu64 " files, %s\033[K", progress->doing, progress->files,
		size);
	if (progress->percent)
		fprintf(stderr, " (%u%%)", progress->percent);
}

void progress_clear(struct progress *progress)
{
	if (progress->due_ms && isatty(STDERR_FILENO))
		fputs("\r\033[K", stderr);
	progress->due_ms = 0;
}
