#include "copy/journal.h"

#include <stdio.h>

#include "base/file.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/tree.h"

#define UNFINISHED COPY_JOURNAL ".part"

bool journal_exists(const struct copy *copy)
{
	return faccessat(copy->dir_fd, COPY_JOURNAL, F_OK, 0) == 0;
}

int journal_write(const struct copy *copy, const change_list *steps, struct error *err)
{
	struct vault before, after;

	progress_begin("saving what undo needs");
	if (tree_remove(copy->dir_fd, UNFINISHED) < 0 ||
	    vault_create(&before, copy->dir_fd, UNFINISHED "/before") < 0 ||
	    vault_create(&after, copy->dir_fd, UNFINISHED "/after") < 0)
		return error_errno(err, "cannot write in %s", copy->path);
	list_each (step, steps) {
		progress_step();
		if (vault_add(&before, &(struct entry){ step->path, step->before }) < 0 ||
		    vault_add(&after, &(struct entry){ step->path, step->after }) < 0)
			return error_errno(err, "cannot save %s in %s", step->path, copy->path);
	}
	if (vault_finish(&before, true) < 0 || vault_finish(&after, true) < 0 ||
	    renameat(copy->dir_fd, UNFINISHED, copy->dir_fd, COPY_JOURNAL) < 0 ||
	    fsync(copy->dir_fd) < 0)
		return error_errno(err, "cannot write in %s", copy->path);
	return 0;
}

int journal_read(const struct copy *copy, change_list *steps, struct error *err)
{
	struct vault before, after;

	if (vault_load(&before, copy->dir_fd, COPY_JOURNAL "/before") < 0 ||
	    vault_load(&after, copy->dir_fd, COPY_JOURNAL "/after") < 0)
		return error_errno(err, "cannot read %s/" COPY_JOURNAL, copy->path);
	if (before.entries.count != after.entries.count)
		return error_set(err, "%s/" COPY_JOURNAL " is damaged", copy->path);
	for (size_t i = 0; i < before.entries.count; i++) {
		const struct entry *entry = &before.entries.items[i];

		list_add(steps, (struct change){ entry->path, entry->version,
						 after.entries.items[i].version });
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

void journal_tidy(const struct copy *copy, const change_list *steps)
{
	list_each (step, steps) {
		auto_close int parent_fd = file_open_parent(copy->real.root_fd, step->path);

		unlinkat(parent_fd, VERSION_DRAFT, 0);
	}
}

static int set_directory_mode(int parent_fd, const char *name, mode_t mode)
{
	auto_close int fd = file_open(parent_fd, name, O_RDONLY | O_DIRECTORY);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return -1;
	return fchmod(fd, (status.st_mode & (S_ISGID | S_ISVTX)) | (mode & ACCESSPERMS));
}

static int perform(const struct copy *copy, const struct change *step)
{
	auto_close int parent_fd = file_open_parent(copy->real.root_fd, step->path);
	const char *name = path_name(step->path);
	bool directory = change_is_directory(step);

	progress_step();
	if (parent_fd < 0)
		return -1;
	if (!step->after.mode)
		return unlinkat(parent_fd, name, directory ? AT_REMOVEDIR : 0);
	if (!directory)
		return version_replace(&step->after, parent_fd, name);
	return step->before.mode ? set_directory_mode(parent_fd, name, step->after.mode)
				 : mkdirat(parent_fd, name, step->after.mode & ACCESSPERMS);
}

/* Removals come first and from the inside out, to make room for the rest. */
static const struct change *first_failure(const struct copy *copy, const change_list *steps)
{
	for (size_t i = steps->count; i-- > 0;)
		if (!steps->items[i].after.mode && perform(copy, &steps->items[i]) < 0)
			return &steps->items[i];
	list_each (step, steps)
		if (step->after.mode && perform(copy, step) < 0)
			return step;
	return NULL;
}

int journal_perform(const struct copy *copy, const change_list *steps, struct error *err)
{
	mode_t users_mask = umask(0);

	progress_begin("writing to the project");

	const struct change *failed = first_failure(copy, steps);

	umask(users_mask);
	return failed ? error_errno(err, "cannot write %s", failed->path) : 0;
}
