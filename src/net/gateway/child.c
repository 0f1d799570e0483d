#include "net/gateway/child.h"

#include "base/file.h"
#include "base/message.h"

int child_start(const struct gateway *gateway, const struct child *child, int kept_fd,
		struct error *err)
{
	int ends[2];

	if (message_pair(ends) < 0)
		return error_errno(err, "cannot make a socket pair");

	auto_close int ours = ends[0];
	auto_close int theirs = ends[1];
	pid_t pid = fork();

	if (pid < 0)
		return error_errno(err, "cannot start a process for the gateway");
	if (pid > 0)
		return take_fd(&ours);
	file_close_others((int[]){ theirs, kept_fd, gateway->channel_fd }, 3);
	if (child->prepare(kept_fd, err) < 0) {
		gateway_notice(gateway, "%s", err->text);
		_exit(STATUS_FAILED);
	}
	close(kept_fd);
	close(gateway->channel_fd);
	child->serve(theirs);
	_exit(0);
}
