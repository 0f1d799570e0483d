/*
 * Brackets the run with the guard. Meanwhile it watches the covered git directories, so that both
 * sides see each other's settings at once, a file that would bypass a cover does not last, and a
 * worktree that the host adds is shielded.
 */
#include "run/run.h"

#include <poll.h>

#include "base/file.h"
#include "base/notify.h"
#include "base/path.h"
#include "base/process.h"
#include "git/repository.h"
#include "guard/guard.h"
#include "guard/helper.h"
#include "guard/own.h"
#include "guard/plan.h"

enum {
	/* A command that ends sooner does not pay for watching. */
	WATCH_DELAY_MS = 10,
	/* So that a busy git costs little. */
	PAUSE_MS = 2,
	/* Each takes a descriptor. */
	WATCHED_MAX = 400
};

static struct {
	struct guard guard;
	/* The rules about own copies. */
	struct snapshot covered;
	/* Each git directory whose config is covered, and where the sandbox's copies of it are. */
	strings git_dirs, copies;
	struct notify notify;
	/* Sums of stamps, as of the last look. */
	uint64_t configs, worktrees;
	/* On the helper, while one runs. */
	struct watch *helper;
	pid_t helper_pid;
	bool again;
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
	struct site site;

	state.again = state.helper_pid > 0;
	if (state.again)
		return;
	/* With a descriptor of its own, so that its lock ends with it. */
	if (site_open(state.guard.site.host, &site, UNREPORTED) > 0)
		state.helper_pid = helper_start(&site, HELPER_WATCH, UNREPORTED);
	site_close(&site);
	if (state.helper_pid > 0)
		state.helper->fd = process_open(state.helper_pid);
}

static void on_helper(struct watch *watch, short ready)
{
	end_helper();
	if (state.again)
		start_helper();
}

/* 0 if there is no such file. */
static uint64_t stamp(const char *directory, const char *name)
{
	auto_free char *path = path_join(directory, name);
	struct stat status;

	if (lstat(path, &status) < 0)
		return 0;

	auto_free char *text = file_stamp(&status);

	return text_hash(text);
}

static void watch_directory(const char *path)
{
	if (state.notify.directories.count < WATCHED_MAX)
		notify_watch(&state.notify, AT_FDCWD, path, DN_CREATE | DN_MODIFY);
}

/* Git writes `commondir` last, and unlocks a new worktree only after it has checked it out. */
static void watch_part(const char *path, void *worktrees)
{
	watch_directory(path);
	*(uint64_t *)worktrees += stamp(path, "gitdir") + stamp(path, "commondir");
}

static void shield_worktrees(struct run *run)
{
	list_each (git_dir, &state.git_dirs) {
		mount_list shields = guard_shields(run->plan, *git_dir);

		run_cover(run, &shields);
	}
}

static void look(struct run *run)
{
	uint64_t configs = 0, bypasses = 0, worktrees = 0;

	notify_reset(&state.notify);
	/* These come first, since the sandbox can make any number of parts. */
	for (size_t i = 0; i < state.git_dirs.count; i++) {
		const char *git_dir = state.git_dirs.items[i], *copies = state.copies.items[i];

		watch_directory(git_dir);
		watch_directory(copies);
		configs += stamp(git_dir, "config") + stamp(copies, GUARD_OWN_CONFIG);
		bypasses += stamp(git_dir, "commondir") + stamp(git_dir, "config.worktree");
	}
	list_each (git_dir, &state.git_dirs)
		repository_walk(*git_dir, watch_part, &worktrees);
	if (worktrees != state.worktrees)
		shield_worktrees(run);
	if (configs + bypasses != state.configs &&
	    (bypasses || !own_in_step(&state.guard.site, &state.covered)))
		start_helper();
	state.configs = configs + bypasses;
	state.worktrees = worktrees;
}

static void on_change(struct watch *watch, short ready)
{
	watch->events = ready ? 0 : POLLIN;
	if (ready) {
		watch->deadline_ms = loop_now_ms() + PAUSE_MS;
	} else if (watch->fd >= 0 || notify_open(&state.notify) == 0) {
		watch->fd = state.notify.fd;
		look(watch->context);
	}
}

static int started(struct run *run, struct error *err)
{
	const struct plan *plan = run->plan;

	if (!plan->guard->enabled)
		return 0;
	if (guard_begin(&state.guard, &run->store, plan->host, plan->guard, err) < 0)
		return -1;
	list_each (rule, &plan->guard->rules) {
		if (rule->kind == RULE_OWN_CONFIG || rule->kind == RULE_OWN_HOOKS)
			list_add(&state.covered.rules,
				 entry_of_text((int)rule->kind, rule->text, ""));
		if (rule->kind == RULE_OWN_CONFIG) {
			list_add(&state.git_dirs, site_path(&state.guard.site, rule->text));
			list_add(&state.copies, guard_own_hooks(plan->host, rule->text));
		}
	}
	if (state.covered.rules.count) {
		state.helper = loop_add(&run->loop, (struct watch){ -1, POLLIN, 0, on_helper });
		loop_add(&run->loop,
			 (struct watch){ -1, 0, loop_now_ms() + WATCH_DELAY_MS, on_change, run });
	}
	return 0;
}

static int finish(struct run *run, struct error *err)
{
	end_helper();
	return guard_end(&state.guard, err);
}

/* The guard itself starts a sandbox with --no-guard while it holds its lock. */
static int found(const struct host *host, const struct settings *options, struct error *err)
{
	return settings_flag(options, KEY_NO_GUARD) ? 0 : guard_recover(host, err);
}

const struct feature guard_feature = {
	.plan_size = sizeof(struct guard_plan),
	.found = found,
	.plan_late = plan_guard,
	.started = started,
	.finish = finish,
};
