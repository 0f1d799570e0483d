#include "undo/ahead.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"

enum {
	ENTRIES_MIN = 1000,
	SECOND_NS = 1000000000
};

static void *go_ahead(void *context)
{
	struct ahead *ahead = context;
	const char *opened = "";
	size_t opened_length = SIZE_MAX;
	int dir_fd = -1;

	for (size_t i = ahead->previous->count; i-- > ahead->passed;) {
		const struct snapshot_entry *was = &ahead->previous->items[i];
		const char *name = path_name(was->path);
		size_t length = (size_t)(name - was->path);
		struct snapshot_entry now = { 0 };
		struct stat status;

		if (!version_has_content(&was->version) || was->flags & ENTRY_LEFT_OUT ||
		    was->modified_ns < 0)
			continue;
		if (length != opened_length || memcmp(was->path, opened, length) != 0) {
			release_fd(&dir_fd);
			dir_fd = side_open_parent(ahead->project, was->path);
			opened = was->path;
			opened_length = length;
		}
		if (fstatat(dir_fd, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
			continue;
		now.version = (struct version){ status.st_mode, status.st_size };
		entry_set_status(&now, &status);
		ahead->untouched[i] = entry_same_status(was, &now);
	}
	release_fd(&dir_fd);
	return NULL;
}

void ahead_start(struct ahead *ahead)
{
	if (ahead->previous->count < ENTRIES_MIN)
		return;
	ahead->untouched = must(calloc(ahead->previous->count, sizeof *ahead->untouched));
	if (pthread_create(&ahead->thread, NULL, go_ahead, ahead) == 0)
		return;
	free(ahead->untouched);
	ahead->untouched = NULL;
}

void ahead_stop(struct ahead *ahead)
{
	if (!ahead->untouched)
		return;
	ahead->passed = ahead->previous->count;
	pthread_join(ahead->thread, NULL);
	free(ahead->untouched);
}

static struct timespec time_of(int64_t ns)
{
	return (struct timespec){ ns / SECOND_NS, ns % SECOND_NS };
}

bool ahead_knows(const struct ahead *ahead, const char *path, struct stat *status)
{
	size_t next = ahead->passed;

	if (!ahead->untouched || next == ahead->previous->count || !ahead->untouched[next])
		return false;

	const struct snapshot_entry *was = &ahead->previous->items[next];

	*status = (struct stat){ .st_mode = was->version.mode,
				 .st_size = was->version.size,
				 .st_ino = (ino_t)was->inode,
				 .st_mtim = time_of(was->modified_ns),
				 .st_ctim = time_of(was->changed_ns) };
	return strcmp(was->path, path) == 0;
}
