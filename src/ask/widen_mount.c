/*
 * A child of the server joins the sandbox's user namespace, and builds the small plan in a copy of
 * the host's mounts, as init would. It then takes the finished tree along into the sandbox's
 * mounts.
 */
#include <poll.h>
#include <sched.h>
#include <sys/syscall.h>

#include "ask/protocol.h"
#include "ask/widen.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "run/placeholders.h"
#include "sandbox/bind.h"
#include "sandbox/mounts.h"
#include "sandbox/point.h"
#include "sandbox/watcher.h"

/* From <sys/mount.h>, which clashes with <linux/mount.h>. */
#define UNMOUNT_DETACH 2

/* Makes the link that `row` is, or else something to mount it on. */
static int make_point(const struct plan *running, struct mount row)
{
	const struct mount *around = mount_find(&running->mounts, path_parent(row.target));
	const char *top = around ? around->target : "/";
	auto_close int top_fd = file_open(AT_FDCWD, top, O_PATH);
	/* The root is read-only inside, and so is the project's parent in the home. */
	bool ours = !around || mount_is_writable(around);
	auto_close int writable_fd = ours ? bind_reopen(top_fd) : -1;
	struct cursor cursor = { .top_fd = writable_fd < 0 ? top_fd : writable_fd };
	const char *path = path_below(row.target, top);

	row.parent = NULL;
	return row.kind == MOUNT_LINK ? point_write(&cursor, path, &row)
				      : close(point_open(&cursor, path, &row));
}

static int remove_mount(const char *path)
{
	auto_close int root_fd = bind_reopen(SERVER_FD_ROOT);

	/* It lies in the read-only root, so the sandbox cannot have put a link on the way. */
	if (syscall(SYS_umount2, path, UNMOUNT_DETACH) < 0)
		return -1;
	return unlinkat(root_fd, path + 1, AT_REMOVEDIR) < 0 ? unlinkat(root_fd, path + 1, 0) : 0;
}

static int attach(const struct plan *running, const struct widening *widening, int tree_fd)
{
	const struct mount *top = widening->plan.mounts.items;
	LIST(int) carried = { 0 };

	list_each (path, &widening->carried)
		list_add(&carried, file_open(AT_FDCWD, *path, O_PATH | O_NOFOLLOW));

	auto_close int point_fd = file_open(AT_FDCWD, top->target, O_PATH);

	if (point_fd < 0 && make_point(running, *top) == 0)
		point_fd = file_open(AT_FDCWD, top->target, O_PATH);
	if (point_fd < 0 || bind_attach(tree_fd, point_fd) < 0)
		return -1;
	/*
	 * They are moved, not bound again, so that working directories in them stay valid. If the
	 * sandbox has renamed a directory above one, that fails, and its place stays hidden.
	 */
	for (size_t i = 0; i < carried.count; i++) {
		auto_close int place_fd =
			file_open(tree_fd, path_below(widening->carried.items[i], top->target),
				  O_PATH | O_NOFOLLOW);

		bind_attach(carried.items[i], place_fd);
	}
	return 0;
}

static int mount_all(const struct plan *running, const struct widening *widening, struct error *err)
{
	const struct mount *top = widening->plan.mounts.count ? widening->plan.mounts.items : NULL;
	struct root root = { .plan = &widening->plan };

	umask(0);
	file_raise_limit();
	if (setns(SERVER_FD_USER_NS, CLONE_NEWUSER) < 0 || unshare(CLONE_NEWNS) < 0)
		return error_errno(err, "cannot enter the sandbox's namespaces");
	if (top && mounts_build(&root, err) < 0)
		return -1;

	auto_close int tree_fd = top ? bind_clone(root.fd, top->target + 1) : -1;

	if (setns(SERVER_FD_MOUNT_NS, CLONE_NEWNS) < 0 ||
	    (widening->removed && remove_mount(widening->removed) < 0))
		return error_errno(err, "cannot change the sandbox's mounts");
	list_each (link, &widening->links)
		if (make_point(running, *link) < 0 && errno != EEXIST)
			return error_errno(err, "cannot make the link %s in the sandbox",
					   link->target);
	/* Last, so that nothing has been shared if this function fails. */
	if (top && attach(running, widening, tree_fd) < 0)
		return error_errno(err, "cannot mount %s in the sandbox", widening->real_path);
	return 0;
}

/* Mount points in the sandbox's home would outlast it, and look like its own files. */
static int note_points(const struct plan *running, const char *target, struct error *err)
{
	const struct mount *around = mount_find(&running->mounts, target);
	struct plan points = { 0 };
	struct store store;
	struct stat status;

	if (!around || around->kind != MOUNT_STATE)
		return 0;
	for (char *path = mount_host_path(around, target);
	     file_status(AT_FDCWD, path, &status) < 0 && errno == ENOENT; path = path_parent(path))
		list_add(&points.placeholders, path);
	if (store_open(running->host, &store, err) < 0)
		return -1;

	int result = placeholders_note(&points, &store, err);

	store_close(&store);
	return result;
}

static void on_watcher_gone(struct watch *watch, short ready)
{
	_exit(STATUS_FAILED);
}

/* If the watcher ends, so does the server, and the supervisor then ends the sandbox. */
static void start_watcher(const struct widening *widening, struct loop *loop)
{
	const int fds[MOUNT_FD_COUNT] = { SERVER_FD_USER_NS, SERVER_FD_MOUNT_NS, SERVER_FD_STAGE };
	bool needed = false;
	int failure_fd;

	list_each (row, &widening->plan.mounts) {
		/* These two kinds would come from the stage that they were built with. */
		row->kept = row->kept && row->kind != MOUNT_LINK && row->kind != MOUNT_FILE;
		needed |= row->kept && row->kind != MOUNT_PINNED &&
			  !strings_have(&widening->carried, row->target);
	}
	if (!needed)
		return;
	message_notify(SERVER_FD_CHANNEL, SERVER_HIDES_FILES, 0);
	if (watcher_start(&widening->plan, fds, &failure_fd, UNREPORTED) < 0)
		_exit(STATUS_FAILED);
	loop_add(loop, (struct watch){ failure_fd, POLLIN, 0, on_watcher_gone });
}

static int mount_in_child(const struct plan *running, const struct widening *widening,
			  struct error *err)
{
	struct message result;
	int ends[2];
	pid_t pid = message_pair(ends) < 0 ? -1 : fork();

	if (pid < 0)
		return error_errno(err, "cannot start a process to mount it");
	if (pid == 0)
		_exit(mount_all(running, widening, err) < 0 ? message_fail(ends[1], ASK_FAILED, err)
							    : message_notify(ends[1], ASK_DONE, 0));
	close(ends[1]);

	auto_close int fd = ends[0];

	process_wait(pid);
	return ask_receive(fd, &result, err);
}

int widen_apply(struct plan *running, const struct widening *widening, struct loop *loop,
		struct error *err)
{
	const mount_list *rows = &widening->plan.mounts;

	if (rows->count && note_points(running, rows->items->target, err) < 0)
		return -1;
	if (mount_in_child(running, widening, err) < 0)
		return -1;

	mount_list kept = { 0 };

	/* The rows that were covered are gone, and those that were carried stay. */
	list_each (row, &running->mounts) {
		bool covered = rows->count &&
			       (path_below(row->target, rows->items->target) ||
				(widening->removed && path_below(row->target, widening->removed)));

		list_each (path, &widening->carried)
			covered = covered && !path_below(row->target, *path);
		if (!covered)
			list_add(&kept, *row);
	}
	list_each (row, rows)
		if (!strings_have(&widening->carried, row->target))
			list_add(&kept, *row);
	running->mounts = kept;
	start_watcher(widening, loop);
	return 0;
}
