#include "net/child.h"

#include "base/file.h"
#include "net/notice.h"

int child_start(const struct child *child, int kept_fd, struct error *err)
{
	int ends[2];

	if (message_pair(ends) < 0)
		return error_errno(err, "cannot make a socket pair");

	auto_close int ours = ends[0];
	auto_close int theirs = ends[1];
	pid_t pid = fork();

	if (pid < 0)
		return error_errno(err, "cannot start a helper process");
	if (pid > 0)
		return take_fd(&ours);
	file_close_others((int[]){ theirs, kept_fd, notice_channel() }, 3);
	if (child->prepare(kept_fd, err) < 0) {
		notice("%s", err->text);
		_exit(STATUS_FAILED);
	}
	close(kept_fd);
	close(notice_channel());
	child->serve(theirs);
	_exit(0);
}
