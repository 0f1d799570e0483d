#include "backup/pack.h"

#include <archive_entry.h>
#include <limits.h>
#include <search.h>
#include <string.h>
#include <sys/param.h>
#include <sys/xattr.h>
#include <time.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/progress.h"

/* libarchive must be led through every byte of a hole. */
#define FILE_SIZE_MAX ((off_t)1 << 42)

enum {
	CHUNK = 128 << 10,
	/* libarchive writes a header of any size, and then reads none above 1M. */
	ATTRIBUTES_SIZE_MAX = 256 << 10,
	ATTRIBUTE_COST = 32,
	ATTEMPTS_MAX = 3,
	/* A larger file that changed is likely to go on changing. */
	AGAIN_SIZE_MAX = 64 << 20
};

static void leave_out(struct pack *pack, const char *reason)
{
	say("left out %.300s: %s", pack->walk.path.data, reason);
	pack->missed++;
}

static int miss(struct walk *walk)
{
	leave_out(walk->context,
		  errno == ENAMETOOLONG ? "it lies 1000 directories deep" : strerror(errno));
	return 0;
}

static void add_attributes(struct pack *pack, struct archive_entry *entry, int fd)
{
	static char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
	/* With a size, the kernel allocates that much even when there are none. */
	ssize_t length = flistxattr(fd, NULL, 0) > 0 ? flistxattr(fd, names, sizeof names) : 0;
	ssize_t total = 0;

	for (const char *name = names; name < names + length; name += strlen(name) + 1) {
		ssize_t size =
			text_after(name, "user.") ? fgetxattr(fd, name, value, sizeof value) : -1;

		if (size < 0)
			continue;
		if ((total += size + ATTRIBUTE_COST) > ATTRIBUTES_SIZE_MAX) {
			leave_out(pack, "only its extended attributes beyond 256K");
			return;
		}
		archive_entry_xattr_add_entry(entry, name, value, (size_t)size);
	}
}

static void add_extents(struct archive_entry *entry, int fd, off_t size)
{
	for (off_t start, end = 0; (start = lseek(fd, end, SEEK_DATA)) >= 0 && start < size;) {
		end = MIN(size, lseek(fd, start, SEEK_HOLE));
		if (end <= start)
			break;
		archive_entry_sparse_add_entry(entry, start, end - start);
	}
	/* No extent at all would mean that there is no hole. */
	if (!archive_entry_sparse_count(entry) && lseek(fd, 0, SEEK_DATA) < 0 && errno == ENXIO)
		archive_entry_sparse_add_entry(entry, size - 1, 1);
}

/* Gives the archive the bytes up to `end`: the file's, or with an `fd` of -1 those of a hole. */
static int add_range(struct pack *pack, int fd, off_t *at, off_t end)
{
	static char chunk[CHUNK], zeros[CHUNK];

	while (*at < end) {
		size_t wanted = (size_t)MIN(end - *at, CHUNK);
		ssize_t got = fd < 0 ? 0 : pread(fd, chunk, wanted, *at);
		size_t length = got > 0 ? (size_t)got : wanted;

		if (got < 0)
			leave_out(pack, strerror(errno));
		if (got > 0)
			progress_add_bytes(length);
		else
			fd = -1;
		if (archive_write_data(pack->tar, got > 0 ? chunk : zeros, length) < 0)
			return -1;
		*at += (off_t)length;
	}
	return 0;
}

static int add_content(struct pack *pack, struct archive_entry *entry, int fd, off_t size)
{
	bool sparse = archive_entry_sparse_reset(entry) > 0;
	la_int64_t start, length;
	off_t at = 0;

	while (archive_entry_sparse_next(entry, &start, &length) == ARCHIVE_OK)
		if (add_range(pack, -1, &at, start) < 0 ||
		    add_range(pack, fd, &at, start + length) < 0)
			return -1;
	return add_range(pack, sparse ? -1 : fd, &at, size);
}

static struct archive_entry *describe(const char *path, const struct stat *status)
{
	struct archive_entry *entry = must(archive_entry_new());

	archive_entry_copy_pathname(entry, path);
	archive_entry_set_mode(entry, status->st_mode);
	archive_entry_set_mtime(entry, status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
	archive_entry_set_size(entry, S_ISREG(status->st_mode) ? status->st_size : 0);
	return entry;
}

/* Releases the entry. */
static int add_whole(struct pack *pack, struct archive_entry *entry, const char *content)
{
	bool added = archive_write_header(pack->tar, entry) >= ARCHIVE_WARN &&
		     archive_write_data(pack->tar, content, (size_t)archive_entry_size(entry)) >= 0;

	archive_entry_free(entry);
	return added ? 0 : -1;
}

static int add_entry(struct pack *pack, int fd, const struct stat *status, const char *first_name)
{
	struct archive_entry *entry = describe(pack->walk.path.data, status);
	auto_free char *target = S_ISLNK(status->st_mode) ? file_read_link(fd, "") : NULL;
	bool content = S_ISREG(status->st_mode) && !first_name;

	if (target)
		archive_entry_copy_symlink(entry, target);
	if (first_name) {
		archive_entry_copy_hardlink(entry, first_name);
		archive_entry_set_size(entry, 0);
	}
	if (content || S_ISDIR(status->st_mode))
		add_attributes(pack, entry, fd);
	if (content && status->st_blocks * 512 < status->st_size)
		add_extents(entry, fd, status->st_size);

	bool added = archive_write_header(pack->tar, entry) >= ARCHIVE_WARN &&
		     (!content || add_content(pack, entry, fd, status->st_size) == 0);

	archive_entry_free(entry);
	return added ? 0 : -1;
}

/* The number of a removed file is soon another's, so it alone does not tell files apart. */
struct file_identity {
	uint64_t facts[5];
	char *path;
};

static struct file_identity identity_of(const struct stat *status)
{
	return (struct file_identity){ { status->st_dev, status->st_ino, (uint64_t)status->st_size,
					 (uint64_t)status->st_ctim.tv_sec,
					 (uint64_t)status->st_ctim.tv_nsec } };
}

static int compare_identities(const void *first, const void *second)
{
	const struct file_identity *a = first, *b = second;

	return memcmp(a->facts, b->facts, sizeof a->facts);
}

static void forget_identity(void *identity)
{
	free(((struct file_identity *)identity)->path);
	free(identity);
}

/* The path under which the archive has this file already, or NULL. */
static const char *first_name_of(struct pack *pack, const struct stat *status)
{
	struct file_identity identity = identity_of(status);
	struct file_identity **known = tfind(&identity, &pack->linked, compare_identities);

	if (known)
		return (*known)->path;
	identity.path = text_copy(pack->walk.path.data);
	must(tsearch(memcpy(must(malloc(sizeof identity)), &identity, sizeof identity),
		     &pack->linked, compare_identities));
	return NULL;
}

static bool same_content(const struct stat *a, const struct stat *b)
{
	return a->st_size == b->st_size && clock_ns(a->st_mtim) == clock_ns(b->st_mtim);
}

/* Most files are read in one call. Asking for more than there should be shows if one has grown. */
static int add_file_at_once(struct pack *pack, int fd, const struct stat *status)
{
	static char content[CHUNK];

	if (status->st_size >= CHUNK ||
	    pread(fd, content, (size_t)status->st_size + 1, 0) != status->st_size)
		return 0;

	struct archive_entry *entry = describe(pack->walk.path.data, status);

	add_attributes(pack, entry, fd);
	progress_add_bytes((size_t)status->st_size);
	return add_whole(pack, entry, content) < 0 ? -1 : 1;
}

/* A file that changed while it was read is added again. In a tar archive the last one counts. */
static int add_file(struct pack *pack, int fd, struct stat before)
{
	int done = add_file_at_once(pack, fd, &before);

	if (done)
		return done < 0 ? -1 : 0;
	for (int attempt = 1; before.st_size <= FILE_SIZE_MAX; attempt++) {
		struct stat after;

		if (add_entry(pack, fd, &before, NULL) < 0)
			return -1;
		if (fstat(fd, &after) < 0 || same_content(&before, &after))
			return 0;
		if (attempt == ATTEMPTS_MAX || after.st_size > AGAIN_SIZE_MAX) {
			say("%.300s was being written, and may be saved half changed",
			    pack->walk.path.data);
			return 0;
		}
		before = after;
	}
	leave_out(pack, "it is larger than 4T");
	return 0;
}

static int add_opened(struct pack *pack, int fd, const struct stat *status)
{
	progress_step();
	pack->files++;
	pack->bytes += S_ISREG(status->st_mode) ? (uint64_t)status->st_size : 0;
	if (!S_ISREG(status->st_mode))
		return add_entry(pack, fd, status, NULL);

	const char *first_name = status->st_nlink > 1 && status->st_size <= FILE_SIZE_MAX
					 ? first_name_of(pack, status)
					 : NULL;

	return first_name ? add_entry(pack, fd, status, first_name) : add_file(pack, fd, *status);
}

/* Never opens a FIFO or a device for reading, and saves what it did open. */
static int visit(struct walk *walk, int dir_fd, const char *name, const struct stat *listed)
{
	struct pack *pack = walk->context;
	mode_t mode = listed->st_mode;
	struct stat status;

	if (!pack->wanted(walk->path.data + pack->prefix_length))
		return WALK_SKIP;
	/* A whiteout is the character device 0:0. */
	if (S_ISSOCK(mode) || S_ISBLK(mode) || (S_ISCHR(mode) && listed->st_rdev))
		return 0;

	bool readable = S_ISREG(mode) || S_ISDIR(mode);
	auto_close int fd = file_open(dir_fd, name, readable ? O_RDONLY : O_PATH | O_NOFOLLOW);

	if (fd < 0 || fstat(fd, &status) < 0) {
		if (errno != ENOENT)
			miss(walk);
		return WALK_SKIP;
	}
	if ((status.st_mode ^ mode) & S_IFMT) {
		leave_out(pack, "it was replaced while it was read");
		return WALK_SKIP;
	}
	return add_opened(pack, fd, &status);
}

int pack_tree(struct pack *pack, const char *prefix, int dir_fd, const char *name)
{
	pack->walk = (struct walk){ visit, .miss = miss, .context = pack };
	buffer_add_text(&pack->walk.path, prefix);
	pack->prefix_length = pack->walk.path.length + 1;

	int result = walk_tree(&pack->walk, dir_fd, name);

	free(pack->walk.path.data);
	tdestroy(pack->linked, forget_identity);
	pack->linked = NULL;
	return result;
}

int pack_text(struct pack *pack, const char *path, const char *text)
{
	struct stat status = { .st_mode = S_IFREG | 0600,
			       .st_size = (off_t)strlen(text),
			       .st_mtim.tv_sec = time(NULL) };

	return add_whole(pack, describe(path, &status), text);
}
