#include "sandbox/keeper.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/prctl.h>

#include "base/file.h"
#include "base/path.h"
#include "sandbox/bind.h"
#include "sandbox/mounts.h"

struct keeper {
	struct root root;
	int inotify_fd;
	/* For each row that is a pin, the directory that was pinned last. */
	ino_t *pinned;
};

bool keeper_is_needed(const struct plan *plan)
{
	list_each (mount, &plan->mounts)
		if (mount->kept)
			return true;
	return false;
}

/* Watches each directory on the way to the row, as far as they exist. */
static int watch(const struct keeper *keeper, const struct mount *mount)
{
	for (const char *end = mount->target + strlen(mount->parent->target); end;
	     end = strchr(end + 1, '/')) {
		auto_free char *directory =
			text_slice(mount->target, (size_t)(end - mount->target));
		auto_close int fd = file_open(AT_FDCWD, directory, O_PATH | O_DIRECTORY);

		if (fd < 0 || fchdir(fd) < 0)
			break;
		if (inotify_add_watch(keeper->inotify_fd, ".", IN_CREATE | IN_MOVED_TO) < 0 &&
		    errno != EACCES && errno != ENOENT)
			return -1;
	}
	return 0;
}

static int restore(const struct keeper *keeper, const struct mount *mount)
{
	auto_close int fd = file_open(AT_FDCWD, mount->target, O_PATH | O_NOFOLLOW);
	ino_t *pinned = &keeper->pinned[mount - keeper->root.plan->mounts.items];
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || bind_is_top(fd))
		return 0;
	if (mount->kind == MOUNT_PINNED && (*pinned == status.st_ino || !S_ISDIR(status.st_mode)))
		return 0;
	*pinned = status.st_ino;
	/* With ENOENT it was replaced once more, and there is an event for that. */
	return mounts_restore(&keeper->root, mount, fd) < 0 && errno != ENOENT ? -1 : 0;
}

static bool concerns_a_row(const struct plan *plan, const char *events, size_t length)
{
	for (size_t at = 0; at < length;) {
		const struct inotify_event *event = (const void *)(events + at);

		if (!event->len)
			return true;
		list_each (mount, &plan->mounts)
			if (mount->kept &&
			    strstr(mount->target + strlen(mount->parent->target), event->name))
				return true;
		at += sizeof *event + event->len;
	}
	return false;
}

static bool enter(const int fds[KEEPER_FDS])
{
	return setns(fds[KEEPER_USER_NS], CLONE_NEWUSER) == 0 &&
	       setns(fds[KEEPER_MOUNT_NS], CLONE_NEWNS) == 0;
}

void keeper_add(const struct plan *plan, const int fds[KEEPER_FDS], const mount_list *rows)
{
	struct root root = { .plan = plan, .fd = -1, .stage_fd = fds[KEEPER_STAGE] };

	if (!enter(fds))
		return;
	list_each (row, rows) {
		auto_close int fd = file_open(AT_FDCWD, row->target, O_PATH);

		if (fd >= 0 && !bind_is_top(fd))
			mounts_add(&root, row, fd);
	}
}

int keeper_run(const struct plan *plan, const int fds[KEEPER_FDS], pid_t parent, struct error *err)
{
	struct keeper keeper = {
		.root = { plan, -1, fds[KEEPER_STAGE] },
		.inotify_fd = inotify_init1(IN_CLOEXEC),
		.pinned = must(calloc(plan->mounts.count, sizeof(ino_t))),
	};
	_Alignas(struct inotify_event) char
		events[16 * (sizeof(struct inotify_event) + NAME_MAX + 1)];
	ssize_t length;

	if (keeper.inotify_fd < 0)
		return error_errno(
			err, "cannot watch covered files (sysctl fs.inotify.max_user_instances)");
	if (!enter(fds))
		return error_errno(err, "cannot enter the sandbox's mount namespace");
	/* Only now, since a change of credentials clears it. */
	if (prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) < 0 || getppid() != parent)
		return error_set(err, "the supervisor has gone");
	for (;;) {
		list_each (mount, &plan->mounts)
			if (mount->kept &&
			    (watch(&keeper, mount) < 0 || restore(&keeper, mount) < 0))
				return error_errno(err, "%s: cannot keep %s covered", mount->origin,
						   mount->target);
		do
			length = TEMP_FAILURE_RETRY(read(keeper.inotify_fd, events, sizeof events));
		while (length > 0 && !concerns_a_row(plan, events, (size_t)length));
		if (length <= 0)
			return error_errno(err, "cannot watch covered files");
	}
}
