#include "undo/tracked.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"

enum {
	BATCH_SIZE = 4096
};

/* If git cannot be started, the batch's dialogue stays zeroed. */
static void start_batch(struct tracked_files *tracked)
{
	const struct host *host = tracked->host;
	auto_free char *objects = path_absolute(host->project, tracked->objects);
	auto_free char *variable = text_format("GIT_OBJECT_DIRECTORY=%s", objects);
	auto_free char *repository = scratch_empty_repository(host, tracked->id_size, UNREPORTED);
	auto_close int fd = file_in_memory(tracked->ids.data, tracked->ids.length);
	struct scratch_git git = { host, repository,
				   "cat-file --batch-check=%(objectsize) --buffer", variable,
				   .program = { .fds = &fd, .fd_count = 1 } };
	struct dialogue *batch = must(calloc(1, sizeof *batch));

	if (fd >= 0)
		scratch_start(&git, batch, UNREPORTED);
	list_add(&tracked->batches, batch);
	tracked->ids.length = 0;
}

void tracked_ask(struct tracked_files *tracked, size_t position, const char *id)
{
	list_add(&tracked->asked, position);
	buffer_add_text(&tracked->ids, id);
	buffer_add(&tracked->ids, "\n", 1);
	if (tracked->asked.count % BATCH_SIZE == 0)
		start_batch(tracked);
}

int64_t tracked_answer(struct tracked_files *tracked)
{
	if (tracked->ids.length)
		start_batch(tracked);

	struct dialogue *batch = tracked->batches.items[tracked->answered++ / BATCH_SIZE];
	auto_free char *answer = batch->pid ? dialogue_read(batch, '\n') : NULL;

	if (!answer || tracked->answered % BATCH_SIZE == 0 ||
	    tracked->answered == tracked->asked.count)
		dialogue_end(batch);
	/* The other answer is "ID missing". */
	return answer && !strchr(answer, ' ') ? strtoll(answer, NULL, 10) : -1;
}
