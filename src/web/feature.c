/* What the supervisor does for a sandbox that has the host's network. */
#include <string.h>
#include <time.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "copy/plan.h"
#include "net/plan.h"
#include "run/launch.h"
#include "run/run.h"
#include "web/plan.h"

enum {
	RESOLVER_SIZE_MAX = 1 << 20,
	RESOLVER_INTERVAL_MS = 2000
};

/*
 * A mount of the host's own file would come off when the host replaces it, as it does on each
 * change of network. So the sandbox has a copy, which is rewritten in place.
 */
static int copy_resolver(const struct host *host, struct error *err)
{
	auto_free char *path = path_join(host->state_dir, NET_RESOLVER_COPY);
	auto_free char *copy = file_read_text(AT_FDCWD, path, RESOLVER_SIZE_MAX);
	auto_free char *original = file_read_trusted("/etc/resolv.conf", RESOLVER_SIZE_MAX);
	const char *wanted = original ? original : "";

	if (text_equal(copy, wanted))
		return 0;

	auto_close int fd = file_open(AT_FDCWD, path, O_WRONLY | O_CREAT);

	if (fd < 0 || file_write(fd, wanted, strlen(wanted)) < 0 ||
	    ftruncate(fd, (off_t)strlen(wanted)) < 0)
		return error_errno(err, "cannot write %s", path);
	return 0;
}

static void on_due(struct watch *watch, short ready)
{
	const struct run *run = watch->context;

	/* After a failure, the next round tries again. */
	copy_resolver(run->plan->host, UNREPORTED);
	watch->deadline_ms = loop_now_ms() + RESOLVER_INTERVAL_MS;
}

static int prepare(struct run *run, struct error *err)
{
	if (run->plan->net->mode != NET_HOST)
		return 0;

	auto_free char *note = path_join(run->plan->host->state_dir, WEB_EXPOSED);

	if (mknod(note, S_IFREG | 0600, 0) < 0 && errno != EEXIST)
		return error_errno(err, "cannot create %s", note);
	loop_add(&run->loop,
		 (struct watch){ -1, 0, loop_now_ms() + RESOLVER_INTERVAL_MS, on_due, run });
	return copy_resolver(run->plan->host, err);
}

static time_t entered;

static int enter(struct launch *launch, struct error *err)
{
	entered = time(NULL);
	return 0;
}

/* See held_in.c. The agent's transcripts have reached the host by now. */
static int leave(struct launch *launch, struct error *err)
{
	const struct plan *plan = launch->plan;

	if (!plan->copy->name || !plan->runs_profile || !launch->ran)
		return 0;

	const char *argv[] = { host_libexec(plan->host, "command"),
			       "held-in",
			       plan->host->project,
			       plan->copy->name,
			       text_format("%lld", (long long)entered),
			       NULL };

	return process_run(&(struct program){ argv }, err) < 0 ? -1 : 0;
}

const struct feature web_feature = {
	.plan_late = plan_web,
	.enter = enter,
	.leave = leave,
	.prepare = prepare,
};
