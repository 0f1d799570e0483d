#include "undo/runs.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>

#include "base/file.h"
#include "store/store.h"

enum {
	NUMBER_LENGTH_MAX = 32
};

static int compare_runs(const void *first, const void *second)
{
	const struct open_run *a = first, *b = second;

	return (a->number > b->number) - (a->number < b->number);
}

open_run_list runs_open(const struct host *host)
{
	auto_close int dir_fd = store_look(host, UNDO_OPEN);
	strings names = file_names(dir_fd, ".");
	open_run_list runs = { 0 };

	list_each (name, &names) {
		auto_close int fd = file_open(dir_fd, *name, O_RDONLY);
		auto_free char *text = file_read_text(dir_fd, *name, NUMBER_LENGTH_MAX);
		uint64_t number = text ? strtoull(text, NULL, 10) : 0;

		if (number)
			list_add(&runs, (struct open_run){ number, strtoull(*name, NULL, 16), *name,
							   flock(fd, LOCK_SH | LOCK_NB) < 0 });
	}
	list_sort(&runs, compare_runs);
	return runs;
}

int runs_begin(const struct host *host, const char *file, uint64_t number, struct error *err)
{
	auto_close int dir_fd = store_look(host, UNDO_OPEN);
	auto_close int fd = file_open(dir_fd, file, O_WRONLY | O_CREAT);

	if (fd < 0 || dprintf(fd, "%" PRIu64, number) < 0)
		return error_errno(err, "cannot write in %s", store_path(host, UNDO_OPEN));
	return 0;
}

void runs_close(const struct host *host, const struct open_run *run)
{
	auto_close int dir_fd = store_look(host, UNDO_OPEN);

	unlinkat(dir_fd, run->file, 0);
}

bool runs_include(const open_run_list *runs, uint64_t number)
{
	return list_search(runs, &(struct open_run){ number }, compare_runs);
}

uint64_t runs_span_start(const struct host *host, const struct open_run *run,
			 const struct checkpoint *last)
{
	return last->boundary > run->number && checkpoint_exists(host, last->boundary)
		       ? last->boundary
		       : run->number;
}

void runs_narrow_guarded(const struct host *host, struct checkpoint *record)
{
	open_run_list runs = runs_open(host);

	list_each (run, &runs) {
		struct checkpoint start = { 0 };
		strings shared = { 0 };

		checkpoint_read(host, run->number, &start, UNREPORTED);
		list_each (directory, &record->guarded)
			if (strings_have(&start.guarded, *directory))
				list_add(&shared, *directory);
		record->guarded = shared;
	}
}
