#include "guard/records.h"

#include <inttypes.h>
#include <string.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/path.h"
#include "guard/content.h"
#include "guard/decisions.h"
#include "guard/exclude.h"
#include "guard/marks.h"
#include "guard/repository.h"
#include "guard/rules.h"
#include "guard/shelf.h"
#include "store/store.h"

static int running_fd = -1;

static int open_record(const struct guard *guard, const char *name, int flags)
{
	auto_free char *path = path_join(guard->state, name);

	return file_open(AT_FDCWD, path, flags | O_CREAT);
}

bool records_is_idle(const struct guard *guard)
{
	auto_close int fd = open_record(guard, "running", O_RDONLY);

	return flock(fd, LOCK_EX | LOCK_NB) == 0;
}

bool records_enter(struct guard *guard)
{
	bool alone = records_is_idle(guard);

	running_fd = open_record(guard, "running", O_RDONLY);
	flock(running_fd, LOCK_SH);
	return alone;
}

bool records_leave(struct guard *guard)
{
	close(take_fd(&running_fd));
	return records_is_idle(guard);
}

/* A record is fields, each a path as guard_relative() gives it. */
static strings read_paths(const struct guard *guard, const char *name)
{
	auto_free char *path = path_join(guard->state, name);
	auto_content record = content_read(path);
	strings paths = buffer_fields(&record.bytes);

	list_each (field, &paths)
		*field = path_absolute(guard->host->project, *field);
	return paths;
}

strings records_read_places(const struct guard *guard)
{
	return read_paths(guard, "places");
}

void records_write_places(const struct guard *guard, const strings *paths)
{
	auto_free char *name = path_join(guard->state, "places");
	strings all = { 0 }, earlier = records_read_places(guard);
	struct buffer record = { 0 };
	auto_content old = content_read(name);

	list_append(&all, paths);
	/* Those in a share that this run did not have. */
	list_each (path, &earlier)
		if (!rules_around(&guard->roots, *path) && !strings_have(&all, *path))
			list_add(&all, *path);
	strings_sort(&all);
	list_each (path, &all)
		buffer_add_field(&record, guard_relative(guard->host, *path));
	if (!old.mode || !content_same(&old, &(struct content){ old.mode, record }))
		content_write(name, S_IFREG | 0600, record.data, record.length);
}

time_t records_read_searched(const struct guard *guard)
{
	auto_free char *name = path_join(guard->state, "searched"),
		       *start = text_format("%" PRIx64 " ", guard->hash);
	auto_free char *text = file_read_text(AT_FDCWD, name, 100);

	return text && text_after(text, start) ? strtol(text + strlen(start), NULL, 10) : 0;
}

void records_write_searched(const struct guard *guard, time_t moment)
{
	auto_free char *text = text_format("%" PRIx64 " %-20jd\n", guard->hash, (intmax_t)moment);
	auto_close int fd = open_record(guard, "searched", O_WRONLY);

	file_write(fd, text, strlen(text));
}

int records_note_placeholder(const struct guard *guard, const char *path)
{
	auto_close int fd = open_record(guard, "placeholders", O_WRONLY | O_APPEND);
	const char *relative = guard_relative(guard->host, path);

	return fd < 0 ? -1 : file_write(fd, relative, strlen(relative) + 1);
}

strings records_list_placeholders(const struct host *host)
{
	auto_free char *path = store_path(host, "guard/placeholders");
	struct content record = content_read(path);

	return buffer_fields(&record.bytes);
}

int records_make_placeholder(const struct guard *guard, const char *path, bool directory)
{
	auto_free char *parent = path_parent(path);
	auto_close int parent_fd = file_open_parent(AT_FDCWD, path);

	if (parent_fd < 0 && errno == ENOENT && records_make_placeholder(guard, parent, true) == 0)
		parent_fd = file_open_parent(AT_FDCWD, path);
	if (parent_fd < 0 || records_note_placeholder(guard, path) < 0)
		return -1;
	if (directory)
		return mkdirat(parent_fd, path_name(path), 0777) < 0 && errno != EEXIST ? -1 : 0;

	auto_close int fd =
		openat(parent_fd, path_name(path), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (fd < 0)
		return errno == EEXIST ? 0 : -1;
	/* The sandbox reads the git directory of a repository that it has made without a cover. */
	if (!rules_classify(guard, path).in_git && !repository_is_new(guard, path))
		exclude_add(path);
	return 0;
}

void records_tidy(struct guard *guard)
{
	auto_free char *name = path_join(guard->state, "placeholders");
	strings placeholders = read_paths(guard, "placeholders"),
		lifted = shelf_list(guard->host, SHELF_LIFTED);
	struct stat status;

	list_each (path, &lifted) {
		auto_free char *kept = shelf_path(guard->host, SHELF_LIFTED, *path);
		auto_content now = content_read(*path), hosts = content_read(kept);
		bool changed = now.mode && !content_same(&now, &hosts);

		if (changed)
			guard_say(
				guard,
				"%s changed while a sandbox's git had it uncovered, and was never judged; "
				"'dev-sandbox review --rejected' has the earlier version",
				guard_relative(guard->host, *path));
		if ((changed	? decision_reject(guard, *path, kept)
		     : now.mode ? 0
				: content_copy(kept, *path)) == 0)
			shelf_remove(guard->host, SHELF_LIFTED, *path);
	}
	for (size_t i = placeholders.count; i-- > 0;)
		if (file_status(AT_FDCWD, placeholders.items[i], &status) == 0 &&
		    (S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && !status.st_size)))
			content_remove(placeholders.items[i],
				       S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0);
	list_each (path, &placeholders)
		exclude_remove(*path);
	content_remove(name, 0);
	marks_update(guard, MARKS_OF_SUBMODULES_TOO);
	strings_free(&placeholders);
	strings_free(&lifted);
}
