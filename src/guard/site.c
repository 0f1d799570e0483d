#include "guard/site.h"

#include <sys/file.h>

#include "base/file.h"
#include "base/path.h"
#include "guard/plan.h"
#include "store/store.h"

int site_open(const struct host *host, struct site *site, struct error *err)
{
	auto_free char *path = store_path(host, GUARD_DIRECTORY);

	*site = (struct site){ host, -1, file_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY) };
	if (site->guard_fd < 0)
		return errno == ENOENT ? 0 : error_errno(err, "cannot open %s", path);
	site->project_fd = file_open(AT_FDCWD, host->project, O_PATH | O_DIRECTORY);
	return site->project_fd < 0 ? error_errno(err, "cannot open %s", host->project) : 1;
}

void site_close(struct site *site)
{
	close(take_fd(&site->guard_fd));
	close(take_fd(&site->project_fd));
}

int site_lock(const struct site *site, struct error *err)
{
	if (TEMP_FAILURE_RETRY(flock(site->guard_fd, LOCK_EX)) < 0)
		return error_errno(err, "cannot lock the guard's state");
	return 0;
}

void site_unlock(const struct site *site)
{
	flock(site->guard_fd, LOCK_UN);
}

char *site_path(const struct site *site, const char *path)
{
	return *path == '/' ? text_copy(path) : path_join(site->host->project, path);
}

char *site_identity(const struct site *site, const char *path)
{
	struct statx status = { 0 };

	/* An inode's number alone is soon used again. */
	statx(site->project_fd, path, AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_BTIME, &status);
	return text_format("%llu %lld.%u", status.stx_ino, status.stx_btime.tv_sec,
			   status.stx_btime.tv_nsec);
}
