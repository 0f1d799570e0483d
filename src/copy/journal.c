#include "copy/journal.h"

#include <stdio.h>

#include "base/file.h"
#include "base/progress.h"
#include "base/tree.h"

#define UNFINISHED COPY_JOURNAL ".part"

bool journal_exists(const struct copy *copy)
{
	return faccessat(copy->dir_fd, COPY_JOURNAL, F_OK, 0) == 0;
}

int journal_write(const struct copy *copy, const change_list *steps, struct error *err)
{
	entry_list before = { 0 }, after = { 0 };

	list_each (step, steps) {
		list_add(&before, (struct snapshot_entry){ step->path, step->before });
		list_add(&after, (struct snapshot_entry){ step->path, step->after });
	}
	progress_begin("saving what undo needs");
	if (tree_remove(copy->dir_fd, UNFINISHED) < 0 ||
	    snapshot_store(copy->dir_fd, UNFINISHED "/before", &before, true) < 0 ||
	    snapshot_store(copy->dir_fd, UNFINISHED "/after", &after, true) < 0 ||
	    renameat(copy->dir_fd, UNFINISHED, copy->dir_fd, COPY_JOURNAL) < 0 ||
	    fsync(copy->dir_fd) < 0)
		return error_errno(err, "cannot write in %s", copy->path);
	return 0;
}

int journal_read(const struct copy *copy, change_list *steps, struct error *err)
{
	entry_list before, after;

	if (snapshot_open(copy->dir_fd, COPY_JOURNAL "/before", &before) < 0 ||
	    snapshot_open(copy->dir_fd, COPY_JOURNAL "/after", &after) < 0)
		return error_errno(err, "cannot read %s/" COPY_JOURNAL, copy->path);
	if (before.count != after.count)
		return error_set(err, "%s/" COPY_JOURNAL " is damaged", copy->path);
	for (size_t i = 0; i < before.count; i++) {
		const struct snapshot_entry *entry = &before.items[i];

		list_add(steps,
			 (struct change){ entry->path, entry->version, after.items[i].version });
	}
	return 0;
}

int journal_remove(const struct copy *copy, struct error *err)
{
	if (tree_remove(copy->dir_fd, UNFINISHED) < 0 ||
	    renameat(copy->dir_fd, COPY_JOURNAL, copy->dir_fd, UNFINISHED) < 0 ||
	    tree_remove(copy->dir_fd, UNFINISHED) < 0)
		return error_errno(err, "cannot remove %s/" COPY_JOURNAL, copy->path);
	return 0;
}
