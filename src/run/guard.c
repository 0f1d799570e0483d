/*
 * Brackets the run with the guard. Meanwhile it watches the covered git directories, so that both
 * sides see each other's settings at once, and a file that would bypass a cover does not last.
 */
#include "run/run.h"

#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/path.h"
#include "guard/guard.h"
#include "guard/helper.h"
#include "guard/own.h"

enum {
	/* A command that ends sooner does not pay for watching. */
	WATCH_DELAY_MS = 50
};

static struct {
	struct guard guard;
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

/* True if a file that would bypass the cover is there already. */
static bool watch_git_dir(int inotify_fd, const char *git_dir)
{
	const struct site *site = &state.guard.site;
	auto_free char *own = guard_own_directory(git_dir), *copies = path_join(own, "hooks");
	auto_close int git_fd = file_open(site->project_fd, git_dir, O_PATH | O_DIRECTORY);
	auto_close int copies_fd = file_open(site->guard_fd, copies, O_PATH | O_DIRECTORY);

	for (int i = 0; i < 2; i++) {
		auto_free char *path = file_fd_path(i ? copies_fd : git_fd);
		int number =
			inotify_add_watch(inotify_fd, path, IN_CREATE | IN_MOVED_TO | IN_MODIFY);

		if (number > state.last_watch)
			state.last_watch = number;
	}
	return faccessat(git_fd, "commondir", F_OK, AT_SYMLINK_NOFOLLOW) == 0 ||
	       faccessat(git_fd, "config.worktree", F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool start_watching(struct watch *watch)
{
	const struct run *run = watch->context;
	struct snapshot covered = { 0 };
	bool bypass = false;

	watch->fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	list_each (rule, &run->plan->guard.rules) {
		list_add(&covered.rules, entry_of_text((int)rule->kind, rule->text, ""));
		if (rule->kind == RULE_OWN_CONFIG)
			bypass |= watch_git_dir(watch->fd, rule->text);
	}
	return bypass || !own_in_step(&state.guard.site, &covered);
}

static bool read_changes(int inotify_fd)
{
	_Alignas(struct inotify_event) char
		events[16 * (sizeof(struct inotify_event) + NAME_MAX + 1)];
	ssize_t length = read(inotify_fd, events, sizeof events);

	for (ssize_t at = 0; at < length;) {
		const struct inotify_event *event = (const void *)(events + at);

		if (!event->len || !strcasecmp(event->name, "commondir") ||
		    !strcasecmp(event->name, "config.worktree") || !strcmp(event->name, "config") ||
		    !strcmp(event->name, GUARD_OWN_CONFIG))
			return true;
		at += (ssize_t)(sizeof *event + event->len);
	}
	return false;
}

static void on_changes(struct watch *watch, short ready)
{
	if (ready ? read_changes(watch->fd) : start_watching(watch))
		start_helper();
}

static int started(struct run *run, struct error *err)
{
	const struct plan *plan = run->plan;

	if (!plan->guard.enabled)
		return 0;
	if (guard_begin(&state.guard, &run->store, plan->host, &plan->guard, err) < 0)
		return -1;
	list_each (rule, &plan->guard.rules) {
		if (rule->kind != RULE_OWN_CONFIG || state.changes)
			continue;
		state.helper = loop_add(&run->loop, (struct watch){ -1, POLLIN, 0, on_helper });
		state.changes = loop_add(&run->loop,
					 (struct watch){ -1, POLLIN, loop_now_ms() + WATCH_DELAY_MS,
							 on_changes, run });
	}
	return 0;
}

static int finish(struct run *run, struct error *err)
{
	/* Closing an inotify descriptor that still has a watch waits for over 10 ms. */
	for (int number = 1; number <= state.last_watch; number++)
		inotify_rm_watch(state.changes->fd, number);
	end_helper();
	return guard_end(&state.guard, err);
}

const struct feature run_guard = { .started = started, .finish = finish };
