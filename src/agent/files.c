#include "agent/files.h"

#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>

#include "base/path.h"
#include "plan/resolve.h"
#include "store/store.h"

enum {
	SETTINGS_SIZE_MAX = 256 << 20,
	DEPTH_MAX = 64
};

static const strings *all_projects(const struct host *host)
{
	static strings projects;

	if (!projects.count) {
		projects = store_projects(host);
		strings_add(&projects, host->project, host->state_dir);
	}
	return &projects;
}

bool files_in_project(const struct host *host, const char *path)
{
	list_each (project, all_projects(host))
		if (path_below(path, *project))
			return true;
	return false;
}

char *files_resolve(const struct host *host, const char *path)
{
	struct resolved resolved = resolve_path(path);

	list_each (link, &resolved.links) {
		list_each (project, all_projects(host)) {
			if (!path_below(link->target, *project) ||
			    path_below(resolved.path, *project))
				continue;
			say("%s is left out: a sandbox could have made the link %s", path,
			    link->target);
			errno = ELOOP;
			return NULL;
		}
	}
	return resolved.path;
}

struct draft {
	int dir_fd;
	char name[sizeof FILES_DRAFT + 16];
};

static int draft_start(struct draft *draft, int root_fd, const char *path)
{
	auto_free char *parent = path_parent(path);

	snprintf(draft->name, sizeof draft->name, FILES_DRAFT "%d", getpid());
	draft->dir_fd = file_make_directory(root_fd, parent, 0700);
	if (draft->dir_fd >= 0)
		unlinkat(draft->dir_fd, draft->name, 0);
	return draft->dir_fd;
}

static int draft_finish(const struct draft *draft, bool made, const char *path)
{
	auto_close int dir_fd = draft->dir_fd;

	if (made && renameat(dir_fd, draft->name, dir_fd, path_name(path)) == 0)
		return 0;
	return file_abandon(dir_fd, draft->name);
}

static int draft_create(const struct draft *draft, mode_t mode)
{
	return openat(draft->dir_fd, draft->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		      (mode & 0755) | 0600);
}

int files_copy(int from_fd, int root_fd, const char *path, struct timespec modified)
{
	struct stat status;
	struct draft draft;
	ssize_t sent = 1;

	if (fstat(from_fd, &status) < 0 || draft_start(&draft, root_fd, path) < 0)
		return -1;

	auto_close int fd = draft_create(&draft, status.st_mode);

	/* Only as much as there was, however fast it grows. */
	for (off_t at = 0; fd >= 0 && sent > 0 && at < status.st_size;)
		sent = sendfile(fd, from_fd, &at, (size_t)(status.st_size - at));
	return draft_finish(&draft,
			    fd >= 0 && sent >= 0 &&
				    futimens(fd, (struct timespec[]){ modified, modified }) == 0,
			    path);
}

int files_hard_link(int from_fd, int root_fd, const char *path)
{
	auto_free char *from = file_fd_path(from_fd);
	struct draft draft;

	if (draft_start(&draft, root_fd, path) < 0)
		return -1;
	return draft_finish(
		&draft, linkat(AT_FDCWD, from, draft.dir_fd, draft.name, AT_SYMLINK_FOLLOW) == 0,
		path);
}

int files_link(const char *content, int root_fd, const char *path)
{
	struct draft draft;

	if (draft_start(&draft, root_fd, path) < 0)
		return -1;
	return draft_finish(&draft, symlinkat(content, draft.dir_fd, draft.name) == 0, path);
}

int files_write(const struct buffer *content, int root_fd, const char *path, mode_t mode)
{
	struct draft draft;

	if (draft_start(&draft, root_fd, path) < 0)
		return -1;

	auto_close int fd = draft_create(&draft, mode);

	return draft_finish(&draft, fd >= 0 && file_write(fd, content->data, content->length) == 0,
			    path);
}

struct buffer files_read(int root_fd, const char *path)
{
	auto_close int fd = file_open(root_fd, path, O_RDONLY);
	struct buffer content = { 0 };

	if (fd >= 0 && file_read(fd, SETTINGS_SIZE_MAX, &content) == 0)
		return content;
	free(content.data);
	return (struct buffer){ 0 };
}

bool files_equal(const struct buffer *a, const struct buffer *b)
{
	return a->data && b->data && a->length == b->length &&
	       memcmp(a->data, b->data, a->length) == 0;
}

static void remove_upwards(int root_fd, const char *path, int flags)
{
	auto_close int parent_fd = file_open_parent(root_fd, path);
	auto_free char *parent = path_parent(path);

	if (unlinkat(parent_fd, path_name(path), flags) == 0 && strchr(path, '/'))
		remove_upwards(root_fd, parent, AT_REMOVEDIR);
}

void files_remove(int root_fd, const char *path)
{
	remove_upwards(root_fd, path, 0);
}

int files_set_aside(int root_fd, const char *path, const char *why)
{
	auto_close int parent_fd = file_open_parent(root_fd, path);
	const char *name = path_name(path);
	struct stat status;

	if (parent_fd < 0 || file_status(parent_fd, name, &status) < 0)
		return -1;

	auto_free char *aside = text_format("%s.%s-%ju", name, why, (uintmax_t)status.st_ino);

	return renameat2(parent_fd, name, parent_fd, aside, RENAME_NOREPLACE);
}

static void find(int root_fd, const char *directory, int depth, strings *paths)
{
	auto_close int fd = file_open(root_fd, directory, O_PATH | O_DIRECTORY);
	strings names = { 0 };

	if (fd < 0 || depth > DEPTH_MAX || file_list(fd, &names) < 0)
		return;
	list_each (name, &names) {
		const char *path = path_join(directory, *name);
		struct stat status;

		if (fstatat(fd, *name, &status, AT_SYMLINK_NOFOLLOW) < 0)
			continue;
		if (S_ISDIR(status.st_mode))
			find(root_fd, path, depth + 1, paths);
		else
			list_add(paths, path);
	}
}

void files_find(int root_fd, const char *directory, strings *paths)
{
	find(root_fd, directory, 0, paths);
}
