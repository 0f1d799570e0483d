#include "base/file.h"

#include <dirent.h>
#include <limits.h>
#include <linux/openat2.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/path.h"

static int open_resolving(int dir_fd, const char *path, int flags, uint64_t resolve)
{
	struct open_how how = {
		.flags = (unsigned)(flags | O_CLOEXEC |
				    (flags & O_PATH ? 0 : O_NONBLOCK | O_NOCTTY)),
		.mode = flags & O_CREAT ? 0600 : 0,
		.resolve = resolve,
	};

	return (int)syscall(SYS_openat2, dir_fd, *path ? path : ".", &how, sizeof how);
}

int file_open(int dir_fd, const char *path, int flags)
{
	/* The kernel takes PATH_MAX bytes at a time, and a tree can be deeper than that. */
	const char *cut = strnlen(path, PATH_MAX) < PATH_MAX ? NULL : memrchr(path, '/', PATH_MAX);

	if (cut && cut > path) {
		auto_free char *start = text_slice(path, (size_t)(cut - path));
		auto_close int fd = file_open(dir_fd, start, O_PATH | O_DIRECTORY);

		return fd < 0 ? -1 : file_open(fd, cut + strspn(cut, "/"), flags);
	}
	return open_resolving(dir_fd, path, flags,
			      RESOLVE_NO_SYMLINKS | (*path == '/' ? 0 : RESOLVE_BENEATH));
}

int file_open_beneath(int dir_fd, const char *path, int flags)
{
	return open_resolving(dir_fd, path, flags, RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS);
}

int file_open_parent(int dir_fd, const char *path)
{
	auto_free char *parent = path_parent(path);

	return file_open(dir_fd, parent, O_PATH | O_DIRECTORY);
}

int file_status(int dir_fd, const char *path, struct stat *status)
{
	auto_close int fd = file_open(dir_fd, path, O_PATH | O_NOFOLLOW);

	return fd < 0 ? -1 : fstat(fd, status);
}

int file_make_directory(int dir_fd, const char *path, mode_t mode)
{
	int fd = file_open(dir_fd, path, O_PATH | O_DIRECTORY);

	if (fd >= 0 || errno != ENOENT || !*path || !strcmp(path, "."))
		return fd;

	auto_free char *parent = path_parent(path);
	auto_close int parent_fd = file_make_directory(dir_fd, parent, mode);

	if (parent_fd < 0 || (mkdirat(parent_fd, path_name(path), mode) < 0 && errno != EEXIST))
		return -1;
	return file_open(parent_fd, path_name(path), O_PATH | O_DIRECTORY);
}

int file_lock_directory(int dir_fd, const char *path)
{
	auto_close int path_fd = file_make_directory(dir_fd, path, 0700);
	auto_close int fd = path_fd < 0 ? -1 : file_open(path_fd, ".", O_RDONLY);

	return fd < 0 || flock(fd, LOCK_EX) < 0 ? -1 : take_fd(&fd);
}

int file_in_memory(const void *bytes, size_t length)
{
	auto_close int fd = memfd_create("dev-sandbox", MFD_CLOEXEC);

	if (fd < 0 || file_write(fd, bytes, length) < 0 || lseek(fd, 0, SEEK_SET) < 0)
		return -1;
	return take_fd(&fd);
}

int file_read(int fd, size_t limit, struct buffer *content)
{
	size_t start = content->length;
	struct stat status;
	char chunk[8192];
	ssize_t length;

	if (fstat(fd, &status) < 0)
		return -1;
	if (!S_ISREG(status.st_mode))
		return error_code(S_ISDIR(status.st_mode) ? EISDIR : EINVAL);
	if ((size_t)status.st_size > limit)
		return error_code(EFBIG);
	buffer_add(content, "", 0);
	while ((length = read(fd, chunk, sizeof chunk)) > 0) {
		buffer_add(content, chunk, (size_t)length);
		if (content->length - start > limit)
			return error_code(EFBIG);
	}
	return (int)length;
}

static char *read_and_close(int opened_fd, size_t limit)
{
	auto_close int fd = opened_fd;
	struct buffer content = { 0 };

	if (fd >= 0 && file_read(fd, limit, &content) == 0)
		return buffer_take(&content);
	free(content.data);
	return NULL;
}

char *file_read_text(int dir_fd, const char *path, size_t limit)
{
	return read_and_close(file_open(dir_fd, path, O_RDONLY), limit);
}

char *file_read_trusted(const char *path, size_t limit)
{
	return read_and_close(open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), limit);
}

int file_write(int fd, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t written = write(fd, (const char *)bytes + done, length - done);

		if (written >= 0)
			done += (size_t)written;
		else if (errno == EAGAIN)
			file_is_ready(fd, POLLOUT, -1);
		else if (errno != EINTR)
			return -1;
	}
	return 0;
}

int file_print(int from_fd, int to_fd)
{
	char chunk[8192];
	ssize_t length;

	for (off_t at = 0; (length = pread(from_fd, chunk, sizeof chunk, at)) > 0; at += length)
		if (file_write(to_fd, chunk, (size_t)length) < 0)
			return -1;
	return (int)length;
}

int file_sync_directory(int dir_fd)
{
	auto_close int fd = file_open(dir_fd, ".", O_RDONLY | O_DIRECTORY);

	return fd < 0 ? -1 : fsync(fd);
}

int file_replace(int dir_fd, const char *name, const void *bytes, size_t length, mode_t mode)
{
	auto_free char *draft = text_format(".dev-sandbox-new-%d", gettid());

	unlinkat(dir_fd, draft, 0);

	auto_close int fd = file_open(dir_fd, draft, O_WRONLY | O_CREAT | O_EXCL);

	if (fd < 0)
		return -1;
	if (file_write(fd, bytes, length) == 0 && fchmod(fd, mode) == 0 && fdatasync(fd) == 0 &&
	    renameat(dir_fd, draft, dir_fd, name) == 0)
		return file_sync_directory(dir_fd);
	return file_abandon(dir_fd, draft);
}

int file_abandon(int dir_fd, const char *name)
{
	int cause = errno;

	unlinkat(dir_fd, name, 0);
	return error_code(cause);
}

int file_list(int dir_fd, strings *names)
{
	auto_close int fd = file_open(dir_fd, ".", O_RDONLY | O_DIRECTORY);
	_Alignas(struct dirent64) char entries[8192];
	ssize_t length;

	if (fd < 0)
		return -1;
	while ((length = getdents64(fd, entries, sizeof entries)) > 0) {
		for (ssize_t at = 0; at < length;) {
			const struct dirent64 *entry = (const void *)(entries + at);

			if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
				list_add(names, text_copy(entry->d_name));
			at += entry->d_reclen;
		}
	}
	return (int)length;
}

static strings list_and_close(int opened_fd)
{
	auto_close int fd = opened_fd;
	strings names = { 0 };

	if (fd >= 0)
		file_list(fd, &names);
	return names;
}

strings file_names(int dir_fd, const char *path)
{
	return list_and_close(file_open(dir_fd, path, O_PATH | O_DIRECTORY));
}

strings file_names_trusted(const char *path)
{
	return list_and_close(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
}

char *file_stamp(const struct stat *status)
{
	return text_format("%o:%ju:%jd:%jd.%ld", status->st_mode, (uintmax_t)status->st_ino,
			   (intmax_t)status->st_size, (intmax_t)status->st_ctim.tv_sec,
			   status->st_ctim.tv_nsec);
}

char *file_read_link(int dir_fd, const char *path)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(dir_fd, path, target, sizeof target);

	return length < 0 ? NULL : text_slice(target, (size_t)length);
}

char *file_fd_path(int fd)
{
	return text_format("/proc/self/fd/%d", fd);
}

bool file_is_ready(int fd, short events, int64_t timeout_ms)
{
	return poll(&(struct pollfd){ fd, events, 0 }, 1, (int)timeout_ms) > 0;
}

size_t file_raise_limit(void)
{
	struct rlimit limit = { 0 };

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	return limit.rlim_max;
}

void file_close_others(const int *kept, size_t count)
{
	for (unsigned from = STDERR_FILENO + 1;;) {
		unsigned next = UINT_MAX;

		for (size_t i = 0; i < count; i++)
			if (kept[i] >= (int)from && (unsigned)kept[i] < next)
				next = (unsigned)kept[i];
		if (next > from && close_range(from, next - 1, 0) < 0) {
			say("cannot close descriptors: %s", strerror(errno));
			_exit(STATUS_FAILED);
		}
		if (next == UINT_MAX)
			return;
		from = next + 1;
	}
}
