/*
 * Brackets the run with the guard. Meanwhile it watches the covered git directories, so that both
 * sides see each other's settings at once, a file that would bypass a cover does not last, and a
 * worktree that the host adds is shielded.
 */
#include "run/run.h"

#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/path.h"
#include "guard/guard.h"
#include "guard/helper.h"
#include "guard/own.h"
#include "plan/repository.h"

enum {
	/* A command that ends sooner does not pay for watching. */
	WATCH_DELAY_MS = 10,
	PASSES_MAX = 4,
	CHANGES = IN_CREATE | IN_MODIFY,
	/* Git renames a config into place. */
	CONFIG_CHANGES = CHANGES | IN_MOVED_TO
};

static struct {
	struct guard guard;
	/* The git directories whose config is covered, as guard_relative() gives them. */
	strings covered;
	/* On inotify, and on the helper while one runs. */
	struct watch *changes, *helper;
	pid_t helper_pid;
	bool again;
	int last_watch;
} state;

static void end_helper(void)
{
	if (state.helper_pid <= 0)
		return;
	state.guard.held |= helper_wait(state.helper_pid) & HELPER_HELD;
	state.helper_pid = 0;
	close(take_fd(&state.helper->fd));
}

/* What fails here is only late: the end of the run does it all again. */
static void start_helper(void)
{
	struct error ignored;
	struct site site;

	state.again = state.helper_pid > 0;
	if (state.again)
		return;
	/* With a descriptor of its own, so that its lock ends with it. */
	if (site_open(state.guard.site.host, &site, &ignored) > 0)
		state.helper_pid = helper_start(&site, HELPER_WATCH, &ignored);
	site_close(&site);
	if (state.helper_pid > 0)
		state.helper->fd = (int)syscall(SYS_pidfd_open, state.helper_pid, 0);
}

static void on_helper(struct watch *watch, short ready)
{
	end_helper();
	if (state.again)
		start_helper();
}

static void watch_directory(int dir_fd, const char *path, uint32_t events)
{
	auto_close int fd = file_open(dir_fd, path, O_PATH | O_DIRECTORY);
	auto_free char *handle = file_fd_path(fd);
	int number = inotify_add_watch(state.changes->fd, handle, events | IN_MASK_ADD);

	state.last_watch = MAX(state.last_watch, number);
}

/* Git keeps a new worktree locked until it is checked out, which leaves time for this. */
static void shield_worktrees(struct run *run)
{
	strings parts = { 0 };

	/* What is made in a directory before its watch begins is seen by the next pass. */
	for (int pass = 0, watched = -1; pass < PASSES_MAX && watched < state.last_watch; pass++) {
		watched = state.last_watch;
		parts = (strings){ 0 };
		list_each (git_dir, &state.covered)
			repository_parts(site_path(&state.guard.site, *git_dir), &parts);
		list_each (part, &parts)
			watch_directory(AT_FDCWD, *part, CHANGES);
	}

	mount_list shields = guard_shields(run->plan, &parts);

	run_cover(run, &shields);
}

/* True if there is work for the helper already. */
static bool watch_configs(const char *git_dir)
{
	const struct site *site = &state.guard.site;
	auto_free char *own = guard_own_directory(git_dir), *copies = path_join(own, "hooks");
	auto_close int git_fd = file_open(site->project_fd, git_dir, O_PATH | O_DIRECTORY);

	watch_directory(git_fd, "", CONFIG_CHANGES);
	watch_directory(site->guard_fd, copies, CONFIG_CHANGES);
	return faccessat(git_fd, "commondir", F_OK, AT_SYMLINK_NOFOLLOW) == 0 ||
	       faccessat(git_fd, "config.worktree", F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static void start_watching(struct run *run)
{
	struct snapshot rules = { 0 };
	bool bypass = false;

	state.changes->fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	list_each (rule, &run->plan->guard.rules)
		list_add(&rules.rules, entry_of_text((int)rule->kind, rule->text, ""));
	list_each (git_dir, &state.covered)
		bypass |= watch_configs(*git_dir);
	if (bypass || !own_in_step(&state.guard.site, &rules))
		start_helper();
	shield_worktrees(run);
}

static void read_changes(struct run *run)
{
	_Alignas(struct inotify_event) char
		events[16 * (sizeof(struct inotify_event) + NAME_MAX + 1)];
	ssize_t length = read(state.changes->fd, events, sizeof events);
	bool configs = false, worktrees = false;

	for (ssize_t at = 0; at < length;) {
		const struct inotify_event *event = (const void *)(events + at);
		const char *name = event->len ? event->name : "";
		bool any = event->mask & IN_Q_OVERFLOW || !strcasecmp(name, "commondir");

		configs |= any || !strcasecmp(name, "config.worktree") || !strcmp(name, "config") ||
			   !strcmp(name, GUARD_OWN_CONFIG);
		worktrees |= any || event->mask & IN_ISDIR || !strcmp(name, "gitdir");
		at += (ssize_t)(sizeof *event + event->len);
	}
	if (worktrees)
		shield_worktrees(run);
	if (configs)
		start_helper();
}

static void on_changes(struct watch *watch, short ready)
{
	(ready ? read_changes : start_watching)(watch->context);
}

static int started(struct run *run, struct error *err)
{
	const struct plan *plan = run->plan;

	if (!plan->guard.enabled)
		return 0;
	if (guard_begin(&state.guard, &run->store, plan->host, &plan->guard, err) < 0)
		return -1;
	list_each (rule, &plan->guard.rules)
		if (rule->kind == RULE_OWN_CONFIG)
			list_add(&state.covered, rule->text);
	if (!state.covered.count)
		return 0;
	state.helper = loop_add(&run->loop, (struct watch){ -1, POLLIN, 0, on_helper });
	state.changes =
		loop_add(&run->loop, (struct watch){ -1, POLLIN, loop_now_ms() + WATCH_DELAY_MS,
						     on_changes, run });
	return 0;
}

static int finish(struct run *run, struct error *err)
{
	/* This takes the kernel some milliseconds, the same ones in which the keeper ends. */
	if (state.changes)
		close(take_fd(&state.changes->fd));
	end_helper();
	return guard_end(&state.guard, err);
}

const struct feature run_guard = { .started = started, .finish = finish };
