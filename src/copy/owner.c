#include "copy/owner.h"

#include <sched.h>
#include <string.h>

#include "base/file.h"

static int write_setting(const char *path, const char *text)
{
	auto_close int fd = open(path, O_WRONLY | O_CLOEXEC);

	return fd < 0 ? -1 : file_write(fd, text, strlen(text));
}

int owner_become(const struct host *host)
{
	auto_free char *user = text_format("%u %u 1", host->uid, host->uid);
	auto_free char *group = text_format("%u %u 1", host->gid, host->gid);

	if (unshare(CLONE_NEWUSER) < 0 || write_setting("/proc/self/uid_map", user) < 0 ||
	    write_setting("/proc/self/setgroups", "deny") < 0)
		return -1;
	return write_setting("/proc/self/gid_map", group);
}
