#include "copy/copy.h"

#include <string.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/tree.h"

struct copy copy_at(const struct host *host, const char *name, int dir_fd)
{
	auto_free char *relative = path_join(COPIES, name);

	return (struct copy){ host, store_path(host, relative), dir_fd };
}

int copy_open_sides(struct copy *copy, struct error *err)
{
	const char *outside = copy->record.outside;

	if (side_open_real(copy->host, outside, &copy->real, err) < 0)
		return -1;
	copy->tree = (struct side){ copy->host, file_open(copy->dir_fd, COPY_TREE, O_PATH), outside,
				    outside ? file_open(copy->dir_fd, COPY_GIT, O_PATH) : -1 };
	if (copy->tree.root_fd < 0)
		return error_errno(err, "cannot open %s/" COPY_TREE, copy->path);
	return 0;
}

int copy_load(struct copy *copy, struct error *err)
{
	if (record_load(copy->dir_fd, &copy->record, err) < 0)
		return error_context(err, "cannot use the copy in %s", copy->path);
	if (snapshot_open(copy->dir_fd, COPY_BASE, &copy->base) < 0)
		return error_errno(err, "cannot read %s/" COPY_BASE, copy->path);
	return copy_open_sides(copy, err);
}

bool copy_is_listed(const copy_list *copies, const char *name)
{
	list_each (copy, copies)
		if (strcmp(copy->name, name) == 0)
			return true;
	return false;
}

const char *copy_choose(const copy_list *copies, const char *name, struct error *err)
{
	struct buffer known = { 0 };

	if (name ? copy_is_listed(copies, name) : copies->count == 1)
		return name ? name : copies->items->name;
	list_each (copy, copies)
		buffer_format(&known, "%s%s (%s)", known.length ? ", " : "", copy->name,
			      copy->summary);
	if (!copies->count)
		error_set(err, "this project has no copy; 'dev-sandbox --copy' makes one");
	else if (name)
		error_set(err, "there is no copy '%s'; this project has %s", name, known.data);
	else
		error_set(err, "name one of this project's copies: %s", known.data);
	free(known.data);
	return NULL;
}

int copy_remove(int copies_fd, const char *name, struct error *err)
{
	auto_free char *record = path_join(name, COPY_RECORD);

	progress_begin("removing a copy");
	unlinkat(copies_fd, record, 0);

	int result = tree_remove(copies_fd, name) < 0
			     ? error_errno(err, "cannot remove the copy %s", name)
			     : 0;

	progress_end();
	return result;
}

void copy_sweep(int copies_fd)
{
	strings names = file_names(copies_fd, ".");

	list_each (name, &names) {
		auto_close int fd = file_open(copies_fd, *name, O_RDONLY | O_DIRECTORY);

		/* The second look is for one that was finished just before the lock was taken. */
		if (fd >= 0 && faccessat(fd, COPY_RECORD, F_OK, 0) < 0 &&
		    flock(fd, LOCK_EX | LOCK_NB) == 0 && faccessat(fd, COPY_RECORD, F_OK, 0) < 0 &&
		    errno == ENOENT)
			copy_remove(copies_fd, *name, UNREPORTED);
	}
	free(names.items);
}
