#include "run/stop.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "base/file.h"
#include "base/loop.h"
#include "base/process.h"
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
	int messages_fd;
	/* Readable once the sandbox has ended; -1 if it had already. */
	int socket_fd;
	/* -1 if they cannot be told for certain, as from another pid namespace. */
	int init_pidfd;
	int supervisor_pidfd;
};

static bool ends_by(const struct stopping *stopping, int64_t deadline_ms)
{
	return stopping->socket_fd < 0 ||
	       file_is_ready(stopping->socket_fd, POLLIN, MAX(deadline_ms - loop_now_ms(), 0));
}

/* The pids are trusted only while the socket is open and whoever made it is init's parent. */
static void find_processes(struct stopping *stopping)
{
	pid_t init = stopping->running->init_pid;
	struct ucred supervisor = { 0 };

	getsockopt(stopping->socket_fd, SOL_SOCKET, SO_PEERCRED, &supervisor,
		   &(socklen_t){ sizeof supervisor });

	auto_close int init_pidfd = process_open(init);
	auto_close int supervisor_pidfd = process_open(supervisor.pid);

	if (supervisor.pid > 0 && usage_parent(init) == supervisor.pid && !ends_by(stopping, 0)) {
		stopping->init_pidfd = take_fd(&init_pidfd);
		stopping->supervisor_pidfd = take_fd(&supervisor_pidfd);
	}
}

static struct stopping begin(const struct running *running, int socket_fd)
{
	struct stopping stopping = { running,
				     file_open(running->dir_fd, BACKGROUND_MESSAGES, O_RDONLY),
				     socket_fd, -1, -1 };

	find_processes(&stopping);
	message_notify(stopping.socket_fd, SESSION_STOP, SIGTERM);
	return stopping;
}

/* Init may not be listening: what runs inside can take its descriptors away with prlimit. */
static void kill_all(const struct stopping *stopping)
{
	if (process_signal(stopping->init_pidfd, SIGKILL) == 0)
		return;

	auto_close int fd = join_connect(stopping->running, UNREPORTED);

	message_notify(fd, SESSION_STOP, SIGKILL);
}

static int await_end(const struct stopping *stopping, int64_t gentle_until_ms, struct error *err)
{
	const struct running *running = stopping->running;
	/* One in the foreground may be asking a question at its own terminal. */
	bool background = !text_equal(running->kind, RUNNING_FOREGROUND);

	if (!ends_by(stopping, gentle_until_ms))
		kill_all(stopping);
	if (!ends_by(stopping, loop_now_ms() + FINISH_MS))
		return error_set(
			err,
			"a process in the sandbox of %s cannot be killed; is a disk or a share stuck?",
			running->project);

	int64_t deadline_ms = loop_now_ms() + (background ? FINISH_MS : PATIENCE_MS / 2);

	while (running_is_alive(running->dir_fd) && loop_now_ms() < deadline_ms) {
		/* After Ctrl-Z it would not finish until `fg`. */
		process_signal(stopping->supervisor_pidfd, SIGCONT);
		poll(NULL, 0, RETRY_MS);
	}
	file_print(stopping->messages_fd, STDERR_FILENO);
	return 0;
}

int stop_sandboxes(const running_list *sandboxes, struct error *err)
{
	LIST(struct stopping) list = { 0 };
	int result = 0;

	file_raise_limit();
	list_each (running, sandboxes) {
		struct error cause;
		int fd = join_connect(running, &cause);

		if (fd >= 0 || errno == ENOENT || errno == ECONNREFUSED)
			list_add(&list, begin(running, fd));
		else
			result = error_set(err, "cannot stop a sandbox of %s: %s", running->project,
					   strerror(errno));
	}

	int64_t gentle_until_ms = loop_now_ms() + PATIENCE_MS;

	list_each (stopping, &list)
		result |= await_end(stopping, gentle_until_ms, err);
	free(list.items);
	return result;
}
