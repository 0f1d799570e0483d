/*
 * Usage: on-terminal FILE COMMAND...
 * Runs the command on a new terminal. Once that has shown something, pastes FILE into it. What the
 * terminal shows is printed.
 */
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static char pasted[1 << 20], shown[1 << 16];
	ssize_t size =
		argc < 3 ? -1 : read(open(argv[1], O_RDONLY | O_CLOEXEC), pasted, sizeof pasted);
	struct pollfd master = { -1, POLLIN, 0 };
	pid_t pid = size < 0 ? -1 : forkpty(&master.fd, NULL, NULL, &(struct winsize){ 24, 80 });
	int status;

	if (pid == 0)
		execvp(argv[2], argv + 2);
	if (pid <= 0 || fcntl(master.fd, F_SETFL, O_NONBLOCK) < 0)
		return 125;
	for (ssize_t sent = 0, length; poll(&master, 1, -1) > 0;) {
		length = master.revents & POLLOUT
				 ? write(master.fd, pasted + sent, (size_t)(size - sent))
				 : 0;
		sent += length > 0 ? length : 0;
		master.events = sent < size ? POLLIN | POLLOUT : POLLIN;
		if (!(master.revents & ~POLLOUT))
			continue;
		length = read(master.fd, shown, sizeof shown);
		if (length <= 0 || write(STDOUT_FILENO, shown, (size_t)length) != length)
			break;
	}
	return waitpid(pid, &status, 0) < 0 || status != 0;
}
