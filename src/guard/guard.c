#include "guard/guard.h"

#include <stdio.h>
#include <string.h>
#include <sys/file.h>

#include "base/file.h"
#include "guard/protocol.h"
#include "store/store.h"

#define VERSION_LINE "dev-sandbox guard 2\n"

int guard_open(const struct host *host, struct guard *guard, struct error *err)
{
	*guard = (struct guard){ host, store_path(host, "guard"), .outside_fd = -1,
				 .supervisor_fd = -1 };

	auto_close int fd = file_make_directory(AT_FDCWD, guard->state, 0700);
	auto_free char *version = fd < 0 ? NULL : file_read_text(fd, "version", 100);

	if (version && !text_equal(version, VERSION_LINE))
		return error_set(err, "%s is from a newer dev-sandbox; upgrade", guard->state);
	if (fd < 0 || (guard->lock_fd = file_open(fd, ".", O_RDONLY)) < 0 ||
	    (!version && file_replace(fd, "version", VERSION_LINE, strlen(VERSION_LINE), 0600) < 0))
		return error_errno(err, "cannot open %s", guard->state);
	return 0;
}

void guard_lock(struct guard *guard)
{
	if (!guard->lock_depth++)
		TEMP_FAILURE_RETRY(flock(guard->lock_fd, LOCK_EX));
}

void guard_unlock(struct guard *guard)
{
	int saved = errno;

	if (!--guard->lock_depth)
		flock(guard->lock_fd, LOCK_UN);
	errno = saved;
}

void guard_say(const struct guard *guard, const char *format, ...)
{
	struct message message = { GUARD_NOTICE };
	va_list args;

	va_start(args, format);
	vsnprintf(message.text, sizeof message.text, format, args);
	va_end(args);
	if (guard->supervisor_fd < 0)
		say("%s", message.text);
	else
		message_send(guard->supervisor_fd, &message);
}
