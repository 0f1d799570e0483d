/* When checkpoints are taken. A helper takes them, undo/main.c. */
#include <inttypes.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/wait.h>

#include "base/ask.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "git/repository.h"
#include "guard/plan.h"
#include "run/launch.h"
#include "run/run.h"
#include "sandbox/init.h"
#include "snapshot/extent.h"
#include "undo/plan.h"

enum {
	/* However often the sandbox says that a turn has ended. */
	PAUSE_MS = 1000
};

/* The launch's: its file in undo/open, locked. */
static char *run_file;
static int run_fd = -1;
/* The supervisor's: the helper that is taking a checkpoint in mid-run. */
static pid_t helper_pid;

static uint64_t number_of(const struct settings *settings, enum key_id key, uint64_t otherwise)
{
	const struct setting *setting = settings_last(settings, key);

	return setting ? setting->number : otherwise;
}

static int plan_undo(struct plan *plan, const struct settings *settings, struct error *err)
{
	const struct mount *project = mount_find(&plan->mounts, plan->host->project);
	struct undo_plan *undo = plan->undo;

	undo->enabled =
		number_of(settings, KEY_CHECKPOINT, plan->runs_profile || plan->interactive) &&
		!settings_flag(settings, KEY_NO_CHECKPOINT) &&
		/* Neither a copy nor a read-only project needs any. */
		project && project->kind == MOUNT_WRITABLE;
	undo->interval_s = number_of(settings, KEY_UNDO_INTERVAL, 300);
	undo->limits = (struct undo_limits){ number_of(settings, KEY_UNDO_DAYS, 14),
					     number_of(settings, KEY_UNDO_SIZE, 5ULL << 30),
					     number_of(settings, KEY_UNDO_FILE_SIZE, 100 << 20) };
	return 0;
}

static struct program helper(const struct plan *plan, const char *action, const char *argument)
{
	strings argv = { 0 };

	strings_add(&argv, host_libexec(plan->host, UNDO), action, plan->host->project, argument);
	return (struct program){ argv.items };
}

static int run_helper(const struct plan *plan, const char *action, const char *argument, int in_fd,
		      struct error *err)
{
	struct program program = helper(plan, action, argument);
	struct buffer failure = { 0 };

	program.fds = (int[]){ in_fd, -1, STDERR_FILENO };
	program.fd_count = 3;

	int status = process_capture(&program, sizeof err->text, &failure, err);

	return status > 0 ? error_set(err, "%s", failure.length ? failure.data : "it was cut short")
			  : status;
}

static void add_field(struct buffer *fields, const char *name, const char *value)
{
	buffer_format(fields, "%s=", name);
	buffer_add_field(fields, value);
}

/* Those in the project are given relative to it. */
static void add_path(struct buffer *fields, const struct plan *plan, const char *name,
		     const char *path)
{
	const char *inside = path_below(path, plan->host->project);

	add_field(fields, name, inside ? inside : path);
}

static const char *command_name(const struct plan *plan)
{
	if (!plan->argv.count)
		return "up";
	return plan->runs_profile || plan->interactive ? plan->profile
						       : path_name(*plan->argv.items);
}

/* The fields that the plan decides of a checkpoint's record (checkpoint.h). */
static int describe(const struct plan *plan)
{
	const struct undo_limits *limits = &plan->undo->limits;
	const char *outside = extent_outside(plan->host);
	strings excluded = extent_excluded(plan, outside);
	repository_list repositories = repository_find(plan->host);
	struct buffer fields = { 0 };

	add_field(&fields, "command", command_name(plan));
	add_field(&fields, "days", text_format("%" PRIu64, limits->days));
	add_field(&fields, "size", text_format("%" PRIu64, limits->total_bytes));
	add_field(&fields, "file-size", text_format("%" PRIu64, limits->file_bytes));
	if (outside)
		add_path(&fields, plan, "outside", outside);
	list_each (path, &excluded)
		add_path(&fields, plan, "excluded", *path);
	list_each (path, &plan->placeholders)
		add_path(&fields, plan, "placeholder", *path);
	list_each (repository, &repositories)
		if (plan->guard->enabled)
			add_path(&fields, plan, "guarded", repository->common_dir);
	return file_in_memory(fields.data, fields.length);
}

static int start_run(struct launch *launch, struct error *err)
{
	auto_close int dir_fd = store_directory(&launch->store, UNDO_OPEN, err);
	auto_close int fields_fd = describe(launch->plan);

	run_file = text_format("%s/" UNDO_OPEN "/%" PRIx64 "-XXXXXX", launch->store.path,
			       launch->plan->fingerprint);
	if (dir_fd < 0)
		return -1;
	if ((run_fd = mkostemp(run_file, O_CLOEXEC)) < 0 || flock(run_fd, LOCK_EX) < 0)
		return error_errno(err, "cannot write in %s", launch->store.path);
	return run_helper(launch->plan, "start", path_name(run_file), fields_fd, err);
}

static int enter(struct launch *launch, struct error *err)
{
	if (!launch->plan->undo->enabled || start_run(launch, err) == 0)
		return 0;
	unlink(run_file);
	run_file = NULL;
	if (!ask_possible())
		return error_context(err,
				     "cannot take a checkpoint (--no-checkpoint runs without one)");
	say("cannot take a checkpoint: %s", err->text);
	return ask("Start all the same? Nothing of this run could be undone.")
		       ? 0
		       : error_set(err, "not started");
}

/* The run of an `up` goes on until its sandbox ends. A failure here loses nothing. */
static int leave(struct launch *launch, struct error *err)
{
	bool goes_on = !launch->plan->argv.count && launch->status == 0;

	if (run_file && !goes_on &&
	    run_helper(launch->plan, "end", path_name(run_file), -1, err) < 0)
		say("cannot take a checkpoint at the end, but 'dev-sandbox undo' has the one from the start: %s",
		    err->text);
	return 0;
}

/* It protects nothing, so the sandbox starts without it too. */
static int mounted(struct init *init, struct message *handover, struct error *err)
{
	auto_free char *path = text_format("/run/user/%u/" UNDO_TURN, init->plan->host->uid);
	const struct mount *around = mount_find(&init->plan->mounts, path);

	if (around && around->kind == MOUNT_EMPTY && mkfifo(path, 0600) == 0)
		handover->fds[handover->fd_count++] = file_open(AT_FDCWD, path, O_RDWR);
	return 0;
}

static bool has_open_run(const struct run *run)
{
	strings names = file_names(run->store.dir_fd, UNDO_OPEN);
	bool any = names.count;

	strings_free(&names);
	return any;
}

/* Starts the helper, and looks each PAUSE_MS whether that has ended. Only then does it listen
 * again. */
static void on_turn_or_time(struct watch *watch, short ready)
{
	struct run *run = watch->context;
	char ignored[4096];

	watch->events = 0;
	watch->deadline_ms = loop_now_ms() + PAUSE_MS;
	if (helper_pid > 0 && waitpid(helper_pid, NULL, WNOHANG) == 0)
		return;
	if (helper_pid) {
		helper_pid = 0;
		watch->events = POLLIN;
		watch->deadline_ms += (int64_t)run->plan->undo->interval_s * 1000 - PAUSE_MS;
		return;
	}
	if (ready && read(watch->fd, ignored, sizeof ignored) < 0 && errno != EAGAIN)
		watch->fd = -1;

	struct program program = helper(run->plan, "during", "-");

	helper_pid = has_open_run(run) ? process_start(&program, UNREPORTED) : -1;
}

static int ready(struct run *run, struct message *handover, struct error *err)
{
	loop_add(&run->loop,
		 (struct watch){ handover->fd_count ? handover->fds[0] : -1, POLLIN,
				 loop_now_ms() + (int64_t)run->plan->undo->interval_s * 1000,
				 on_turn_or_time, run });
	return 0;
}

/* Ends the runs that have no launch to do so: that of an `up`, or of a launch that was killed. */
static int finish(struct run *run, struct error *err)
{
	auto_free char *plan = text_format("%" PRIx64 "-", run->plan->fingerprint);
	strings names = file_names(run->store.dir_fd, UNDO_OPEN);

	process_kill(helper_pid);
	list_each (name, &names) {
		auto_free char *path = path_join(UNDO_OPEN, *name);
		auto_close int fd = file_open(run->store.dir_fd, path, O_RDONLY);

		if (text_after(*name, plan) && flock(fd, LOCK_SH | LOCK_NB) == 0 &&
		    run_helper(run->plan, "end", *name, -1, err) < 0)
			say("cannot take a checkpoint at the end: %s", err->text);
	}
	return 0;
}

const struct feature undo_feature = {
	.plan_size = sizeof(struct undo_plan),
	.plan_last = plan_undo,
	.enter = enter,
	.leave = leave,
	.mounted = mounted,
	.ready = ready,
	.finish = finish,
};
