#include "copy/version.h"

#include <linux/fs.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <time.h>
#include <zstd.h>

#include "base/file.h"

struct version version_of(int root_fd, const char *path, const struct stat *status)
{
	return (struct version){ status->st_mode & (S_IFMT | ACCESSPERMS), status->st_size,
				 .path = path, .fd = root_fd };
}

int version_find(int root_fd, const char *path, struct version *version)
{
	struct stat status;

	*version = (struct version){ 0 };
	if (file_status(root_fd, path, &status) < 0)
		return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ? 0 : -1;
	*version = version_of(root_fd, path, &status);
	return 0;
}

bool version_has_content(const struct version *version)
{
	return S_ISREG(version->mode) || S_ISLNK(version->mode);
}

static char *unpack(const struct version *version)
{
	size_t size = (size_t)version->size, stored = (size_t)version->stored;

	errno = EBADMSG;
	if (size > VERSION_SMALL_MAX || stored > ZSTD_compressBound(size))
		return NULL;

	auto_free char *packed = must(malloc(stored + 1)), *content = must(calloc(1, size + 1));

	if (pread(version->fd, packed, stored, version->offset) != version->stored ||
	    ZSTD_decompress(content, size, packed, stored) != size)
		return NULL;
	return take_text(&content);
}

/* The file may have changed since its status was taken, so this sets the size too. */
static char *read_path(struct version *version)
{
	bool link = S_ISLNK(version->mode);
	auto_close int fd =
		file_open(version->fd, version->path, link ? O_PATH | O_NOFOLLOW : O_RDONLY);
	struct buffer content = { 0 };

	if (fd < 0)
		return NULL;
	if (link) {
		char *target = file_read_link(fd, "");

		version->size = target ? (int64_t)strlen(target) : 0;
		return target;
	}
	if (file_read(fd, VERSION_SMALL_MAX, &content) < 0) {
		free(content.data);
		return NULL;
	}
	version->size = (int64_t)content.length;
	return content.data;
}

char *version_load(struct version *version)
{
	char *content = version->path ? read_path(version) : unpack(version);

	version->bytes = content;
	return content;
}

static bool is_plain_file(const struct version *version)
{
	return !version->bytes && version->path && S_ISREG(version->mode);
}

/* Holes stay holes, so a sparse file costs what it holds. */
static int copy_file(int from_fd, int fd)
{
	off_t size = lseek(from_fd, 0, SEEK_END), at = 0;

	if (ioctl(fd, FICLONE, from_fd) == 0)
		return 0;
	while (at < size && (at = lseek(from_fd, at, SEEK_DATA)) >= 0) {
		off_t end = lseek(from_fd, at, SEEK_HOLE);
		ssize_t sent = end < 0 || lseek(fd, at, SEEK_SET) < 0
				       ? -1
				       : sendfile(fd, from_fd, &at, (size_t)(end - at));

		if (sent < 0)
			return -1;
		if (sent == 0)
			break;
	}
	return at < 0 && errno != ENXIO ? -1 : ftruncate(fd, size);
}

int version_write(const struct version *version, int fd)
{
	if (version->bytes)
		return file_write(fd, version->bytes, (size_t)version->size);
	if (is_plain_file(version)) {
		auto_close int from_fd = version_open(version);

		return from_fd < 0 ? -1 : copy_file(from_fd, fd);
	}

	struct version loaded = *version;
	auto_free char *content = version_load(&loaded);

	return content ? version_write(&loaded, fd) : -1;
}

int version_open(const struct version *version)
{
	auto_close int fd = is_plain_file(version) ? file_open(version->fd, version->path, O_RDONLY)
						   : memfd_create("version", MFD_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return -1;
	if (!S_ISREG(status.st_mode))
		return error_code(EINVAL);
	if (!is_plain_file(version) && (version_write(version, fd) < 0 || lseek(fd, 0, SEEK_SET)))
		return -1;
	return take_fd(&fd);
}

int version_create(const struct version *version, int dir_fd, const char *name,
		   const struct timespec times[2])
{
	if (S_ISLNK(version->mode)) {
		struct version loaded = *version;
		auto_free char *target = version_load(&loaded);

		if (!target || symlinkat(target, dir_fd, name) < 0)
			return -1;
		return times ? utimensat(dir_fd, name, times, AT_SYMLINK_NOFOLLOW) : 0;
	}

	auto_close int fd = file_open(dir_fd, name, O_WRONLY | O_CREAT | O_EXCL);

	if (fd < 0)
		return -1;
	if (version_write(version, fd) < 0 || fchmod(fd, version->mode & ACCESSPERMS) < 0)
		return file_abandon(dir_fd, name);
	return times ? futimens(fd, times) : 0;
}

int version_replace(const struct version *version, int dir_fd, const char *name)
{
	unlinkat(dir_fd, VERSION_DRAFT, 0);
	if (version_create(version, dir_fd, VERSION_DRAFT, NULL) < 0)
		return -1;
	return renameat(dir_fd, VERSION_DRAFT, dir_fd, name) < 0
		       ? file_abandon(dir_fd, VERSION_DRAFT)
		       : 0;
}

static int same_bytes(int a_fd, int b_fd)
{
	static char a[65536], b[sizeof a];

	for (;;) {
		ssize_t a_length = read(a_fd, a, sizeof a), b_length = read(b_fd, b, sizeof b);

		if (a_length < 0 || b_length < 0)
			return -1;
		if (a_length != b_length || memcmp(a, b, (size_t)a_length) != 0)
			return 0;
		if (a_length == 0)
			return 1;
	}
}

int version_same_content(const struct version *a, const struct version *b)
{
	if ((a->mode & S_IFMT) != (b->mode & S_IFMT))
		return 0;
	if (!version_has_content(a))
		return 1;
	if (a->size != b->size)
		return 0;

	auto_close int a_fd = version_open(a), b_fd = a_fd < 0 ? -1 : version_open(b);

	return b_fd < 0 ? -1 : same_bytes(a_fd, b_fd);
}

int version_equal(const struct version *a, const struct version *b)
{
	return a->mode == b->mode ? version_same_content(a, b) : 0;
}
