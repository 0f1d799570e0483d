/*
 * The kernel knows files as nodes. Here a node is a name in a directory, so the host's changes
 * show at once, and only directories and git's objects are cached. A node that is open stays the
 * same file, though: if the host replaces that, the name gets a new node. So does each version of
 * the files that every git command reads, which lets the kernel cache all but their names.
 */
#define FUSE_USE_VERSION 34
#include "guard/fs.h"

#include <fnmatch.h>
#include <fuse_lowlevel.h>
#include <poll.h>
#include <search.h>
#include <string.h>
#include <sys/statvfs.h>
#include <time.h>

#include "base/file.h"
#include "base/path.h"
#include "guard/covers.h"
#include "guard/lift.h"
#include "guard/places.h"
#include "guard/view.h"

#define CACHE_S 1.0

struct node {
	/* NULL for the place itself, whose name is its whole path. */
	struct node *parent;
	char *name;
	mode_t type;
	/* The kernel's, and one for each child. */
	uint64_t references;
	/* It is in the tree of names. */
	bool named;
	/* The file_stamp() of the only version that it stands for, or NULL. */
	char *stamp;
	LIST(int) open_fds;
};

struct fs {
	struct fuse_session *session;
	struct watch *watch;
	struct node root;
	/* When the place itself was last listed. */
	int64_t listed_ms;
};

static LIST(struct fs *) all;
static void *names;
/* Every descriptor that stands for a file which the sandbox has open. */
static LIST(int) open_fds;

static int compare_nodes(const void *first, const void *second)
{
	const struct node *a = first, *b = second;

	return a->parent == b->parent			     ? strcmp(a->name, b->name)
	       : (uintptr_t)a->parent < (uintptr_t)b->parent ? -1
							     : 1;
}

static struct node *node_of(fuse_req_t request, fuse_ino_t id)
{
	struct fs *fs = fuse_req_userdata(request);

	return id == FUSE_ROOT_ID ? &fs->root
				  : (struct node *)id; /* NOLINT(performance-no-int-to-ptr) */
}

static char *path_of(const struct node *node)
{
	auto_free char *parent = node->parent ? path_of(node->parent) : NULL;

	return parent ? path_join(parent, node->name) : text_copy(node->name);
}

static char *child_path(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	auto_free char *directory = path_of(node_of(request, parent));

	return path_join(directory, name);
}

static struct node *find(struct node *parent, const char *name)
{
	struct node **found = tfind(&(struct node){ parent, (char *)name }, &names, compare_nodes);

	return found ? *found : NULL;
}

static void unname(struct node *node)
{
	if (node && node->named)
		tdelete(node, &names, compare_nodes);
	if (node)
		node->named = false;
}

static void give_name(struct node *node, struct node *parent, const char *name)
{
	unname(find(parent, name));
	parent->references++;
	free(node->name);
	node->parent = parent;
	node->name = text_copy(name);
	must(tsearch(node, &names, compare_nodes));
	node->named = true;
}

static void release_node(struct node *node, uint64_t count)
{
	while (node->parent && !(node->references -= count)) {
		struct node *parent = node->parent;

		unname(node);
		free(node->open_fds.items);
		free(node->name);
		free(node->stamp);
		free(node);
		node = parent;
		count = 1;
	}
}

static bool stands_for(const struct node *node, const struct stat *status)
{
	auto_free char *stamp = node->stamp ? file_stamp(status) : NULL;
	struct stat open;

	return node->type == (status->st_mode & S_IFMT) &&
	       (!stamp || text_equal(stamp, node->stamp)) &&
	       (!node->parent || !node->open_fds.count ||
		(fstat(node->open_fds.items[0], &open) == 0 && open.st_ino == status->st_ino &&
		 open.st_dev == status->st_dev));
}

/* An object's name says what is in it. */
static bool is_object(const char *path)
{
	return fnmatch("*/objects/pack/pack-*", path, 0) == 0 ||
	       fnmatch("*/objects/[0-9a-f][0-9a-f]/[0-9a-f]*", path, 0) == 0;
}

/* Git only ever replaces these. A younger one could change again and keep its stamp. */
static bool is_settled(const char *path, const struct stat *status)
{
	return S_ISREG(status->st_mode) && time(NULL) - status->st_ctime > 1 &&
	       (text_ends_with(path, "/.git/index") || text_ends_with(path, "/.git/packed-refs") ||
		text_ends_with(path, "/.git/HEAD") || text_ends_with(path, "/.git/config"));
}

static struct fuse_entry_param entry_for(struct node *parent, const char *path,
					 const struct stat *status)
{
	struct node *node = find(parent, path_name(path));
	bool settled = is_settled(path, status);

	if (!node || !stands_for(node, status) || (settled && !node->stamp)) {
		node = must(calloc(1, sizeof *node));
		node->type = status->st_mode & S_IFMT;
		node->stamp = settled ? file_stamp(status) : NULL;
		give_name(node, parent, path_name(path));
	}
	node->references++;
	return (struct fuse_entry_param){
		(uintptr_t)node, .attr = *status,
		.attr_timeout = is_object(path) || node->stamp ? CACHE_S : 0,
		.entry_timeout = is_object(path) || S_ISDIR(node->type) ? CACHE_S : 0
	};
}

static void reply_result(fuse_req_t request, int result)
{
	fuse_reply_err(request, result < 0 ? errno : 0);
}

/* Answers a request that has looked up `path` or made it. */
static void reply_entry(fuse_req_t request, fuse_ino_t parent, const char *path, int result)
{
	struct stat status;

	if (result < 0 ||
	    (view_status(path, &status) < 0 && !lift_shows_repository(path, &status))) {
		reply_result(request, -1);
		return;
	}

	struct fuse_entry_param entry = entry_for(node_of(request, parent), path, &status);

	fuse_reply_entry(request, &entry);
}

static void on_init(void *context, struct fuse_conn_info *connection)
{
	connection->want &= ~(unsigned)(FUSE_CAP_SPLICE_READ | FUSE_CAP_HANDLE_KILLPRIV);
}

static void on_lookup(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	auto_free char *path = child_path(request, parent, name);

	reply_entry(request, parent, path, 0);
}

static void on_forget(fuse_req_t request, fuse_ino_t id, uint64_t count)
{
	release_node(node_of(request, id), count);
	fuse_reply_none(request);
}

/* With ESTALE the kernel looks the name up again. */
static int status_of(const struct node *node, const struct fuse_file_info *file,
		     struct stat *status)
{
	auto_free char *path = path_of(node);

	if (file && S_ISREG(node->type))
		return fstat((int)file->fh, status);
	if (node->parent && node->open_fds.count)
		return fstat(node->open_fds.items[0], status);
	if (view_status(path, status) < 0 && !lift_shows_repository(path, status))
		return -1;
	return stands_for(node, status) ? 0 : error_code(ESTALE);
}

static void on_getattr(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *file)
{
	struct stat status;

	if (status_of(node_of(request, id), file, &status) < 0)
		reply_result(request, -1);
	else
		fuse_reply_attr(request, &status, 0);
}

static struct timespec time_to_set(int changes, int given, int now, struct timespec time)
{
	return changes & now	 ? (struct timespec){ 0, UTIME_NOW }
	       : changes & given ? time
				 : (struct timespec){ 0, UTIME_OMIT };
}

static int change(const char *path, const struct stat *wanted, int changes,
		  const struct fuse_file_info *file)
{
	struct timespec times[] = {
		time_to_set(changes, FUSE_SET_ATTR_ATIME, FUSE_SET_ATTR_ATIME_NOW, wanted->st_atim),
		time_to_set(changes, FUSE_SET_ATTR_MTIME, FUSE_SET_ATTR_MTIME_NOW, wanted->st_mtim),
	};

	if (changes & FUSE_SET_ATTR_SIZE) {
		auto_close int fd = file ? -1 : view_open(path, O_WRONLY, 0, 0);

		return !file && fd < 0 ? -1 : ftruncate(file ? (int)file->fh : fd, wanted->st_size);
	}
	/* There is only one user inside, so a change of owner changes nothing. */
	if (!(changes & (FUSE_SET_ATTR_MODE | FUSE_SET_ATTR_ATIME | FUSE_SET_ATTR_MTIME)))
		return 0;

	auto_close int fd = view_open_to_change(path);

	if (fd < 0)
		return errno == EPERM && !(changes & FUSE_SET_ATTR_MODE) ? 0 : -1;
	if (changes & FUSE_SET_ATTR_MODE && fchmod(fd, wanted->st_mode & (S_ISGID | 0777)) < 0)
		return -1;
	return futimens(fd, times);
}

static void on_setattr(fuse_req_t request, fuse_ino_t id, struct stat *wanted, int changes,
		       struct fuse_file_info *file)
{
	auto_free char *path = path_of(node_of(request, id));

	if (change(path, wanted, changes, file) < 0) {
		reply_result(request, -1);
		return;
	}
	on_getattr(request, id, file);
}

/* The server overrides modes, so that none hides a file from it. Git asks whether a hook can run.
 */
static void on_access(fuse_req_t request, fuse_ino_t id, int mask)
{
	struct stat status;

	if (status_of(node_of(request, id), NULL, &status) < 0)
		reply_result(request, -1);
	else
		fuse_reply_err(request, (mode_t)mask & ~(status.st_mode >> 6) & 7 ? EACCES : 0);
}

static void on_readlink(fuse_req_t request, fuse_ino_t id)
{
	auto_free char *path = path_of(node_of(request, id)), *target = view_read_link(path);

	if (target)
		fuse_reply_readlink(request, target);
	else
		reply_result(request, -1);
}

static void on_mkdir(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode)
{
	auto_free char *path = child_path(request, parent, name);

	reply_entry(request, parent, path, view_make_directory(path, mode));
}

static void on_symlink(fuse_req_t request, const char *target, fuse_ino_t parent, const char *name)
{
	auto_free char *path = child_path(request, parent, name);

	reply_entry(request, parent, path, view_make_link(path, target));
}

static void on_link(fuse_req_t request, fuse_ino_t id, fuse_ino_t parent, const char *name)
{
	auto_free char *from = path_of(node_of(request, id)),
		       *path = child_path(request, parent, name);

	reply_entry(request, parent, path, view_hard_link(from, path));
}

static void on_mknod(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode,
		     dev_t device)
{
	fuse_reply_err(request, EPERM);
}

static void remove_with(fuse_req_t request, fuse_ino_t parent, const char *name,
			int (*remove_one)(const char *))
{
	auto_free char *path = child_path(request, parent, name);
	struct fs *fs = fuse_req_userdata(request);

	if (remove_one(path) < 0) {
		reply_result(request, -1);
		return;
	}
	unname(find(node_of(request, parent), name));
	if (parent == FUSE_ROOT_ID && fs->listed_ms)
		places_release_if_empty(fs->root.name, loop_now_ms() - fs->listed_ms);
	fuse_reply_err(request, 0);
}

static void on_unlink(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	remove_with(request, parent, name, view_remove);
}

static void on_rmdir(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	remove_with(request, parent, name, view_remove_directory);
}

static void on_rename(fuse_req_t request, fuse_ino_t old_parent, const char *old_name,
		      fuse_ino_t parent, const char *name, unsigned flags)
{
	auto_free char *from = child_path(request, old_parent, old_name),
		       *path = child_path(request, parent, name);
	struct node *directory = node_of(request, old_parent), *node = find(directory, old_name);
	int result = view_rename(from, path, flags);

	if (result == 0 && node) {
		unname(node);
		give_name(node, node_of(request, parent), name);
		release_node(directory, 1);
	}
	reply_result(request, result);
}

static void note_open(struct node *node, const char *path, int fd, struct fuse_file_info *file)
{
	list_add(&node->open_fds, fd);
	list_add(&open_fds, fd);
	file->fh = (uint64_t)fd;
	file->keep_cache = is_object(path) || node->stamp;
	/* A single file is always the same node, so its versions must not share a cache. */
	file->direct_io = !node->parent;
}

static void on_open(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *file)
{
	struct node *node = node_of(request, id);
	auto_free char *path = path_of(node);
	auto_close int fd = view_open(path, file->flags, 0, fuse_req_ctx(request)->pid);
	struct stat status;

	if (fd < 0 && errno == ENOENT && lift_shows_repository(path, &status))
		errno = EACCES;
	if (fd >= 0 && fstat(fd, &status) == 0 && stands_for(node, &status)) {
		note_open(node, path, take_fd(&fd), file);
		fuse_reply_open(request, file);
	} else {
		/* The host may have removed it since the lookup, and then it must be created. */
		fuse_reply_err(request,
			       fd >= 0 || (errno == ENOENT && node->parent) ? ESTALE : errno);
	}
}

static void on_create(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode,
		      struct fuse_file_info *file)
{
	auto_free char *path = child_path(request, parent, name);
	auto_close int fd =
		view_open(path, file->flags | O_CREAT, mode, fuse_req_ctx(request)->pid);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0) {
		reply_result(request, -1);
		return;
	}

	struct fuse_entry_param entry = entry_for(node_of(request, parent), path, &status);

	note_open(node_of(request, entry.ino), path, take_fd(&fd), file);
	fuse_reply_create(request, &entry, file);
}

static void on_read(fuse_req_t request, fuse_ino_t id, size_t size, off_t offset,
		    struct fuse_file_info *file)
{
	auto_free char *bytes = must(malloc(size + 1));
	ssize_t got = pread((int)file->fh, bytes, size, offset);

	if (got < 0)
		reply_result(request, -1);
	else
		fuse_reply_buf(request, bytes, (size_t)got);
}

static void on_write(fuse_req_t request, fuse_ino_t id, const char *bytes, size_t size,
		     off_t offset, struct fuse_file_info *file)
{
	ssize_t written = pwrite((int)file->fh, bytes, size, offset);

	if (written < 0)
		reply_result(request, -1);
	else
		fuse_reply_write(request, (size_t)written);
}

static void on_fsync(fuse_req_t request, fuse_ino_t id, int data_only, struct fuse_file_info *file)
{
	reply_result(request, data_only ? fdatasync((int)file->fh) : fsync((int)file->fh));
}

static void take_out(int *fds, size_t *count, int fd)
{
	for (size_t i = 0; i < *count; i++)
		if (fds[i] == fd)
			fds[i] = fds[--*count];
}

static void on_release(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *file)
{
	struct node *node = node_of(request, id);
	auto_free char *path = path_of(node);

	take_out(node->open_fds.items, &node->open_fds.count, (int)file->fh);
	take_out(open_fds.items, &open_fds.count, (int)file->fh);
	close((int)file->fh);
	if (file->flags & O_ACCMODE)
		view_closed(path);
	fuse_reply_err(request, 0);
}

static view_entries *listing_of(const struct fuse_file_info *file)
{
	return (view_entries *)file->fh; /* NOLINT(performance-no-int-to-ptr) */
}

static void on_opendir(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *file)
{
	auto_free char *path = path_of(node_of(request, id));
	struct fs *fs = fuse_req_userdata(request);
	view_entries entries = { 0 };
	struct stat status;

	if (covers_is_shadowed(path)
		    ? error_code(EACCES)
		    : view_list(path, &entries) < 0 && !lift_shows_repository(path, &status)) {
		reply_result(request, -1);
		return;
	}
	list_add(&entries, (struct view_entry){ text_copy("."), DT_DIR });
	list_add(&entries, (struct view_entry){ text_copy(".."), DT_DIR });
	if (id == FUSE_ROOT_ID && lift_keeps_from_clean(path, fuse_req_ctx(request)->pid))
		list_add(&entries, (struct view_entry){ text_copy(LIFT_KEPT_NAME), DT_DIR });
	if (id == FUSE_ROOT_ID)
		fs->listed_ms = loop_now_ms();
	file->fh = (uintptr_t)memcpy(must(malloc(sizeof entries)), &entries, sizeof entries);
	fuse_reply_open(request, file);
}

static void on_readdir(fuse_req_t request, fuse_ino_t id, size_t size, off_t offset,
		       struct fuse_file_info *file)
{
	const view_entries *entries = listing_of(file);
	auto_free char *bytes = must(malloc(size + 1));
	size_t used = 0;

	for (size_t i = (size_t)offset; i < entries->count; i++) {
		/* Some readers pass over an entry whose inode is 0. */
		struct stat status = { .st_ino = UINT32_MAX,
				       .st_mode = (mode_t)DTTOIF(entries->items[i].type) };
		size_t needed = fuse_add_direntry(request, bytes + used, size - used,
						  entries->items[i].name, &status, (off_t)i + 1);

		if (needed > size - used)
			break;
		used += needed;
	}
	fuse_reply_buf(request, bytes, used);
}

static void on_releasedir(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *file)
{
	view_entries_free(listing_of(file));
	free(listing_of(file));
	fuse_reply_err(request, 0);
}

static void on_statfs(fuse_req_t request, fuse_ino_t id)
{
	auto_close int fd = file_open_parent(AT_FDCWD, node_of(request, FUSE_ROOT_ID)->name);
	struct statvfs status = { 0 };

	fstatvfs(fd, &status);
	fuse_reply_statfs(request, &status);
}

static const struct fuse_lowlevel_ops operations = {
	.init = on_init,
	.lookup = on_lookup,
	.forget = on_forget,
	.getattr = on_getattr,
	.setattr = on_setattr,
	.access = on_access,
	.readlink = on_readlink,
	.mkdir = on_mkdir,
	.symlink = on_symlink,
	.link = on_link,
	.mknod = on_mknod,
	.unlink = on_unlink,
	.rmdir = on_rmdir,
	.rename = on_rename,
	.open = on_open,
	.create = on_create,
	.read = on_read,
	.write = on_write,
	.fsync = on_fsync,
	.release = on_release,
	.opendir = on_opendir,
	.readdir = on_readdir,
	.releasedir = on_releasedir,
	.statfs = on_statfs,
};

static void answer(struct fs *fs, struct fuse_buf *buffer)
{
	int got = fuse_session_receive_buf(fs->session, buffer);

	if (got > 0) {
		fuse_session_process_buf(fs->session, buffer);
	} else if (got != -EAGAIN && got != -EINTR) {
		/* Its nodes stay, and with them `fs`, since the kernel forgets none at the end. */
		fuse_session_destroy(fs->session);
		*fs->watch = (struct watch){ -1, .removed = true };
		fs->watch = NULL;
	}
}

static void on_request(struct watch *watch, short ready)
{
	static struct fuse_buf buffer;

	answer(watch->context, &buffer);
}

/* Another request may be under way, which still needs its buffer. */
void fs_serve_until(struct fs *fs, int fd)
{
	static struct fuse_buf buffer;
	struct pollfd polled[] = { { fd, POLLIN }, { fs->watch->fd, POLLIN } };

	while (fs->watch && poll(polled, COUNT(polled), -1) > 0 && !polled[0].revents)
		answer(fs, &buffer);
}

struct fs *fs_serve(struct loop *loop, int fuse_fd, const char *path, mode_t type)
{
	struct fuse_args arguments = FUSE_ARGS_INIT(1, ((char *[]){ (char[]){ "guard" }, NULL }));
	auto_free char *name = text_format("/dev/fd/%d", fuse_fd);
	struct fs *fs = must(calloc(1, sizeof *fs));

	fs->root = (struct node){ NULL, text_copy(path), type };
	fs->session = fuse_session_new(&arguments, &operations, sizeof operations, fs);
	fuse_opt_free_args(&arguments);
	list_add(&all, fs);
	if (!fs->session || fuse_session_mount(fs->session, name) < 0)
		return NULL;
	fs->watch = loop_add(loop, (struct watch){ fuse_fd, POLLIN, 0, on_request, fs });
	return fs;
}

void fs_move(const char *from, const char *to)
{
	list_each (fs, &all) {
		auto_free char *old = path_below((*fs)->root.name, from) ? (*fs)->root.name : NULL;

		if (old)
			(*fs)->root.name = path_join(to, path_below(old, from));
	}
}

void fs_end_all(void)
{
	list_each (fs, &all)
		if ((*fs)->watch)
			close(take_fd(&(*fs)->watch->fd));
	while (open_fds.count)
		close(open_fds.items[--open_fds.count]);
}
