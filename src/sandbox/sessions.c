#include "sandbox/sessions.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/file.h"
#include "sandbox/leader.h"
#include "sandbox/protocol.h"

struct sessions {
	const struct init *sandbox;
	/* After SESSION_STOP, the sandbox lasts as long as anything in it. */
	bool stopping;
};

/* The sandbox's variables, with those of `changes` laid over them. */
static strings merge_environment(const strings *base, const strings *changes)
{
	strings merged = *changes;

	list_each (variable, base) {
		size_t length = strcspn(*variable, "=") + 1;
		bool changed = false;

		for (size_t i = 0; i < changes->count; i++)
			changed |= strncmp(merged.items[i], *variable, length) == 0;
		if (!changed)
			list_add(&merged, *variable);
	}
	return merged;
}

/* A child of init, and so confined exactly as init is. */
static _Noreturn void lead(const struct init *sandbox, int channel_fd, struct message *join)
{
	struct loop loop = { 0 };
	struct command command;
	struct leader leader;

	if (command_receive(join, &command) < 0)
		_exit(STATUS_FAILED);

	const int *streams = command.streams.fds;

	file_close_others((int[]){ channel_fd, streams[0], streams[1], streams[2] }, 4);
	command.env = merge_environment(&sandbox->command.env, &command.env);
	if (leader_start(&leader, channel_fd, &command, &loop) < 0)
		_exit(STATUS_FAILED);
	while (leader.command_pid && !leader.abandoned)
		loop_step(&loop);
	if (leader.command_pid)
		kill(-leader.command_pid, SIGKILL);
	_exit(0);
}

static void stop(struct sessions *sessions, int number)
{
	sessions->stopping = true;
	kill(-1, number);
	kill(-1, SIGCONT);
	/* Init is a leader too, and is not among those. */
	kill(getpid(), SIGTERM);
}

/* Only the user's own processes outside can reach the socket, so they are waited for. */
static void on_connection(struct watch *watch, short ready)
{
	struct sessions *sessions = watch->context;
	auto_close int fd = accept4(watch->fd, NULL, NULL, SOCK_CLOEXEC);
	struct message message;
	struct error err;

	if (fd < 0 || message_receive(fd, &message) <= 0)
		return;
	if (message.type == SESSION_STOP) {
		stop(sessions, message.value);
		/* Its end tells the client that the sandbox has ended. */
		take_fd(&fd);
	} else if (sessions->stopping) {
		error_set(&err, "the sandbox is being stopped; try again when it has ended");
		message_fail(fd, SESSION_FAILED, &err);
	} else if (message.type == SESSION_JOIN) {
		pid_t pid = fork();

		if (pid == 0)
			lead(sessions->sandbox, fd, &message);
		if (pid < 0) {
			error_errno(&err, "cannot start a process in the sandbox");
			message_fail(fd, SESSION_FAILED, &err);
		}
	}
	message_close_fds(&message);
}

int sessions_serve(const struct init *sandbox)
{
	struct sessions sessions = { .sandbox = sandbox };
	struct loop loop = { 0 };
	struct leader leader;

	if (leader_start(&leader, sandbox->channel_fd, &sandbox->command, &loop) < 0)
		return -1;
	loop_add(&loop, (struct watch){ sandbox->listener_fd, POLLIN, .handle = on_connection,
					.context = &sessions });
	while (!leader.abandoned && leader.dismissals < 2) {
		siginfo_t child;

		if (leader.dismissals && !sessions.stopping)
			stop(&sessions, SIGTERM);
		if (sessions.stopping ? waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) < 0
				      : !leader.command_pid && !sandbox->lasting)
			break;
		loop_step(&loop);
	}
	return 0;
}
