#include "backup/unpack.h"

#include <string.h>
#include <sys/xattr.h>

#include "backup/stream.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/walk.h"

#define MODES_KEPT 01777

enum {
	/* The deepest tree that is packed, and the names before its top. */
	DEPTH_MAX = WALK_DEPTH_MAX + 8
};

int unpack_next(struct archive *tar, struct archive_entry **entry, struct error *err)
{
	int result = archive_read_next_header(tar, entry);

	if (result == ARCHIVE_EOF)
		return 0;
	/* It warns of names that the locale cannot spell, and gives their bytes all the same. */
	if ((result != ARCHIVE_OK && result != ARCHIVE_WARN) || !archive_entry_pathname(*entry))
		return error_set(err, "%s", stream_failure(tar));
	return 1;
}

static int set_time(int dir_fd, const char *name, struct timespec time)
{
	struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, time };

	return name ? utimensat(dir_fd, name, times, AT_SYMLINK_NOFOLLOW) : futimens(dir_fd, times);
}

static struct timespec time_of(struct archive_entry *entry)
{
	return (struct timespec){ archive_entry_mtime(entry), archive_entry_mtime_nsec(entry) };
}

static void leave(struct unpack *unpack, size_t depth)
{
	while (unpack->levels.count > depth) {
		struct unpack_level *level = &unpack->levels.items[--unpack->levels.count];

		if (level->described) {
			fchmod(level->fd, level->mode | unpack->directory_mode);
			set_time(level->fd, NULL, level->time);
		}
		close(level->fd);
		free(level->name);
	}
}

void unpack_finish(struct unpack *unpack)
{
	leave(unpack, 0);
}

static int current_fd(const struct unpack *unpack)
{
	size_t depth = unpack->levels.count;

	return depth ? unpack->levels.items[depth - 1].fd : unpack->top_fd;
}

static bool is_plain(const char *name)
{
	return *name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

static int descend(struct unpack *unpack, const char *name)
{
	if (unpack->levels.count >= DEPTH_MAX)
		return error_code(ENAMETOOLONG);
	if (mkdirat(current_fd(unpack), name, 0700 | unpack->directory_mode) < 0 && errno != EEXIST)
		return -1;

	int fd = file_open(current_fd(unpack), name, O_RDONLY | O_DIRECTORY);

	if (fd >= 0)
		list_add(&unpack->levels, (struct unpack_level){ text_copy(name), fd });
	return fd < 0 ? -1 : 0;
}

/* Goes to the directory that `*path` lies in, and leaves only the last name in `*path`. */
static int approach(struct unpack *unpack, char **path)
{
	size_t depth = 0;

	for (; strchr(*path, '/'); depth++) {
		const char *name = strsep(path, "/");

		if (!is_plain(name))
			return error_code(EINVAL);
		if (depth < unpack->levels.count && !strcmp(unpack->levels.items[depth].name, name))
			continue;
		leave(unpack, depth);
		if (descend(unpack, name) < 0)
			return -1;
	}
	leave(unpack, depth);
	return is_plain(*path) ? 0 : error_code(EINVAL);
}

static int set_attributes(int fd, struct archive_entry *entry)
{
	const char *name;
	const void *value;
	size_t size;

	archive_entry_xattr_reset(entry);
	while (archive_entry_xattr_next(entry, &name, &value, &size) == ARCHIVE_OK) {
		/* An overlay needs its own. Others are notes, which a file system may not take. */
		if (text_after(name, "user.") && fsetxattr(fd, name, value, size, 0) < 0 &&
		    (errno != ENOTSUP || text_after(name, "user.overlay.")))
			return -1;
	}
	return 0;
}

static int make_directory(struct unpack *unpack, struct archive_entry *entry, const char *name)
{
	if (descend(unpack, name) < 0)
		return -1;

	struct unpack_level *level = &unpack->levels.items[unpack->levels.count - 1];

	level->described = true;
	level->mode = archive_entry_perm(entry) & MODES_KEPT;
	level->time = time_of(entry);
	return set_attributes(level->fd, entry);
}

/* Fails with EBADMSG when the archive is at fault. */
static int make_file(struct unpack *unpack, struct archive *tar, struct archive_entry *entry,
		     const char *name)
{
	auto_close int fd = file_open(current_fd(unpack), name, O_WRONLY | O_CREAT | O_EXCL);
	la_int64_t at, end = 0;
	const void *bytes;
	size_t length;
	int result;

	if (fd < 0)
		return -1;
	while ((result = archive_read_data_block(tar, &bytes, &length, &at)) == ARCHIVE_OK) {
		if ((at != end && lseek(fd, at, SEEK_SET) < 0) || file_write(fd, bytes, length) < 0)
			return -1;
		end = at + (la_int64_t)length;
		progress_add_bytes(length);
	}
	if (result != ARCHIVE_EOF)
		return error_code(EBADMSG);
	if ((end != archive_entry_size(entry) && ftruncate(fd, archive_entry_size(entry)) < 0) ||
	    set_attributes(fd, entry) < 0 || fchmod(fd, archive_entry_perm(entry) & MODES_KEPT) < 0)
		return -1;
	return set_time(fd, NULL, time_of(entry));
}

static int make_hard_link(const struct unpack *unpack, const char *same_as, const char *name)
{
	auto_free char *path = text_copy(same_as);
	auto_close int dir_fd = file_open(unpack->top_fd, "", O_PATH);
	char *rest = path;

	while (dir_fd >= 0 && strchr(rest, '/')) {
		auto_close int above_fd = take_fd(&dir_fd);

		dir_fd = file_open(above_fd, strsep(&rest, "/"), O_PATH | O_DIRECTORY);
	}
	return dir_fd < 0 ? -1 : linkat(dir_fd, rest, current_fd(unpack), name, 0);
}

static int make_special(int dir_fd, struct archive_entry *entry, const char *name)
{
	mode_t type = archive_entry_filetype(entry);
	const char *target = archive_entry_symlink(entry);
	bool whiteout = type == AE_IFCHR && archive_entry_rdev(entry) == 0;

	if (type == AE_IFLNK ? !target : type != AE_IFIFO && !whiteout)
		return error_code(EPERM);
	if ((type == AE_IFLNK
		     ? symlinkat(target, dir_fd, name)
		     : mknodat(dir_fd, name, type | (archive_entry_perm(entry) & 0777), 0)) < 0)
		return -1;
	return set_time(dir_fd, name, time_of(entry));
}

static int make(struct unpack *unpack, struct archive *tar, struct archive_entry *entry,
		const char *name, const char *same_as)
{
	if (same_as)
		return make_hard_link(unpack, same_as, name);
	if (archive_entry_filetype(entry) == AE_IFDIR)
		return make_directory(unpack, entry, name);
	if (archive_entry_filetype(entry) == AE_IFREG)
		return make_file(unpack, tar, entry, name);
	return make_special(current_fd(unpack), entry, name);
}

int unpack_entry(struct unpack *unpack, struct archive *tar, struct archive_entry *entry,
		 const char *path, const char *same_as, struct error *err)
{
	auto_free char *copy = text_copy(path);
	char *name = copy;

	if (text_ends_with(copy, "/"))
		copy[strlen(copy) - 1] = '\0';
	progress_step();
	if (approach(unpack, &name) == 0 &&
	    (make(unpack, tar, entry, name, same_as) == 0 ||
	     (errno == EEXIST && unlinkat(current_fd(unpack), name, 0) == 0 &&
	      make(unpack, tar, entry, name, same_as) == 0)))
		return 0;
	if (errno == EBADMSG)
		return error_set(err, "%s", stream_failure(tar));
	if (errno == EINVAL || errno == ELOOP || errno == ENOTDIR || errno == EXDEV)
		return error_set(err, "%.300s does not lead to a place of its own", path);
	return error_errno(err, "cannot write %.300s", path);
}
