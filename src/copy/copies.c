#include "copy/copies.h"

#include <string.h>
#include <sys/file.h>

#include "base/file.h"

enum {
	SUMMARY_SIZE_MAX = 1024,
};

static int compare_ages(const void *first, const void *second)
{
	const struct listed_copy *a = first, *b = second;

	if (a->changed != b->changed)
		return a->changed < b->changed ? -1 : 1;
	return strverscmp(a->name, b->name);
}

static void add_copy(copy_list *copies, int copies_fd, const char *name)
{
	auto_close int fd = file_open(copies_fd, name, O_RDONLY | O_DIRECTORY);
	struct stat status;

	if (fd < 0 || file_status(fd, COPY_RECORD, &status) < 0)
		return;

	bool in_use = flock(fd, LOCK_SH | LOCK_NB) < 0;
	const char *summary = file_read_text(fd, COPY_SUMMARY, SUMMARY_SIZE_MAX);

	if (!summary)
		summary = in_use ? "in use" : "its sandbox was interrupted";
	file_status(fd, COPY_SUMMARY, &status);
	list_add(copies, (struct listed_copy){ name, summary, status.st_mtime, in_use });
}

copy_list copies_list(int store_fd)
{
	auto_close int copies_fd = file_open(store_fd, COPIES, O_PATH);
	copy_list copies = { 0 };
	strings names = { 0 };

	file_list(copies_fd, &names);
	list_each (name, &names)
		if (**name != '.')
			add_copy(&copies, copies_fd, *name);
	free(names.items);
	list_sort(&copies, compare_ages);
	return copies;
}

char *copies_in_sandbox(int run_fd)
{
	return file_read_link(run_fd, COPY_IN_SANDBOX);
}
