/*
 * An unprivileged overlay cannot have a layer with mounts in it, as /etc has in a container, and
 * cannot leave files out. For those two cases merge() does the same with one bind for each entry.
 */
#include "sandbox/overlay.h"

#include <dirent.h>
#include <string.h>

#include "base/file.h"
#include "base/tree.h"
#include "sandbox/bind.h"

static bool anyone_may_read(const struct stat *status)
{
	return status->st_mode & S_IROTH &&
	       (!S_ISDIR(status->st_mode) || status->st_mode & S_IXOTH);
}

static bool all_is_public(int dir_fd, const char *name)
{
	struct stat status;

	if (fstatat(dir_fd, name, &status, AT_SYMLINK_NOFOLLOW) < 0 || !anyone_may_read(&status))
		return false;
	if (!S_ISDIR(status.st_mode))
		return true;

	DIR *directory = fdopendir(file_open(dir_fd, name, O_RDONLY | O_DIRECTORY));
	bool is_public = directory != NULL;

	/* Half of /etc is links, which anyone may read. */
	for (const struct dirent *entry; is_public && (entry = readdir(directory));)
		is_public = entry->d_type == DT_LNK || text_equal(entry->d_name, ".") ||
			    text_equal(entry->d_name, "..") ||
			    all_is_public(dirfd(directory), entry->d_name);
	if (directory)
		closedir(directory);
	return is_public;
}

struct merging {
	int into_fd;
	int from_fd;
	/* What will be merged in afterwards, or -1. */
	int next_fd;
	bool public_only;
};

static int merge(const struct merging *merging);

static int merge_entry(const struct merging *at, const char *name)
{
	struct stat status;

	if (fstatat(at->from_fd, name, &status, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT) < 0)
		return errno == ENOENT ? 0 : -1;
	if (S_ISLNK(status.st_mode)) {
		auto_free char *content = file_read_link(at->from_fd, name);

		return content && (symlinkat(content, at->into_fd, name) == 0 || errno == EEXIST)
			       ? 0
			       : -1;
	}

	bool directory = S_ISDIR(status.st_mode),
	     denied = at->public_only && !anyone_may_read(&status);
	bool made = (directory ? mkdirat(at->into_fd, name, denied ? 0 : 0755)
			       : mknodat(at->into_fd, name, S_IFREG, 0)) == 0;

	if (!made && errno != EEXIST)
		return -1;
	if (denied || (!made && !directory))
		return 0;

	auto_close int into_fd =
		file_open(at->into_fd, name, O_PATH | (directory ? O_DIRECTORY : 0));
	auto_close int next_fd = directory && at->next_fd >= 0
					 ? file_open(at->next_fd, name, O_PATH | O_DIRECTORY)
					 : -1;

	if (into_fd < 0)
		return made ? -1 : 0;
	if (made && next_fd < 0 && (!at->public_only || all_is_public(at->from_fd, name)))
		return bind_at(at->from_fd, name, into_fd, BIND_READ_ONLY);

	auto_close int from_fd = file_open(at->from_fd, name, O_PATH);

	return merge(&(struct merging){ into_fd, from_fd, next_fd, at->public_only });
}

static int merge(const struct merging *merging)
{
	strings names = { 0 };

	if (file_list(merging->from_fd, &names) < 0)
		return errno == EACCES ? 0 : -1;
	list_each (name, &names)
		if (merge_entry(merging, *name) < 0)
			return -1;
	return 0;
}

int overlay_extend(const struct mount *mount, int added_fd, int root_fd, int target_fd)
{
	auto_close int source_fd = file_open(AT_FDCWD, mount->source, O_PATH);
	auto_close int layer_fd =
		mount->layer && source_fd >= 0 ? file_open(AT_FDCWD, mount->layer, O_PATH) : -1;

	if (source_fd < 0 || (mount->layer && layer_fd < 0))
		return -1;

	/* Layers are named by descriptor: the option has no quoting, and would follow links. */
	auto_free char *added = file_fd_path(added_fd), *layer = file_fd_path(layer_fd),
		       *source = file_fd_path(source_fd);
	auto_free char *lower = mount->layer ? text_format("%s:%s:%s", added, layer, source)
					     : text_format("%s:%s", added, source);
	auto_close int fd =
		mount->public_only
			? -1
			: bind_create("overlay", (const char *[]){ "lowerdir", lower, NULL },
				      BIND_READ_ONLY);

	if (fd >= 0)
		return bind_attach(fd, target_fd);
	if (bind_at(added_fd, "", target_fd, BIND_WRITABLE) < 0)
		return -1;

	auto_close int into_fd = file_open(root_fd, mount->target + 1, O_PATH);

	if (into_fd < 0 ||
	    (mount->layer && merge(&(struct merging){ into_fd, layer_fd, source_fd, false }) < 0) ||
	    merge(&(struct merging){ into_fd, source_fd, -1, mount->public_only }) < 0)
		return -1;
	return bind_restrict(into_fd, 0, BIND_READ_ONLY);
}

int overlay_mount(const struct mount *mount, int target_fd)
{
	auto_close int source_fd = file_open(AT_FDCWD, mount->source, O_PATH);
	auto_close int layer_fd = file_make_directory(AT_FDCWD, mount->layer, 0700);

	/* "volatile", which spares a sync at unmounting, leaves a mark in "work". */
	if (layer_fd < 0 || tree_remove(layer_fd, "work") < 0)
		return -1;

	auto_close int upper_fd = mount->upper ? file_open(AT_FDCWD, mount->upper, O_PATH)
					       : file_make_directory(layer_fd, "upper", 0755);
	auto_close int work_fd = upper_fd < 0 ? -1 : file_make_directory(layer_fd, "work", 0700);

	if (source_fd < 0 || work_fd < 0)
		return -1;

	auto_free char *lower = file_fd_path(source_fd), *upper = file_fd_path(upper_fd),
		       *work = file_fd_path(work_fd);
	auto_close int fd =
		bind_create("overlay",
			    (const char *[]){ "lowerdir", lower, "upperdir", upper, "workdir", work,
					      "userxattr", "", "volatile", "", NULL },
			    BIND_WRITABLE);

	return bind_attach(fd, target_fd);
}
