#include "sandbox/command.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/process.h"
#include "sandbox/protocol.h"

enum {
	PACKED_SIZE_MAX = 16 << 20
};

bool command_has_terminal(const struct command *command)
{
	const int *fds = command->streams.fds;

	return fds[0] == STREAM_TERMINAL || fds[1] == STREAM_TERMINAL || fds[2] == STREAM_TERMINAL;
}

static _Noreturn void become(const strings *argv)
{
	const char *name = argv->items[0];

	execvp(name, (char *const *)argv->items);

	int cause = errno;

	if (cause == ENOENT && !strchr(name, '/'))
		say("%s: command not found in the sandbox; if the host has it, see 'dev-sandbox explain $(command -v %s)'",
		    name, name);
	else
		say("%s: %s", name, strerror(cause));
	_exit(cause == ENOENT ? 127 : 126);
}

/* Its output is shown only if it fails, so that the streams carry only the command's. */
static void run_step(const struct step *step)
{
	auto_close int output_fd = memfd_create("output", MFD_CLOEXEC);
	pid_t pid = output_fd < 0 ? -1 : fork();

	if (pid == 0) {
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		dup2(output_fd, STDOUT_FILENO);
		dup2(output_fd, STDERR_FILENO);
		become(&step->argv);
	}
	if (pid > 0 && process_wait(pid) == 0)
		return;
	file_print(output_fd, STDERR_FILENO);
	if (!step->failure)
		return;
	say("%s", step->failure);
	_exit(STATUS_FAILED);
}

void command_exec(const struct command *command, int channel_fd)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	environ = (char **)command->env.items;
	if (chdir(command->directory) < 0) {
		say("cannot start in %s: %s", command->directory, strerror(errno));
		_exit(STATUS_FAILED);
	}
	for (size_t i = 0; i < command->step_count; i++)
		run_step(&command->steps[i]);
	if (command->streams.announce)
		message_notify(channel_fd, SESSION_RUNNING, 0);
	if (!command->argv.count)
		_exit(0);
	become(&command->argv);
}

/*
 * The message's value is the number of arguments. Its first descriptor is a file with the streams
 * and then the directory, the arguments and the variables as C strings. The pipes follow.
 */
int command_send(int channel_fd, const struct command *command)
{
	struct message message = { SESSION_JOIN, (int32_t)command->argv.count, .fd_count = 1 };
	struct buffer packed = { 0 };

	buffer_add(&packed, &command->streams, sizeof command->streams);
	buffer_add_field(&packed, command->directory);
	list_each (word, &command->argv)
		buffer_add_field(&packed, *word);
	list_each (variable, &command->env)
		buffer_add_field(&packed, *variable);
	for (int i = 0; i < 3; i++)
		if (command->streams.fds[i] >= 0)
			message.fds[message.fd_count++] = command->streams.fds[i];

	auto_free char *data = packed.data;
	auto_close int fd = message.fds[0] = file_in_memory(data, packed.length);

	return fd < 0 ? -1 : message_send(channel_fd, &message);
}

int command_receive(const struct message *message, struct command *command)
{
	struct buffer packed = { 0 };
	size_t used = 1;

	*command = (struct command){ 0 };
	if (!message->fd_count || file_read(message->fds[0], PACKED_SIZE_MAX, &packed) < 0 ||
	    packed.length <= sizeof command->streams)
		return -1;
	close(message->fds[0]);
	memcpy(&command->streams, packed.data, sizeof command->streams);
	for (int i = 0; i < 3; i++)
		if (command->streams.fds[i] >= 0)
			command->streams.fds[i] =
				used < message->fd_count ? message->fds[used++] : STREAM_NULL;
	command->directory = packed.data + sizeof command->streams;
	for (const char *at = command->directory;
	     (at += strlen(at) + 1) < packed.data + packed.length;)
		list_add(command->argv.count < (size_t)message->value ? &command->argv
								      : &command->env,
			 at);
	return 0;
}
