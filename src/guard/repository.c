#include "guard/repository.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/file.h"
#include "base/path.h"
#include "git/config.h"
#include "git/index.h"
#include "git/repository.h"
#include "guard/content.h"

char *repository_named_by(const char *file)
{
	auto_free char *content = file_read_text(AT_FDCWD, file, PATH_MAX);
	auto_free char *path = content ? repository_pointer(file, content) : NULL;

	return path ? path_absolute("/", path) : NULL;
}

char *repository_common_dir(const char *git_dir)
{
	auto_free char *parent = path_parent(git_dir);

	return text_equal(path_name(parent), "worktrees") ? path_parent(parent)
							  : text_copy(git_dir);
}

static char *setting(const char *git_dir, const char *file, const char *name)
{
	auto_free char *path = path_join(git_dir, file);
	auto_content config = content_read(path);
	git_entries entries = { 0 };

	git_config_parse(content_text(&config) ? content_text(&config) : "", &entries);

	const char *value = git_config_value(&entries, name);
	char *copy = value ? text_copy(value) : NULL;

	git_entries_free(&entries);
	return copy;
}

char *repository_work_tree(const char *git_dir)
{
	if (text_equal(path_name(git_dir), ".git"))
		return path_parent(git_dir);

	auto_free char *back = path_join(git_dir, "gitdir"), *gitfile = repository_named_by(back);
	auto_free char *named = setting(git_dir, "config", "core.worktree");

	if (!named)
		named = setting(git_dir, "config.worktree", "core.worktree");
	return gitfile ? path_parent(gitfile) : named ? path_absolute(git_dir, named) : NULL;
}

char *repository_around(const char *path, char **work_tree)
{
	auto_free char *directory = path_parent(path);

	for (; *directory && directory[1]; *strrchr(directory, '/') = '\0') {
		auto_free char *git = path_join(directory, ".git");
		struct stat status;

		if (file_status(AT_FDCWD, git, &status) < 0)
			continue;
		*work_tree = take_text(&directory);
		return S_ISDIR(status.st_mode) ? take_text(&git) : repository_named_by(git);
	}
	return NULL;
}

bool repository_is_new(const struct guard *guard, const char *path)
{
	auto_free char *work_tree = NULL, *git_dir = repository_around(path, &work_tree);
	auto_free char *config = git_dir ? path_join(git_dir, "config") : NULL;

	return config && strings_have(&guard->new_configs, config);
}

size_t repository_id_size(const char *git_dir)
{
	auto_free char *common_dir = repository_common_dir(git_dir);
	auto_free char *format = setting(common_dir, "config", "extensions.objectformat");

	return text_equal(format, "sha256") ? ID_SHA256 : ID_SHA1;
}

static bool has(const char *directory, const char *name, const char *added)
{
	auto_free char *path = path_join(directory, name);
	struct stat status;

	return !strcasecmp(name, added) || file_status(AT_FDCWD, path, &status) == 0;
}

bool repository_looks_like_one(const char *directory, const char *added)
{
	return has(directory, "HEAD", added) &&
	       (has(directory, "commondir", added) ||
		(has(directory, "objects", added) && has(directory, "refs", added)));
}

int repository_lock(const char *path, int wait_ms)
{
	auto_free char *lock = text_format("%s.lock", path_name(path));
	auto_close int parent_fd = file_open_parent(AT_FDCWD, path);

	while (parent_fd >= 0) {
		int fd = openat(parent_fd, lock, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

		if (fd >= 0 || errno != EEXIST || wait_ms-- <= 0)
			return fd;
		nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
	}
	return -1;
}

int repository_commit(const char *path)
{
	auto_free char *lock = text_format("%s.lock", path_name(path));
	auto_close int parent_fd = file_open_parent(AT_FDCWD, path);

	return renameat(parent_fd, lock, parent_fd, path_name(path));
}

void repository_unlock(const char *path)
{
	auto_free char *lock = text_format("%s.lock", path);
	int saved = errno;

	content_remove(lock, 0);
	errno = saved;
}
