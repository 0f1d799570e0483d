#include "sandbox/bare.h"

#include <poll.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/loop.h"
#include "base/process.h"
#include "sandbox/init.h"
#include "sandbox/protocol.h"

static int await_exit(int channel_fd, int session_fd, int timeout_s, struct error *err)
{
	int64_t deadline_ms = loop_now_ms() + (int64_t)timeout_s * 1000;
	struct message message;

	if (message_receive(channel_fd, &message) > 0 && message.type == INIT_FAILED)
		return error_set(err, "%s", message.text);
	message_close_fds(&message);
	while (file_is_ready(session_fd, POLLIN, MAX(deadline_ms - loop_now_ms(), 0))) {
		if (message_receive(session_fd, &message) <= 0)
			return error_set(err, "its sandbox was killed");
		if (message.type == SESSION_FAILED)
			return error_set(err, "%s", message.text);
		if (message.type == SESSION_EXITED)
			return process_status(message.value);
	}
	return error_set(err, "it did not finish in %d seconds", timeout_s);
}

int bare_run(const struct plan *plan, const struct command *command, int timeout_s,
	     struct error *err)
{
	auto_close int channel_fd = -1;
	int ends[2];

	if (message_pair(ends) < 0)
		return error_errno(err, "cannot make a socket");

	auto_close int session_fd = ends[0];
	pid_t pid = init_start(&(struct init){ plan, .bare = true }, -1, &channel_fd, err);

	/* If init has failed already, it has said why. */
	message_send(channel_fd,
		     &(struct message){ INIT_SESSION, .fds = { ends[1] }, .fd_count = 1 });
	close(ends[1]);
	command_send(session_fd, command);

	int status = pid < 0 ? -1 : await_exit(channel_fd, session_fd, timeout_s, err);

	process_kill(pid);
	return status;
}
