#include "sandbox/keeper.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/file.h"
#include "base/notify.h"
#include "base/path.h"
#include "sandbox/bind.h"
#include "sandbox/mounts.h"

struct keeper {
	struct root root;
	struct notify notify;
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

/* Watches the directories on the way to the row that exist, and that `previous` did not pass. */
static int watch(struct keeper *keeper, const struct mount *mount, const struct mount *previous)
{
	for (const char *end = mount->target + strlen(mount->parent->target); end;
	     end = strchr(end + 1, '/')) {
		auto_free char *directory =
			text_slice(mount->target, (size_t)(end - mount->target));
		const char *shared = previous && previous->parent == mount->parent
					     ? path_below(previous->target, directory)
					     : NULL;

		if ((!shared || !*shared) &&
		    notify_watch(&keeper->notify, AT_FDCWD, directory, DN_CREATE) < 0 &&
		    errno != EACCES && errno != ENOENT && errno != ENOTDIR && errno != ELOOP)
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

static int keep_all(struct keeper *keeper, struct error *err)
{
	const struct mount *previous = NULL;

	notify_reset(&keeper->notify);
	list_each (mount, &keeper->root.plan->mounts) {
		if (!mount->kept)
			continue;
		if (watch(keeper, mount, previous) < 0 || restore(keeper, mount) < 0)
			return error_errno(err, "%s: cannot keep %s covered", mount->origin,
					   mount->target);
		previous = mount;
	}
	return 0;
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
		.pinned = must(calloc(plan->mounts.count, sizeof(ino_t))),
	};

	/* Each directory that is watched takes a descriptor. */
	file_raise_limit();
	if (notify_open(&keeper.notify) < 0)
		return error_errno(err, "cannot watch covered files");
	if (!enter(fds))
		return error_errno(err, "cannot enter the sandbox's mount namespace");
	/* Only now, since a change of credentials clears it. */
	if (prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) < 0 || getppid() != parent)
		return error_set(err, "the supervisor has gone");
	while (keep_all(&keeper, err) == 0)
		file_is_ready(keeper.notify.fd, POLLIN, -1);
	return -1;
}
