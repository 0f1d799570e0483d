#include "net/wire.h"

#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

int net_wire(const struct net_plan *net, struct message *handover, strings *env, struct error *err)
{
	auto_close int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };

	if (fd < 0 || ioctl(fd, SIOCSIFFLAGS, &loopback) < 0)
		return error_errno(err, "cannot bring up the loopback interface");
	return 0;
}
