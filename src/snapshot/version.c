#include "snapshot/version.h"

#include <inttypes.h>
#include <linux/fs.h>
#include <sha1.h>
#include <sha2.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <zstd.h>

#include "base/file.h"
#include "git/index.h"
#include "snapshot/blobs.h"

enum {
	CHUNK_SIZE = 64 << 10
};

struct version version_of(const struct side *side, const char *path, const struct stat *status)
{
	int fd = side_locate(side, &path);

	return (struct version){ status->st_mode, status->st_size, .path = path, .fd = fd };
}

int version_find(const struct side *side, const char *path, struct version *version)
{
	struct stat status;

	*version = (struct version){ 0 };
	if (side_status(side, path, &status) < 0)
		return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ? 0 : -1;
	*version = version_of(side, path, &status);
	return 0;
}

bool version_has_content(const struct version *version)
{
	return S_ISREG(version->mode) || S_ISLNK(version->mode);
}

/* Whether the content is a file or link as it stands. */
static bool is_in_place(const struct version *version)
{
	return !version->bytes && version->path && !version->stored;
}

static char *unpack(const struct version *version)
{
	size_t size = (size_t)version->size, stored = (size_t)version->stored;
	auto_close int fd = file_open(version->fd, version->path, O_RDONLY);

	if (fd < 0)
		return NULL;
	errno = EBADMSG;
	if (size > VERSION_PACKED_MAX || stored > ZSTD_compressBound(size))
		return NULL;

	auto_free char *packed = must(malloc(stored + 1)), *content = must(calloc(1, size + 1));

	if (pread(fd, packed, stored, version->offset) != version->stored ||
	    ZSTD_decompress(content, size, packed, stored) != size)
		return NULL;
	return take_text(&content);
}

static char *read_link(struct version *version)
{
	auto_close int fd = file_open(version->fd, version->path, O_PATH | O_NOFOLLOW);
	char *target = fd < 0 ? NULL : file_read_link(fd, "");

	if (target)
		version->size = (int64_t)strlen(target);
	return target;
}

/* The file may have changed since its status was taken, so this sets the size too. */
static char *read_file(struct version *version, size_t limit)
{
	auto_close int fd = version_open(version);
	struct buffer content = { 0 };

	if (fd < 0 || file_read(fd, limit, &content) < 0) {
		free(content.data);
		return NULL;
	}
	version->size = (int64_t)content.length;
	return content.data;
}

char *version_load(struct version *version, size_t limit)
{
	char *content = !version->bytes && version->stored ? unpack(version)
			: is_in_place(version) && S_ISLNK(version->mode)
				? read_link(version)
				: read_file(version, limit);

	version->bytes = content;
	return content;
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
	if (version->id)
		return blobs_write(version->blobs, version->id, fd);
	if (!version->path)
		return error_code(EBADMSG);
	if (is_in_place(version) && S_ISREG(version->mode)) {
		auto_close int from_fd = version_open(version);

		return from_fd < 0 ? -1 : copy_file(from_fd, fd);
	}

	struct version loaded = *version;
	auto_free char *content = version_load(&loaded, VERSION_SMALL_MAX);

	return content ? version_write(&loaded, fd) : -1;
}

int version_open(const struct version *version)
{
	bool direct = is_in_place(version) && S_ISREG(version->mode);
	auto_close int fd = direct ? file_open(version->fd, version->path, O_RDONLY)
				   : memfd_create("version", MFD_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return -1;
	if (!S_ISREG(status.st_mode))
		return error_code(EINVAL);
	if (!direct && (version_write(version, fd) < 0 || lseek(fd, 0, SEEK_SET)))
		return -1;
	return take_fd(&fd);
}

int version_create(const struct version *version, int dir_fd, const char *name,
		   const struct timespec times[2])
{
	if (S_ISFIFO(version->mode))
		return mkfifoat(dir_fd, name, version->mode & ACCESSPERMS);
	if (S_ISLNK(version->mode)) {
		struct version loaded = *version;
		auto_free char *target = version_load(&loaded, VERSION_SMALL_MAX);

		if (!target || symlinkat(target, dir_fd, name) < 0)
			return -1;
		return times ? utimensat(dir_fd, name, times, AT_SYMLINK_NOFOLLOW) : 0;
	}

	auto_close int fd = file_open(dir_fd, name, O_WRONLY | O_CREAT | O_EXCL);

	if (fd < 0)
		return -1;
	if (version_write(version, fd) < 0 || fchmod(fd, version->mode & ALLPERMS) < 0)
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

char *version_id(const struct version *version, size_t id_size)
{
	static uint8_t chunk[CHUNK_SIZE];
	auto_close int fd = version_open(version);
	ssize_t length = sprintf((char *)chunk, "blob %" PRId64, version->size) + 1;
	char id[SHA256_DIGEST_STRING_LENGTH];
	SHA1_CTX sha1;
	SHA2_CTX sha256;

	if (fd < 0)
		return NULL;
	SHA1Init(&sha1);
	SHA256Init(&sha256);
	for (; length > 0; length = read(fd, chunk, sizeof chunk)) {
		if (id_size == ID_SHA1)
			SHA1Update(&sha1, chunk, (size_t)length);
		else
			SHA256Update(&sha256, chunk, (size_t)length);
	}
	if (length < 0)
		return NULL;
	return text_copy(id_size == ID_SHA1 ? SHA1End(&sha1, id) : SHA256End(&sha256, id));
}

/* Where the next data starts, or `end` if there are only holes from `at` on. */
static off_t next_data(int fd, off_t at, off_t end)
{
	off_t found = lseek(fd, at, SEEK_DATA);

	return found >= 0 ? found : errno == ENXIO ? end : at;
}

/* What is a hole in both files is not read. */
static int same_bytes(int a_fd, int b_fd)
{
	static char a[CHUNK_SIZE], b[CHUNK_SIZE];
	struct stat a_status, b_status;

	if (fstat(a_fd, &a_status) < 0 || fstat(b_fd, &b_status) < 0)
		return -1;
	if (a_status.st_size != b_status.st_size)
		return 0;
	if (a_status.st_ino == b_status.st_ino && a_status.st_dev == b_status.st_dev)
		return 1;
	for (off_t at = 0, end = a_status.st_size; at < end;) {
		ssize_t a_length = pread(a_fd, a, sizeof a, at);
		ssize_t b_length = pread(b_fd, b, sizeof b, at);

		if (a_length < 0 || b_length < 0)
			return -1;
		if (!a_length || a_length != b_length || memcmp(a, b, (size_t)a_length) != 0)
			return 0;
		if ((at += a_length) < end)
			at = MIN(next_data(a_fd, at, end), next_data(b_fd, at, end));
	}
	return 1;
}

static int has_id(const struct version *version, const char *id)
{
	auto_free char *own =
		version->id ? text_copy(version->id) : version_id(version, strlen(id) / 2);

	return own ? strcmp(own, id) == 0 : -1;
}

int version_same_content(const struct version *a, const struct version *b)
{
	if ((a->mode & S_IFMT) != (b->mode & S_IFMT))
		return 0;
	if (!version_has_content(a))
		return 1;
	if (a->size != b->size)
		return 0;
	if (a->id || b->id)
		return a->id ? has_id(b, a->id) : has_id(a, b->id);
	if (!a->bytes && !b->bytes && a->fd == b->fd && a->offset == b->offset &&
	    text_equal(a->path, b->path))
		return 1;

	auto_close int a_fd = version_open(a), b_fd = a_fd < 0 ? -1 : version_open(b);

	return b_fd < 0 ? -1 : same_bytes(a_fd, b_fd);
}

int version_equal(const struct version *a, const struct version *b)
{
	return a->mode == b->mode ? version_same_content(a, b) : 0;
}
