#include "guard/mounter.h"

#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/path.h"
#include "guard/protocol.h"
#include "sandbox/bind.h"

/* From <sys/mount.h>, which clashes with <linux/mount.h>. */
#define UNMOUNT_DETACH 2

/* A cover, or an exemption in one. */
struct mounted {
	const char *path;
	int fd;
	/* What a cover lies on; -1 for an exemption. */
	int beneath_fd;
};

static struct {
	/* The host's, which the sandbox does not have. */
	int devices_fd, proc_fd;
	LIST(struct mounted) mounts;
} mounter;

/* The server is waiting for us, so the way must not lead through one of its mounts. */
static int open_target(const char *path)
{
	const struct mounted *start = NULL;

	list_each (mount, &mounter.mounts)
		if (mount->fd >= 0 && mount->beneath_fd < 0 && path_below(path, mount->path))
			start = mount;
	return file_open(start ? start->fd : AT_FDCWD, start ? path_below(path, start->path) : path,
			 O_PATH | O_NOFOLLOW);
}

static bool is_same_file(int a_fd, int b_fd)
{
	struct statx a, b;

	return statx(a_fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO, &a) == 0 &&
	       statx(b_fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO, &b) == 0 &&
	       a.stx_ino == b.stx_ino && a.stx_dev_major == b.stx_dev_major &&
	       a.stx_dev_minor == b.stx_dev_minor;
}

/* Returns the mount's number. */
static int cover(const struct message *message, int server_fd)
{
	auto_close int target_fd = open_target(message->text);

	if (target_fd < 0)
		return -1;
	if (message->fd_count && !is_same_file(target_fd, message->fds[0]))
		return error_code(ENOENT);

	auto_close int fuse_fd =
		openat(mounter.devices_fd, "fuse", O_RDWR | O_NONBLOCK | O_CLOEXEC);

	if (fuse_fd < 0)
		return error_code(ENODEV);

	auto_free char *number = text_format("%d", fuse_fd),
		       *type = text_format("%o", (unsigned)message->value);
	auto_free char *user = text_format("%u", getuid()), *group = text_format("%u", getgid());
	auto_close int fd = bind_create("fuse",
					(const char *[]){ "fd", number, "rootmode", type, "user_id",
							  user, "group_id", group, NULL },
					BIND_WRITABLE);

	/* The kernel refuses to write to a new mount until it has asked who owns it. */
	if (fd < 0 ||
	    message_send(server_fd,
			 &(struct message){ GUARD_SERVE, .fds = { fuse_fd }, .fd_count = 1 }) < 0 ||
	    (message->fd_count && fstat(fd, &(struct stat){ 0 }) < 0) ||
	    bind_attach(fd, target_fd) < 0)
		return -1;
	list_add(&mounter.mounts,
		 (struct mounted){ text_copy(message->text), take_fd(&fd), take_fd(&target_fd) });
	return (int)mounter.mounts.count - 1;
}

static struct mounted *find_cover(const struct message *message)
{
	struct mounted *mount = (size_t)message->value < mounter.mounts.count
					? &mounter.mounts.items[message->value]
					: NULL;

	return mount && mount->beneath_fd >= 0 ? mount : NULL;
}

/* It may be off already: the kernel detaches a mount when the host replaces what it lies on. */
static int uncover(const struct message *message)
{
	struct mounted *cover = find_cover(message);
	auto_free char *name = cover ? text_format("self/fd/%d", cover->fd) : NULL;

	if (!cover || fchdir(mounter.proc_fd) < 0)
		return error_code(EINVAL);
	syscall(SYS_umount2, name, UNMOUNT_DETACH);
	close(take_fd(&cover->beneath_fd));
	close(take_fd(&cover->fd));
	list_each (mount, &mounter.mounts)
		if (mount->beneath_fd < 0 && mount->fd >= 0 && path_below(mount->path, cover->path))
			close(take_fd(&mount->fd));
	return 0;
}

/* Finding the mount point takes the server, which may be waiting for us, so a child does that. */
static void exempt(const struct message *message)
{
	const struct mounted *cover = find_cover(message);
	auto_close int source_fd =
		cover ? file_open(cover->beneath_fd, message->text, O_PATH | O_NOFOLLOW) : -1;
	int fd = (int)syscall(SYS_open_tree, source_fd, "",
			      OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH);

	if (source_fd < 0 || fd < 0)
		return;
	if (fork() == 0)
		_exit(bind_attach(fd, file_open(cover->fd, message->text, O_PATH | O_NOFOLLOW)) <
		      0);
	list_add(&mounter.mounts,
		 (struct mounted){ path_join(cover->path, message->text), fd, -1 });
}

void mounter_run(int supervisor_fd, int server_fd)
{
	struct message message;

	mounter.devices_fd = open("/dev", O_PATH | O_CLOEXEC);
	mounter.proc_fd = open("/proc", O_PATH | O_CLOEXEC);
	signal(SIGCHLD, SIG_IGN);
	if (message_receive(supervisor_fd, &message) <= 0 || message.fd_count != 2 ||
	    setns(message.fds[0], CLONE_NEWUSER) < 0 || setns(message.fds[1], CLONE_NEWNS) < 0)
		return;
	message_close_fds(&message);
	while (message_receive(server_fd, &message) > 0) {
		if (message.type == GUARD_EXEMPT) {
			exempt(&message);
		} else {
			int result = message.type == GUARD_COVER ? cover(&message, server_fd)
								 : uncover(&message);

			message_notify(server_fd, GUARD_ANSWER, result < 0 ? -errno : result);
		}
		message_close_fds(&message);
	}
}
