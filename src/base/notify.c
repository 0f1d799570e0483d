#include "base/notify.h"

#include <signal.h>
#include <sys/signalfd.h>

#include "base/file.h"
#include "base/process.h"

int notify_open(struct notify *notify)
{
	*notify = (struct notify){ process_catch((int[]){ SIGIO, 0 }, NULL) };
	return notify->fd < 0 ? -1 : 0;
}

int notify_watch(struct notify *notify, int dir_fd, const char *path, int changes)
{
	auto_close int fd = file_open(dir_fd, path, O_RDONLY | O_DIRECTORY);

	if (fd < 0 || fcntl(fd, F_NOTIFY, changes) < 0)
		return -1;
	list_add(&notify->directories, take_fd(&fd));
	return 0;
}

void notify_reset(struct notify *notify)
{
	struct signalfd_siginfo change;

	while (notify->directories.count)
		close(notify->directories.items[--notify->directories.count]);
	while (read(notify->fd, &change, sizeof change) > 0)
		continue;
}
