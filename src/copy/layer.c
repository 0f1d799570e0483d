#include "copy/layer.h"

#include <sched.h>
#include <string.h>
#include <sys/xattr.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/process.h"
#include "base/tree.h"
#include "base/walk.h"
#include "sandbox/overlay.h"

/* An overlay is refused on some file systems, and over a directory with mounts in it. */
static bool overlay_works(const struct host *host, const struct mount *row)
{
	pid_t pid = fork();

	if (pid == 0)
		_exit(unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0 ||
		      identity_map(host->uid, host->gid) < 0 ||
		      overlay_mount(row, file_open(AT_FDCWD, row->upper, O_PATH)) < 0);
	return pid > 0 && process_wait(pid) == 0;
}

bool layer_add(struct copy *copy, const char *path, const struct stat *status)
{
	const struct host *host = copy->host;
	auto_free char *index = text_format("%zu", copy->record.layers.count);
	auto_close int fd = side_open(&copy->tree, path, O_RDONLY);
	struct layer layer = { text_copy(path), text_copy(path) };
	struct mount row = record_overlay(&copy->record, &layer, copy->record.layers.count,
					  host->project, copy->path);

	/* An overlay cannot change a file whose owner or group the sandbox does not have. */
	if (status->st_uid != host->uid || status->st_gid != host->gid)
		return false;
	/* Without attributes it would mount, but could not replace a directory. */
	if (!overlay_works(host, &row) || fsetxattr(fd, LAYER_MARK, index, strlen(index), 0) < 0) {
		tree_remove(AT_FDCWD, row.layer);
		return false;
	}
	list_add(&copy->record.layers, layer);
	return true;
}

static struct layer *marked_layer(const struct copy *copy, const char *path)
{
	auto_close int fd = side_open(&copy->tree, path, O_RDONLY | O_DIRECTORY);
	char text[32] = "";

	if (!*path || fgetxattr(fd, LAYER_MARK, text, sizeof text - 1) <= 0)
		return NULL;

	size_t index = strtoul(text, NULL, 10);

	return index < copy->record.layers.count ? &copy->record.layers.items[index] : NULL;
}

bool layer_is_at(const struct copy *copy, const struct layer *layer, const char *path)
{
	return marked_layer(copy, path) == layer;
}

static int search(struct walk *walk, int dir_fd, const char *name, const struct stat *status)
{
	struct layer *layer =
		S_ISDIR(status->st_mode) ? marked_layer(walk->context, walk->path.data) : NULL;

	if (layer && !*layer->place)
		layer->place = text_copy(walk->path.data);
	return layer ? WALK_SKIP : 0;
}

void layers_prepare(const struct copy *copy)
{
	for (size_t i = 0; i < copy->record.layers.count; i++) {
		auto_free char *path = text_format(COPY_LAYERS "/%zu/" LAYER_EMPTY, i);
		auto_close int fd = file_make_directory(copy->dir_fd, path, 0755);
	}
}

void layers_locate(struct copy *copy)
{
	bool moved = false;

	list_each (layer, &copy->record.layers) {
		if (*layer->place && !layer_is_at(copy, layer, layer->place)) {
			layer->place = "";
			moved = true;
		}
	}
	if (moved)
		walk_inside(&(struct walk){ search, .context = copy }, copy->tree.root_fd);
}

bool layer_is_opaque(const struct copy *copy, const char *path)
{
	auto_close int fd = side_open(&copy->tree, path, O_RDONLY | O_DIRECTORY);
	char value;

	return fgetxattr(fd, "user.overlay.opaque", &value, 1) == 1 && value == 'y';
}
