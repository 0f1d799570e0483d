/* dev-sandbox attach */
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <termios.h>

#include "base/file.h"
#include "cli/shared/choose.h"
#include "run/background.h"
#include "run/console.h"
#include "run/replay.h"

enum {
	ATTACHED = -1,
	DETACHED = -2
};

/* Ctrl-\, also as it is sent once a program has asked for kitty's or xterm's extended keys. */
static const char *const leave_keys[] = { "\034", "\033[92;5u", "\033[27;5;92~" };

static int connect_to_console(const struct running *running)
{
	strings names = { 0 };

	file_list(running->dir_fd, &names);
	list_each (name, &names) {
		auto_close int fd = text_after(*name, BACKGROUND_CONSOLE)
					    ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)
					    : -1;

		if (fd >= 0 && running_connect(running->dir_fd, *name, fd) == 0)
			return take_fd(&fd);
	}
	return -1;
}

static bool has_console(const struct running *running)
{
	strings names = { 0 };

	file_list(running->dir_fd, &names);
	list_each (name, &names)
		if (text_after(*name, BACKGROUND_CONSOLE))
			return true;
	return false;
}

static void send_size(int fd)
{
	struct winsize size;

	if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col)
		console_send(fd, CONSOLE_SIZE, &size, sizeof size);
}

static int pass_keys(int fd, struct pollfd *input)
{
	char bytes[1024];
	ssize_t length = read(STDIN_FILENO, bytes, sizeof bytes);

	if (length <= 0) {
		input->fd = -1;
		return ATTACHED;
	}
	for (size_t i = 0; i < COUNT(leave_keys); i++) {
		const char *key =
			memmem(bytes, (size_t)length, leave_keys[i], strlen(leave_keys[i]));

		if (key) {
			console_send(fd, CONSOLE_DATA, bytes, (size_t)(key - bytes));
			return DETACHED;
		}
	}
	console_send(fd, CONSOLE_DATA, bytes, (size_t)length);
	return ATTACHED;
}

static int show(int fd)
{
	struct console_packet packet;
	ssize_t length = recv(fd, &packet, sizeof packet, 0);

	/* Packets that we sent in vain cause one ECONNRESET ahead of the console's last ones. */
	if (length < 0 && errno == ECONNRESET)
		return ATTACHED;
	if (length < 2)
		return DETACHED;
	if (packet.type == CONSOLE_EXIT)
		return (unsigned char)packet.bytes[0];
	return file_write(STDOUT_FILENO, packet.bytes, (size_t)length - 1) < 0 ? DETACHED
									       : ATTACHED;
}

/* Returns the command's exit status, or DETACHED. */
static int relay(int fd, int signal_fd)
{
	struct pollfd polled[] = { { fd, POLLIN, 0 },
				   { signal_fd, POLLIN, 0 },
				   { STDIN_FILENO, POLLIN, 0 } };
	struct signalfd_siginfo info;
	int state = ATTACHED;

	send_size(fd);
	while (state == ATTACHED) {
		/* Were we to wait while sending keys, the console could be waiting to send to us.
		 */
		bool room = poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, 0) > 0;

		polled[0].events = room ? POLLIN : POLLIN | POLLOUT;
		polled[2].revents = 0;
		if (poll(polled, room ? 3 : 2, -1) < 0)
			continue;
		if (polled[1].revents && read(signal_fd, &info, sizeof info) > 0 &&
		    info.ssi_signo != SIGWINCH)
			return DETACHED;
		if (polled[1].revents)
			send_size(fd);
		if (polled[2].revents)
			state = pass_keys(fd, &polled[2]);
		if (state == ATTACHED && polled[0].revents & ~POLLOUT)
			state = show(fd);
	}
	return state;
}

static int attach(int fd)
{
	struct termios saved, raw;
	sigset_t signals;
	bool terminal = tcgetattr(STDIN_FILENO, &saved) == 0;

	sigemptyset(&signals);
	sigaddset(&signals, SIGWINCH);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	if (terminal) {
		raw = saved;
		cfmakeraw(&raw);
		tcsetattr(STDIN_FILENO, TCSANOW, &raw);
	}

	int status = relay(fd, signalfd(-1, &signals, SFD_CLOEXEC));
	const char *reset = replay_reset("\033");

	if (isatty(STDOUT_FILENO))
		file_write(STDOUT_FILENO, reset, strlen(reset));
	if (terminal)
		tcsetattr(STDIN_FILENO, TCSANOW, &saved);
	return status;
}

int command_run(struct invocation *invocation, struct error *err)
{
	running_list all, candidates = { 0 };

	if (invocation_flags(invocation, "", err) < 0 ||
	    choose_running(invocation, false, &all, err) < 0)
		return -1;
	if (invocation->request.arguments.count)
		return invocation_misuse(invocation, err);
	list_each (running, &all)
		if (has_console(running))
			list_add(&candidates, *running);

	const struct running *running = choose_one(&candidates, err);

	if (!running && candidates.count)
		return -1;

	auto_close int fd = running ? connect_to_console(running) : -1;

	if (fd < 0 && console_print_last(&invocation->host, STDOUT_FILENO))
		return error_set(err, "the detached command has ended; above is its last output");
	if (fd < 0)
		return error_set(
			err, "nothing is detached in this project; start a command with --detach");

	auto_close int messages_fd = file_open(running->dir_fd, BACKGROUND_MESSAGES, O_RDONLY);
	int status = attach(fd);

	if (status == DETACHED) {
		file_write(STDERR_FILENO, "\n", 1);
		say("detached; 'dev-sandbox attach' comes back");
		return 0;
	}
	file_print(messages_fd, STDERR_FILENO);
	return status;
}
