#include "net/gateway/inside.h"

#include <linux/nsfs.h>
#include <linux/sockios.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "base/memory.h"
#include "base/message.h"
#include "net/child.h"
#include "net/confine.h"
#include "net/socket.h"

static int child_fd = -1;

/* Whoever made a user namespace may enter it, and from there the namespaces that it owns. */
static int enter(int member_fd, struct error *err)
{
	auto_close int network_fd = ioctl(member_fd, SIOCGSKNS);
	auto_close int user_fd = network_fd < 0 ? -1 : ioctl(network_fd, NS_GET_USERNS);

	if (user_fd < 0 || setns(user_fd, CLONE_NEWUSER) < 0 || setns(network_fd, CLONE_NEWNET) < 0)
		return error_errno(err,
				   "cannot enter the sandbox's network, so no port is published");
	return confine_inside(err);
}

static void serve(int fd)
{
	struct message message;

	while (message_receive(fd, &message) > 0) {
		message_close_fds(&message);
		message.fds[0] = socket_open(message.value, SOCK_STREAM, 0);
		message.fd_count = message.fds[0] >= 0;
		message.value = errno;
		message_send(fd, &message);
		message_close_fds(&message);
	}
}

int inside_open(int member_fd, struct error *err)
{
	child_fd = child_start(&(struct child){ enter, serve }, member_fd, err);
	return child_fd < 0 ? -1 : 0;
}

void inside_close(void)
{
	close(take_fd(&child_fd));
}

int inside_socket(int family)
{
	struct message answer = { .value = EPIPE };

	if (message_notify(child_fd, 0, family) < 0 || message_receive(child_fd, &answer) < 0)
		return -1;
	errno = answer.value;
	return answer.fd_count ? answer.fds[0] : -1;
}
