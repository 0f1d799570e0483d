/* Has the helper (copy/main.c) make the copy, adds the rows that it needs, and holds its lock. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "copy/copies.h"
#include "copy/plan.h"
#include "copy/record.h"
#include "copy/rmdir.h"
#include "guard/plan.h"
#include "plan/settle.h"
#include "run/run.h"
#include "sandbox/init.h"

static int copy_fd = -1;

static int take_copy(struct run *run, struct error *err)
{
	struct copy_plan *copy = run->plan->copy;
	auto_close int copies_fd = store_lock(&run->store, COPIES, err);

	if (copies_fd < 0)
		return -1;
	for (int number = 1; !copy->name; number++) {
		auto_free char *name = text_format("copy-%d", number);

		if (faccessat(copies_fd, name, F_OK, 0) < 0)
			copy->name = take_text(&name);
	}
	if (mkdirat(copies_fd, copy->name, 0700) < 0 && errno != EEXIST)
		return error_errno(err, "cannot make a copy in %s/" COPIES, run->store.path);
	copy_fd = copies_take(copies_fd, copy->name, err);
	return copy_fd < 0 ? -1 : 0;
}

static int run_helper(const struct plan *plan, const char *action, int in_fd, struct error *err)
{
	auto_free char *helper = host_libexec(plan->host, "copy");
	const char *argv[] = { helper,
			       action,
			       plan->host->project,
			       plan->copy->name,
			       plan->copy->overlays ? "overlay" : "copy",
			       NULL };
	struct program program = { argv, .fds = (int[]){ in_fd, -1, STDERR_FILENO, copy_fd },
				   .fd_count = 4 };
	struct buffer failure = { 0 };
	int status = process_capture(&program, sizeof err->text, &failure, err);

	if (status > 0 && failure.length)
		return error_set(err, "%s", failure.data);
	if (status > 0)
		return error_set(err, "work on the copy %s was cut short", plan->copy->name);
	return status;
}

/* What the sandbox does not see of the real project, the copy must not hold either. */
static bool keeps_apart(const struct mount *mount)
{
	struct stat status;

	return mount_encloses(mount) &&
	       (!mount_is_in_place(mount) || lstat(mount->target, &status) < 0);
}

static int enter(const struct plan *plan, struct error *err)
{
	struct record wanted = { plan->copy->name, .outside = plan->copy->outside };

	list_each (mount, &plan->mounts) {
		const char *rest = path_below(mount->target, plan->host->project);

		if (!rest && wanted.outside && path_below(mount->target, wanted.outside))
			rest = strcmp(mount->target, wanted.outside) ? mount->target : "";
		if (rest && *rest && keeps_apart(mount))
			list_add(&wanted.excluded, rest);
	}
	list_each (rule, &plan->guard->rules)
		if (rule->kind == RULE_PATH || rule->kind == RULE_GIT ||
		    rule->kind == RULE_PACKAGES)
			list_add(&wanted.guarded, text_format("%c%s", rule->kind, rule->text));

	struct buffer content = record_format(&wanted);
	auto_close int fd = file_in_memory(content.data, content.length);

	if (fd < 0)
		return error_errno(err, "cannot describe the copy");
	return run_helper(plan, "enter", fd, err);
}

static bool is_directory(const char *path)
{
	auto_close int fd = file_open(AT_FDCWD, path, O_PATH | O_DIRECTORY);

	return fd >= 0;
}

static void add_layer(struct plan *plan, struct mount row)
{
	const struct mount *around = mount_find(&plan->mounts, row.target);

	/* It may have been hidden since the copy was made. */
	if (!around || around->kind != MOUNT_STATE || !around->shows)
		return;
	/* If the user has removed the real one, what the sandbox wrote is all that is left. */
	if (!is_directory(row.source)) {
		row.source = path_join(row.layer, "empty");
		mkdir(row.source, 0755);
		row.shows = row.target;
	}
	plan->copy->overlaid = true;
	plan_add(plan, row);
}

static int add_rows(struct run *run, struct error *err)
{
	struct plan *plan = run->plan;
	auto_free char *path = text_format("%s/" COPIES "/%s", run->store.path, plan->copy->name);
	struct record record;

	if (record_load(copy_fd, &record, err) < 0)
		return -1;
	if (!text_equal(record.outside, plan->copy->outside))
		return error_set(
			err,
			"the project's repository has moved since the copy %s was made; apply or discard it",
			plan->copy->name);
	plan_copy_name(plan, plan->copy->name);
	for (size_t i = 0; i < record.layers.count; i++)
		if (*record.layers.items[i].place)
			add_layer(plan, record_overlay(&record, &record.layers.items[i], i,
						       plan->host->project, path));
	for (size_t i = 0; i < record.repositories.count; i++) {
		auto_free char *real =
			path_absolute(plan->host->project, record.repositories.items[i]);
		char *objects = path_join(real, "objects");

		if (is_directory(objects))
			plan_add(plan,
				 (struct mount){ MOUNT_READ_ONLY, record_objects_inside(i), objects,
						 .origin = "the history of the copy" });
	}
	/* This also places the covers in the new rows. */
	plan->placeholders = (strings){ 0 };
	return plan_settle(plan, err);
}

static int prepare(struct run *run, struct error *err)
{
	if (!run->plan->copy->enabled)
		return 0;
	if (take_copy(run, err) < 0 || enter(run->plan, err) < 0)
		return -1;
	return add_rows(run, err);
}

static void on_rmdir(struct watch *watch, short ready)
{
	const struct host *host = ((struct run *)watch->context)->plan->host;
	auto_close int tree_fd = file_open(copy_fd, COPY_TREE, O_PATH);

	if (ready & POLLIN)
		rmdir_answer(watch->fd, host->project, tree_fd);
	else
		watch->events = 0;
}

/*
 * Makes each removal of a directory wait for an answer on the descriptor returned (rmdir.h). It
 * fails where something around dev-sandbox listens to calls already. It protects nothing, so the
 * ABI does not matter: a call that is reported by mistake simply goes on.
 */
static int report_rmdir(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
#ifdef SYS_rmdir
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rmdir, 3, 0),
#endif
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_unlinkat, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AT_REMOVEDIR, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
			    SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
			    &(struct sock_fprog){ COUNT(filter), filter });
}

static int mounted(struct init *init, struct message *handover, struct error *err)
{
	handover->fds[0] = init->plan->copy->overlaid ? report_rmdir() : -1;
	handover->fd_count = handover->fds[0] >= 0;
	return 0;
}

static int ready(struct run *run, struct message *handover, struct error *err)
{
	if (handover->fd_count)
		loop_add(&run->loop, (struct watch){ handover->fds[0], POLLIN, .handle = on_rmdir,
						     .context = run });
	return 0;
}

static int finish(struct run *run, struct error *err)
{
	auto_close int held_fd = copy_fd;

	return held_fd < 0 ? 0 : run_helper(run->plan, "leave", -1, err);
}

const struct feature copy_feature = {
	.plan_size = sizeof(struct copy_plan),
	.plan_late = plan_copy,
	.prepare = prepare,
	.mounted = mounted,
	.ready = ready,
	.finish = finish,
};
