#include "run/background.h"

#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "run/console.h"
#include "store/detached.h"

enum {
	/* A command that fails this soon, as one that is not found does, is waited for. */
	GRACE_MS = 50
};

int background_ready(struct background *background, int dir_fd, struct error *err)
{
	if (!background || background->waiter_fd < 0)
		return 0;

	auto_close int waiter_fd = take_fd(&background->waiter_fd);
	auto_close int messages_fd =
		file_open(dir_fd, BACKGROUND_MESSAGES, O_RDWR | O_CREAT | O_APPEND);

	if (messages_fd < 0 || dup2(messages_fd, STDERR_FILENO) < 0)
		return error_errno(err, "cannot go into the background");
	if (message_notify(waiter_fd, 0, 0) < 0)
		return error_set(err, "the launch was interrupted");
	/* A helper that was forked meanwhile may have the descriptor too. */
	flock(background->turn_fd, LOCK_UN);
	return 0;
}

static _Noreturn void leave_terminal(struct plan *plan, bool console, int waiter_fd,
				     int messages_fd, background_work *work)
{
	struct background background = { waiter_fd, -1 };
	int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	struct error err;
	int status = 0;

	dup2(null_fd, STDIN_FILENO);
	dup2(null_fd, STDOUT_FILENO);
	dup2(messages_fd, STDERR_FILENO);
	file_close_others(&waiter_fd, 1);
	if (setsid() < 0 || chdir("/") < 0)
		status = error_errno(&err, "cannot go into the background");
	if (status == 0 && console)
		status = console_fork(plan->host, plan->profile, &err);
	if (status == 0)
		status = work(plan, &background, &err);
	if (status < 0)
		say("%s", err.text);
	/* The sandbox's record is gone, and the console's last output stays. */
	if (console && background.waiter_fd < 0)
		file_print(STDERR_FILENO, STDOUT_FILENO);
	_exit(status < 0 ? STATUS_FAILED : status);
}

int background_run(struct plan *plan, enum background_kind kind, background_work *work,
		   struct error *err)
{
	bool console = kind == BACKGROUND_WITH_CONSOLE;
	auto_close int messages_fd = memfd_create("messages", MFD_CLOEXEC);
	int ends[2];
	pid_t pid = messages_fd < 0 || message_pair(ends) < 0 ? -1 : fork();

	if (pid < 0)
		return error_errno(err, "cannot go into the background");
	if (pid == 0)
		leave_terminal(plan, console, ends[1], messages_fd, work);

	/* Our own copy of ends[1] stays open, so ends[0] is readable only if the work is ready. */
	struct pollfd polled[] = { { process_open(pid), POLLIN, 0 }, { ends[0], POLLIN, 0 } };

	TEMP_FAILURE_RETRY(poll(polled, 2, -1));

	bool ended = poll(polled, 1, console ? GRACE_MS : 0) > 0;
	int status = ended ? process_wait(pid) : 0;
	detached_list failed = status ? detached_find(plan->host, NULL, pid) : (detached_list){ 0 };

	if (failed.count)
		detached_print(&failed.items[failed.count - 1], STDERR_FILENO);
	file_print(messages_fd, STDERR_FILENO);
	if (!status && console && isatty(STDERR_FILENO))
		say("it runs in the background; 'dev-sandbox attach' shows it, and Ctrl-\\ leaves it again");
	return status;
}
