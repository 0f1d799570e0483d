#include "run/placeholders.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"

/* Paths, each with its NUL, and a directory after what is in it. */
#define LIST_FILE "placeholders"

enum {
	LIST_SIZE_MAX = 64 << 20
};

int placeholders_note(const struct plan *plan, const struct store *store, struct error *err)
{
	if (!plan->placeholders.count)
		return 0;

	auto_close int fd = file_open(store->dir_fd, LIST_FILE, O_WRONLY | O_CREAT | O_APPEND);

	list_each (path, &plan->placeholders)
		if (fd < 0 || file_write(fd, *path, strlen(*path) + 1) < 0)
			return error_errno(err, "cannot write %s/" LIST_FILE, store->path);
	return 0;
}

static void remove_if_empty(const char *path)
{
	auto_close int parent_fd = file_open_parent(AT_FDCWD, path);
	struct stat status;

	if (file_status(parent_fd, path_name(path), &status) == 0 &&
	    (S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && !status.st_size)))
		unlinkat(parent_fd, path_name(path), S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0);
}

void placeholders_remove(const struct store *store)
{
	auto_close int fd = file_open(store->dir_fd, LIST_FILE, O_RDONLY);
	struct buffer list = { 0 };

	if (fd >= 0 && file_read(fd, LIST_SIZE_MAX, &list) == 0) {
		for (size_t at = 0; at < list.length; at += strlen(list.data + at) + 1)
			remove_if_empty(list.data + at);
		unlinkat(store->dir_fd, LIST_FILE, 0);
	}
	free(list.data);
}
