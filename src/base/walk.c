#include "base/walk.h"

#include <dirent.h>
#include <string.h>

#include "base/file.h"
#include "base/identity.h"

/* Never opens a FIFO or a device for reading, and describes what it did open. */
static int open_entry(int dir_fd, const char *name, mode_t type, struct stat *status)
{
	if (!type && fstatat(dir_fd, name, status, AT_SYMLINK_NOFOLLOW) < 0)
		return -1;

	mode_t expected = type ? type : status->st_mode & S_IFMT;
	bool readable = expected == S_IFREG || expected == S_IFDIR;
	auto_close int fd = file_open(dir_fd, name, readable ? O_RDONLY : O_PATH | O_NOFOLLOW);

	if (fd >= 0 && fstat(fd, status) == 0 && (status->st_mode & S_IFMT) == expected)
		return take_fd(&fd);
	if (fd >= 0)
		errno = EAGAIN;
	/* It may have become something else since the directory was listed. */
	return type ? open_entry(dir_fd, name, 0, status) : -1;
}

static int walk_entry(struct walk *walk, int dir_fd, const char *name, mode_t type);

static int is_child(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int walk_directory(struct walk *walk, int fd)
{
	auto_free struct dirent **entries = NULL;
	int count = scandirat(fd, ".", &entries, is_child, alphasort), result = 0;

	if (count < 0 && errno != ENOENT)
		walk->miss(walk, strerror(errno));
	buffer_add(&walk->path, "/", 1);
	walk->depth++;
	for (int i = 0; i < count; i++) {
		if (result == 0)
			result = walk_entry(walk, fd, entries[i]->d_name,
					    (mode_t)DTTOIF(entries[i]->d_type));
		free(entries[i]);
	}
	walk->depth--;
	return result;
}

/* `type` is 0 if it is not known. */
static int walk_entry(struct walk *walk, int dir_fd, const char *name, mode_t type)
{
	size_t length = walk->path.length;
	struct stat status;
	int result = 0;

	buffer_add_text(&walk->path, name);

	auto_close int fd = open_entry(dir_fd, name, type, &status);

	if (fd < 0 && errno != ENOENT)
		walk->miss(walk, strerror(errno));
	else if (fd >= 0 && walk->depth >= WALK_DEPTH_MAX)
		walk->miss(walk, "it lies 1000 directories deep");
	else if (fd >= 0 && (result = walk->visit(walk, fd, &status)) == 0 &&
		 S_ISDIR(status.st_mode))
		result = walk_directory(walk, fd);
	walk->path.data[walk->path.length = length] = '\0';
	return result < 0 ? -1 : 0;
}

int walk_tree(struct walk *walk, int dir_fd, const char *name)
{
	return walk_entry(walk, dir_fd, name, 0);
}

struct measuring {
	struct walk walk;
	uint64_t bytes;
};

static int measure(struct walk *walk, int fd, const struct stat *status)
{
	uint64_t names = S_ISDIR(status->st_mode) || !status->st_nlink ? 1 : status->st_nlink;

	((struct measuring *)walk)->bytes += (uint64_t)status->st_blocks * 512 / names;
	return 0;
}

static void pass_over(struct walk *walk, const char *reason)
{
}

uint64_t walk_size(int dir_fd, const char *name)
{
	struct measuring measuring = { { measure, pass_over } };

	walk_tree(&measuring.walk, dir_fd, name);
	free(measuring.walk.path.data);
	return measuring.bytes;
}

void walk_prepare(void)
{
	file_raise_limit();
	identity_override_modes();
}
