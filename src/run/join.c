#include "run/join.h"

#include <sys/socket.h>

#include "run/session.h"

int join_connect(const struct running *running, struct error *err)
{
	auto_close int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

	if (fd < 0 || running_connect(running->dir_fd, RUNNING_INIT_SOCKET, fd) < 0)
		return error_errno(err, "cannot reach the sandbox of %s, which may just have ended",
				   running->project);
	return take_fd(&fd);
}

int join_sandbox(const struct running *running, struct command *command,
		 struct background *background, struct error *err)
{
	static struct session session;
	static struct loop loop;

	running_await_setup(running);

	auto_close int fd = join_connect(running, err);

	command->streams.announce = background;
	if (fd < 0 || session_open(&session, &command->streams, err) < 0 ||
	    session_start(&session, fd, &loop, err) < 0)
		return -1;
	if (command_send(fd, command) < 0)
		return error_errno(err, "cannot send the command to the sandbox");
	if (streams_start(&session.streams, err) < 0)
		return -1;
	while (!session.ended && !session.closed && !session.failed) {
		loop_step(&loop);
		if (session.running && background_ready(background, running->dir_fd, err) < 0)
			return -1;
	}

	int status = session_finish(&session, err);

	session_pass_interrupt(&session);
	return status;
}
