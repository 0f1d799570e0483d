#include "guard/helper.h"

#include "base/process.h"

pid_t helper_start(const struct site *site, const char *task, struct error *err)
{
	auto_free char *helper = host_libexec(site->host, "guard");
	bool asks = text_equal(task, HELPER_ASK);
	/* A message in mid-run would land in the command's screen; the last check repeats it. */
	int fds[] = { asks ? STDIN_FILENO : -1, -1,
		      text_equal(task, HELPER_WATCH) ? -1 : STDERR_FILENO, site->guard_fd };
	struct program program = {
		.argv = (const char *[]){ helper, task, site->host->project, NULL },
		.fds = fds,
		.fd_count = COUNT(fds),
		/* Ctrl-C must not stop it halfway. */
		.background = !asks,
	};

	return process_start(&program, err);
}

int helper_wait(pid_t pid)
{
	int status = process_wait(pid);

	return status > (HELPER_HELD | HELPER_FAILED) ? HELPER_FAILED : status;
}
