/* dev-sandbox stop */
#include <poll.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/loop.h"
#include "cli/shared/choose.h"
#include "run/join.h"
#include "sandbox/protocol.h"
#include "store/usage.h"

enum {
	/* From SIGTERM to SIGKILL. */
	PATIENCE_MS = 10000,
	/* For the supervisor's own work afterwards. */
	FINISH_MS = 60000,
	RETRY_MS = 2
};

struct stopping {
	const struct running *running;
	/* Readable once the sandbox has ended; -1 if it had already. */
	int init_fd;
	int messages_fd;
};

static int signal_all(const struct running *running, int number)
{
	struct error ignored;
	int fd = join_connect(running, &ignored);

	if (fd >= 0)
		message_notify(fd, SESSION_STOP, number);
	return fd;
}

static bool ends_by(const struct stopping *stopping, int64_t deadline_ms)
{
	struct pollfd polled = { stopping->init_fd, POLLIN, 0 };

	return polled.fd < 0 || poll(&polled, 1, (int)MAX(deadline_ms - loop_now_ms(), 0)) > 0;
}

/*
 * Init may not be listening: what runs inside can take its descriptors away with prlimit. Its pid
 * is trusted only while its socket is open and the supervisor who made that is its parent.
 */
static void kill_init(const struct stopping *stopping)
{
	pid_t pid = stopping->running->init_pid;
	auto_close int pid_fd = (int)syscall(SYS_pidfd_open, pid, 0);
	struct ucred supervisor;
	socklen_t size = sizeof supervisor;

	if (getsockopt(stopping->init_fd, SOL_SOCKET, SO_PEERCRED, &supervisor, &size) == 0 &&
	    supervisor.pid > 0 && usage_parent(pid) == supervisor.pid && !ends_by(stopping, 0))
		syscall(SYS_pidfd_send_signal, pid_fd, SIGKILL, NULL, 0);
	else
		close(signal_all(stopping->running, SIGKILL));
}

static int await_end(const struct stopping *stopping, int64_t gentle_until_ms, struct error *err)
{
	const struct running *running = stopping->running;
	/* One in the foreground may be asking a question at its own terminal. */
	bool background = !text_equal(running->kind, RUNNING_FOREGROUND);

	if (!ends_by(stopping, gentle_until_ms))
		kill_init(stopping);

	int64_t deadline_ms = loop_now_ms() + (background ? FINISH_MS : PATIENCE_MS / 2);

	if (!ends_by(stopping, loop_now_ms() + FINISH_MS))
		return error_set(
			err,
			"a process in the sandbox of %s cannot be killed; is a disk or a share stuck?",
			running->project);
	while (running_is_alive(running->dir_fd) && loop_now_ms() < deadline_ms)
		poll(NULL, 0, RETRY_MS);
	file_print(stopping->messages_fd, STDERR_FILENO);
	return 0;
}

int command_run(struct invocation *invocation, struct error *err)
{
	int all = invocation_flags(invocation, "--all", err), result = 0;
	LIST(struct stopping) list = { 0 };
	running_list chosen;

	if (all < 0)
		return -1;
	if (invocation->request.arguments.count || invocation->request.command.count)
		return invocation_misuse(invocation, err);
	if (choose_running(invocation, all, &chosen, err) < 0)
		return -1;
	if (!chosen.count)
		say("nothing is running%s", all ? "" : " in this project");
	list_each (running, &chosen) {
		int messages_fd = file_open(running->dir_fd, BACKGROUND_MESSAGES, O_RDONLY);

		list_add(&list,
			 (struct stopping){ running, signal_all(running, SIGTERM), messages_fd });
	}

	int64_t gentle_until_ms = loop_now_ms() + PATIENCE_MS;

	list_each (stopping, &list)
		result |= await_end(stopping, gentle_until_ms, err);
	return result;
}
