/* The guard's helper program (helper.h). */
#include <signal.h>

#include "base/file.h"
#include "guard/check.h"
#include "guard/decide.h"
#include "guard/helper.h"
#include "guard/own.h"

enum {
	GUARD_FD = 3
};

static int report(const struct host *host, const char *task, struct error *err)
{
	held_list changes;

	if (held_find(host, HELD, &changes, err) < 0)
		return -1;
	if (text_equal(task, HELPER_ASK))
		return decide_ask(host, &changes, err);
	decide_tell(&changes);
	return 0;
}

static int work(const struct site *site, const char *task, bool *held, struct error *err)
{
	bool take = text_equal(task, HELPER_TAKE), watch = text_equal(task, HELPER_WATCH);
	struct snapshot baseline;
	int loaded = site_lock(site, err) < 0
			     ? -1
			     : snapshot_load(site->guard_fd, BASELINE, &baseline, err);

	if (loaded <= 0)
		return loaded;
	/* The host's config as it is after this is what the baseline should have. */
	if (take)
		return own_bring_into_step(site, &baseline, true, err) < 0
			       ? -1
			       : check_take(site, &baseline, err);
	if (!text_equal(task, HELPER_SYNC) &&
	    check_project(site, &baseline, watch ? CHECK_BYPASSES : CHECK_ALL, held, err) < 0)
		return -1;
	return own_bring_into_step(site, &baseline, false, err);
}

static int run(const char *task, const char *project, bool *held, struct error *err)
{
	static struct host host;

	if (host_probe(&host, err) < 0)
		return -1;
	host.project = project;
	if (text_equal(task, HELPER_TELL) || text_equal(task, HELPER_ASK))
		return report(&host, task, err);

	struct site site = { &host, file_open(AT_FDCWD, project, O_PATH | O_DIRECTORY), GUARD_FD };

	if (site.project_fd < 0 || fcntl(GUARD_FD, F_SETFD, FD_CLOEXEC) < 0)
		return error_errno(err, "cannot open %s", project);
	return work(&site, task, held, err);
}

int main(int argc, char **argv)
{
	struct error err;
	bool held = false;

	/* Whoever was reading its messages may have gone. */
	signal(SIGPIPE, SIG_IGN);

	int result = argc == 3 ? run(argv[1], argv[2], &held, &err)
			       : error_set(&err, "this program is started by dev-sandbox");

	if (result < 0)
		say("%s", err.text);
	return (held ? HELPER_HELD : 0) | (result < 0 ? HELPER_FAILED : 0);
}
