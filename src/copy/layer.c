#include "copy/layer.h"

#include <sched.h>
#include <string.h>
#include <sys/xattr.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/tree.h"
#include "copy/owner.h"
#include "sandbox/overlay.h"

#define MARK ".dev-sandbox-layer"
#define PROBE_ATTRIBUTE "user.dev-sandbox"

/*
 * An overlay is refused on some file systems and over a directory with mounts in it. Without
 * extended attributes it mounts, but then cannot replace a directory.
 */
static int try_overlay(const struct host *host, const struct mount *row)
{
	if (owner_become(host) < 0 || unshare(CLONE_NEWNS) < 0)
		return -1;

	auto_close int target_fd = file_make_directory(AT_FDCWD, row->layer, 0700);

	if (target_fd < 0 || setxattr(row->layer, PROBE_ATTRIBUTE, "", 0, 0) < 0 ||
	    removexattr(row->layer, PROBE_ATTRIBUTE) < 0)
		return -1;
	return overlay_mount(row, target_fd);
}

static bool overlay_works(const struct host *host, const struct mount *row)
{
	pid_t pid = fork();

	if (pid == 0)
		_exit(try_overlay(host, row) < 0);
	return pid > 0 && process_wait(pid) == 0;
}

static int write_mark(const struct copy *copy, const char *directory, size_t index)
{
	auto_free char *path = path_join(directory, MARK), *number = text_format("%zu", index);
	auto_close int fd = side_open(&copy->tree, path, O_WRONLY | O_CREAT | O_EXCL);

	return fd < 0 ? -1 : file_write(fd, number, strlen(number));
}

bool layer_add(struct copy *copy, const struct child *directory)
{
	const struct host *host = copy->host;
	size_t index = copy->record.layers.count;
	auto_free char *source = path_absolute(host->project, directory->path);
	auto_free char *name = text_format(COPY_LAYERS "/%zu", index);
	auto_free char *layer = path_join(copy->path, name);

	/* An overlay cannot change a file whose owner or group the sandbox does not have. */
	if (directory->status.st_uid != host->uid || directory->status.st_gid != host->gid)
		return false;
	if (!overlay_works(host, &(struct mount){ .source = source, .layer = layer }) ||
	    write_mark(copy, directory->path, index) < 0) {
		tree_remove(copy->dir_fd, name);
		return false;
	}
	list_add(&copy->record.layers, (struct layer){ directory->path, directory->path });
	return true;
}

struct layer *layer_at(const struct copy *copy, const char *path)
{
	auto_free char *mark = side_join(path, MARK);
	const char *relative = mark;
	int root_fd = side_locate(&copy->tree, &relative);
	auto_free char *number = file_read_text(root_fd, relative, 32);
	size_t index = number ? strtoul(number, NULL, 10) : SIZE_MAX;

	return index < copy->record.layers.count ? &copy->record.layers.items[index] : NULL;
}

int layer_open_upper(const struct copy *copy, const struct layer *layer)
{
	auto_free char *path =
		text_format(COPY_LAYERS "/%td/upper", layer - copy->record.layers.items);

	return file_open(copy->dir_fd, path, O_PATH);
}

bool layer_is_opaque(int upper_fd, const char *path)
{
	auto_close int fd = file_open(upper_fd, path, O_RDONLY | O_DIRECTORY);
	char value;

	return fgetxattr(fd, "user.overlay.opaque", &value, 1) == 1 && value == 'y';
}
