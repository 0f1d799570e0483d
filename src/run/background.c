#include "run/background.h"

#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "run/console.h"
#include "store/running.h"

enum {
	/* A command that ends this soon, as one that is not found does, is waited for. */
	GRACE_MS = 50
};

int background_ready(struct background *background, int dir_fd, struct error *err)
{
	if (!background || background->waiter_fd < 0)
		return 0;

	auto_close int waiter_fd = take_fd(&background->waiter_fd);
	auto_close int listener_fd = take_fd(&background->listener_fd);
	auto_close int messages_fd =
		file_open(dir_fd, BACKGROUND_MESSAGES, O_WRONLY | O_CREAT | O_APPEND);
	auto_free char *name = text_format(BACKGROUND_CONSOLE "%d", getpid());

	unlinkat(dir_fd, name, 0);
	if (messages_fd < 0 ||
	    (listener_fd >= 0 && running_listen(dir_fd, name, listener_fd) < 0) ||
	    dup2(messages_fd, STDERR_FILENO) < 0)
		return error_errno(err, "cannot go into the background");
	if (listener_fd >= 0)
		kill(getppid(), SIGUSR1);
	if (message_notify(waiter_fd, 0, 0) < 0)
		return error_set(err, "the launch was interrupted");
	return 0;
}

static _Noreturn void leave_terminal(struct plan *plan, struct background *background,
				     int messages_fd, background_work *work)
{
	int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	struct error err;
	int status = 0;

	dup2(null_fd, STDIN_FILENO);
	dup2(null_fd, STDOUT_FILENO);
	dup2(messages_fd, STDERR_FILENO);
	file_close_others((int[]){ background->waiter_fd, background->listener_fd }, 2);
	if (setsid() < 0 || chdir("/") < 0)
		status = error_errno(&err, "cannot go into the background");
	if (status == 0 && background->listener_fd >= 0)
		status = console_fork(plan->host, background->listener_fd, &err);
	if (status == 0)
		status = work(plan, background, &err);
	if (status < 0)
		say("%s", err.text);
	_exit(status < 0 ? STATUS_FAILED : status);
}

int background_run(struct plan *plan, enum background_kind kind, background_work *work,
		   struct error *err)
{
	bool console = kind == BACKGROUND_WITH_CONSOLE;
	auto_close int messages_fd = memfd_create("messages", MFD_CLOEXEC);
	auto_close int listener_fd =
		console ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0) : -1;
	int ends[2];
	pid_t pid = messages_fd < 0 || (console && listener_fd < 0) || message_pair(ends) < 0
			    ? -1
			    : fork();

	if (pid < 0)
		return error_errno(err, "cannot go into the background");
	if (pid == 0)
		leave_terminal(plan, &(struct background){ ends[1], listener_fd }, messages_fd,
			       work);

	/* Our own copy of ends[1] stays open, so ends[0] is readable only if the work is ready. */
	struct pollfd polled[] = { { (int)syscall(SYS_pidfd_open, pid, 0), POLLIN, 0 },
				   { ends[0], POLLIN, 0 } };

	TEMP_FAILURE_RETRY(poll(polled, 2, -1));

	bool ended = poll(polled, 1, console ? GRACE_MS : 0) > 0;

	if (ended && console)
		console_print_last(plan->host, STDERR_FILENO);
	file_print(messages_fd, STDERR_FILENO);
	if (!ended && console && isatty(STDERR_FILENO))
		say("it runs in the background; 'dev-sandbox attach' shows it, and Ctrl-\\ leaves it again");
	return ended ? process_wait(pid) : 0;
}
