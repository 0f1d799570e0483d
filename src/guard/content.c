#include "guard/content.h"

#include <sha1.h>
#include <sha2.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"

enum {
	SIZE_READ_MAX = 4 << 20,
	/* Beyond this, the size and the time stand for the content. */
	SIZE_HASHED_MAX = 256 << 20,
	ID_LENGTH = 32
};

static void add_digest(struct buffer *digest, int fd)
{
	char hash[SHA256_DIGEST_STRING_LENGTH];
	uint8_t block[1 << 16];
	struct stat status = { 0 };
	SHA2_CTX context;
	ssize_t got;

	if (fstat(fd, &status) < 0 || status.st_size > SIZE_HASHED_MAX) {
		buffer_format(digest, "%jd %jd.%ld", (intmax_t)status.st_size,
			      (intmax_t)status.st_mtime, status.st_mtim.tv_nsec);
		return;
	}
	SHA256Init(&context);
	for (off_t at = 0; at <= SIZE_HASHED_MAX && (got = pread(fd, block, sizeof block, at)) > 0;
	     at += got)
		SHA256Update(&context, block, (size_t)got);
	buffer_add_text(digest, SHA256End(&context, hash));
}

struct content content_of_fd(int fd, mode_t mode)
{
	struct content version = { mode };

	version.large =
		lseek(fd, 0, SEEK_SET) < 0 || file_read(fd, SIZE_READ_MAX, &version.bytes) < 0;
	if (version.large) {
		version.bytes.length = 0;
		add_digest(&version.bytes, fd);
	}
	buffer_add(&version.bytes, "", 0);
	return version;
}

struct content content_read(const char *path)
{
	struct content version = { 0 };
	struct stat status;

	if (file_status(AT_FDCWD, path, &status) < 0 || S_ISDIR(status.st_mode))
		return version;
	if (S_ISLNK(status.st_mode)) {
		auto_free char *target = file_read_link(AT_FDCWD, path);

		version.mode = S_IFLNK | 0777;
		buffer_add_text(&version.bytes, target ? target : "");
		return version;
	}

	auto_close int fd = S_ISREG(status.st_mode) ? file_open(AT_FDCWD, path, O_RDONLY) : -1;

	return content_of_fd(fd, status.st_mode & (S_IFMT | 0777));
}

void content_free(struct content *version)
{
	free(version->bytes.data);
	*version = (struct content){ 0 };
}

bool content_same(const struct content *a, const struct content *b)
{
	if (!a->bytes.length || !b->bytes.length)
		return a->bytes.length == b->bytes.length;
	return !((a->mode ^ b->mode) & (S_IFMT | S_IXUSR)) && a->large == b->large &&
	       a->bytes.length == b->bytes.length &&
	       memcmp(a->bytes.data, b->bytes.data, a->bytes.length) == 0;
}

const char *content_text(const struct content *version)
{
	if (!version->mode)
		return "";
	return S_ISREG(version->mode) && !version->large &&
			       strlen(version->bytes.data) == version->bytes.length
		       ? version->bytes.data
		       : NULL;
}

/* What is hashed is 0.1.0's record of the file, so that its decisions still count. */
char *content_id(const struct content *version, const char *relative_path)
{
	struct buffer record = { 0 };

	buffer_format(&record, "dev-sandbox guard 1\n%c %o %zu ", version->large ? 'L' : 'A',
		      version->mode & (S_IFMT | S_IXUSR), version->bytes.length);
	buffer_add_field(&record, relative_path);
	buffer_add(&record, version->mode ? version->bytes.data : "", version->bytes.length + 1);

	auto_free uint8_t *bytes = (uint8_t *)record.data;
	char *id = must(SHA256Data(bytes, record.length, NULL));

	id[ID_LENGTH] = '\0';
	return id;
}

char *content_blob_id(const struct content *version, size_t id_size)
{
	struct buffer blob = { 0 };

	buffer_format(&blob, "blob %zu", version->bytes.length);
	buffer_add_field(&blob, "");
	buffer_add(&blob, version->mode ? version->bytes.data : "", version->bytes.length);

	auto_free uint8_t *bytes = (uint8_t *)blob.data;

	return must(id_size == SHA1_DIGEST_LENGTH ? SHA1Data(bytes, blob.length, NULL)
						  : SHA256Data(bytes, blob.length, NULL));
}

static int create(int parent_fd, const char *name, mode_t mode, int content_fd)
{
	if (S_ISLNK(mode)) {
		auto_content link = content_of_fd(content_fd, mode);

		return symlinkat(link.bytes.data, parent_fd, name);
	}

	auto_close int fd = file_open(parent_fd, name, O_WRONLY | O_CREAT | O_EXCL);

	return fd < 0 || file_print(content_fd, fd) < 0 ? -1 : fchmod(fd, mode & 0777);
}

static int replace(const char *path, mode_t mode, int content_fd, const struct timespec *times)
{
	auto_free char *parent = path_parent(path),
		       *draft = text_format(".dev-sandbox-%d", getpid());
	auto_close int parent_fd = file_make_directory(AT_FDCWD, parent, 0777);

	if (parent_fd < 0 || content_fd < 0)
		return -1;
	unlinkat(parent_fd, draft, 0);
	if (create(parent_fd, draft, mode, content_fd) < 0 ||
	    (times && utimensat(parent_fd, draft, times, AT_SYMLINK_NOFOLLOW) < 0) ||
	    renameat(parent_fd, draft, parent_fd, path_name(path)) < 0)
		return file_abandon(parent_fd, draft);
	return 0;
}

int content_write_fd(const char *path, mode_t mode, int content_fd)
{
	return replace(path, mode, content_fd, NULL);
}

int content_write(const char *path, mode_t mode, const char *bytes, size_t length)
{
	auto_close int fd = file_in_memory(bytes ? bytes : "", length);

	return replace(path, mode, fd, NULL);
}

int content_copy(const char *from, const char *path)
{
	struct stat status;

	if (file_status(AT_FDCWD, from, &status) < 0)
		return -1;
	if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
		return error_code(EINVAL);

	auto_free char *target = S_ISLNK(status.st_mode) ? file_read_link(AT_FDCWD, from) : NULL;
	auto_close int fd = target ? file_in_memory(target, strlen(target))
				   : file_open(AT_FDCWD, from, O_RDONLY);

	return replace(path, status.st_mode, fd,
		       (struct timespec[]){ status.st_atim, status.st_mtim });
}

int content_remove(const char *path, int flags)
{
	auto_close int parent_fd = file_open_parent(AT_FDCWD, path);

	return parent_fd < 0 ? -1 : unlinkat(parent_fd, path_name(path), flags);
}
