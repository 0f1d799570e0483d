#include "guard/held.h"

#include <sha2.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/tree.h"
#include "guard/gitconfig.h"
#include "guard/plan.h"
#include "store/store.h"

/* A snapshot of one file, without its content. */
#define RECORD "record"

enum {
	ID_LENGTH = 32,
	COPY_SIZE_MAX = 1 << 30
};

/* SHELF/ID. Allocated. */
static char *name_of(const char *shelf, const struct guard_entry *file)
{
	struct guard_entry bare = { ROLE_OTHER, file->path, file->content, file->length,
				    file->mode & (S_IFMT | S_IXUSR) };
	struct buffer text = snapshot_text(&(struct snapshot){ .files = { &bare, 1 } });
	auto_free uint8_t *bytes = (uint8_t *)text.data;
	auto_free char *hash = must(SHA256Data(bytes, text.length, NULL));

	return text_format("%s/%.*s", shelf, ID_LENGTH, hash);
}

bool held_has(const struct site *site, const char *shelf, const struct guard_entry *file)
{
	auto_free char *name = name_of(shelf, file);

	return faccessat(site->guard_fd, name, F_OK, 0) == 0;
}

int held_approve(const struct site *site, const struct guard_entry *file, struct error *err)
{
	auto_free char *name = name_of(HELD_ACCEPTED, file);

	mkdirat(site->guard_fd, HELD_ACCEPTED, 0700);
	if (mknodat(site->guard_fd, name, S_IFREG | 0600, 0) < 0 && errno != EEXIST)
		return error_errno(err, "cannot remember that %s is accepted", file->path);
	return 0;
}

/* For a file that is too large or closed to be read. A FIFO or socket has no content to save. */
static int move_in(const struct site *site, struct guard_entry *record, int dir_fd)
{
	auto_close int parent_fd = file_open_parent(site->project_fd, record->path);
	const char *name = path_name(record->path);
	auto_close int handle_fd = file_open(parent_fd, name, O_PATH | O_NOFOLLOW);
	auto_free char *handle = file_fd_path(handle_fd);
	struct stat status;

	if (handle_fd < 0 || fstat(handle_fd, &status) < 0)
		return -1;
	record->mode = S_IFREG | (status.st_mode & 0777);
	if (!S_ISREG(status.st_mode))
		return file_replace(dir_fd, HELD_CONTENT, "", 0, 0600);
	chmod(handle, 0600);
	/* Copying is preferred, since the sandbox may have another name for the file. */
	if (status.st_size > COPY_SIZE_MAX)
		return renameat(parent_fd, name, dir_fd, HELD_CONTENT);

	auto_close int from_fd = open(handle, O_RDONLY | O_CLOEXEC);
	auto_close int to_fd = file_open(dir_fd, HELD_CONTENT, O_WRONLY | O_CREAT | O_TRUNC);

	return file_print(from_fd, to_fd) < 0 ? -1 : fdatasync(to_fd);
}

int held_add(const struct site *site, const char *shelf, const struct guard_entry *file,
	     const struct guard_entry *instead, struct error *err)
{
	auto_free char *name = name_of(shelf, file);
	auto_close int fd = file_make_directory(site->guard_fd, name, 0700);
	struct guard_entry record = { file->tag, file->path, "", 0, file->mode };

	if (fd >= 0)
		unlinkat(fd, HELD_INSTEAD, 0);
	if (fd < 0 ||
	    (file->mode ? file_replace(fd, HELD_CONTENT, file->content, file->length, 0600)
			: move_in(site, &record, fd)) < 0 ||
	    (instead &&
	     file_replace(fd, HELD_INSTEAD, instead->content, instead->length, 0600) < 0))
		return error_errno(err, "cannot save %s", file->path);
	/* Last, so that whatever has a record is whole. */
	return snapshot_save(fd, RECORD, &(struct snapshot){ .files = { &record, 1 } }, err);
}

int held_reject(const struct site *site, struct held *held, struct error *err)
{
	auto_free char *name =
		text_format(GUARD_DIRECTORY "/" HELD_REJECTED "/%s", path_name(held->directory));
	char *directory = store_path(site->host, name);

	mkdirat(site->guard_fd, HELD_REJECTED, 0700);
	/* If one of that name is there, it has the same content. */
	if (rename(held->directory, directory) < 0 &&
	    (errno != ENOTEMPTY || tree_remove(AT_FDCWD, held->directory) < 0))
		return error_errno(err, "cannot reject %s", held->path);
	held->directory = directory;
	return 0;
}

static int compare_held(const void *first, const void *second)
{
	const struct held *a = first, *b = second;
	int64_t a_ns = clock_ns(a->time), b_ns = clock_ns(b->time);
	int by_path = strcmp(a->path, b->path);

	return by_path ? by_path : (a_ns > b_ns) - (a_ns < b_ns);
}

static bool is_file(int dir_fd, const char *name, struct stat *status)
{
	return file_status(dir_fd, name, status) == 0 && S_ISREG(status->st_mode);
}

/* It may come from a backup, and so be anything. Returns 0 if it has no record yet. */
static int read_held(const char *directory, struct held *held, struct error *err)
{
	auto_close int fd = file_open(AT_FDCWD, directory, O_PATH | O_DIRECTORY);
	struct snapshot record;
	struct stat status;
	int loaded = snapshot_load(fd, RECORD, &record, err);

	if (loaded <= 0)
		return loaded;

	const struct guard_entry *file = record.files.items;

	if (record.files.count != 1 || !(S_ISREG(file->mode) || S_ISLNK(file->mode)))
		return error_set(err, "its " RECORD " describes no file or link");
	if (file_status(fd, HELD_INSTEAD, &status) == 0 && !S_ISREG(status.st_mode))
		return error_set(err, "'" HELD_INSTEAD "' is not a plain file");
	if (!is_file(fd, HELD_CONTENT, &status) || !is_file(fd, RECORD, &status))
		return error_set(err, "'" HELD_CONTENT "' is not a plain file");
	*held = (struct held){ file->path, directory, file->mode, (enum role)file->tag,
			       status.st_mtim };
	return 1;
}

int held_find(const struct host *host, const char *shelf, held_list *found, struct error *err)
{
	auto_free char *guard = store_path(host, GUARD_DIRECTORY), *top = path_join(guard, shelf);
	auto_close int top_fd = file_open(AT_FDCWD, top, O_PATH | O_DIRECTORY);
	strings ids = { 0 };

	*found = (held_list){ 0 };
	if (top_fd < 0 ? errno != ENOENT : file_list(top_fd, &ids) < 0)
		return error_errno(err, "cannot read %s", top);
	list_each (id, &ids) {
		const char *directory = path_join(top, *id);
		struct error cause;
		struct held held = { 0 };
		int result = read_held(directory, &held, &cause);

		/* One that is damaged must not hide the others. */
		if (result < 0)
			say("passed over %s: %s; look at it, and remove it", directory, cause.text);
		if (result > 0)
			list_add(found, held);
	}
	list_sort(found, compare_held);
	return 0;
}

char *held_diff(const struct host *host, const struct held *held)
{
	auto_free char *content = path_join(held->directory, HELD_CONTENT);
	auto_free char *instead = path_join(held->directory, HELD_INSTEAD);
	auto_free char *path = text_printable(held->path);
	bool created = access(instead, F_OK) < 0;
	const char *arguments[] = {
		"diff", "--no-index", "--text", "--", created ? "/dev/null" : instead, content, NULL
	};
	struct buffer diff = { 0 }, text = { 0 };
	struct stat status;
	int result = stat(content, &status) == 0 && status.st_size <= SNAPSHOT_FILE_MAX
			     ? git_run(host, arguments, &diff)
			     : -1;
	const char *hunks = diff.data ? strstr(diff.data, "\n@@") : NULL;

	buffer_format(&text, "--- %s\n+++ %s%s\n", created ? "/dev/null" : path, path,
		      S_ISLNK(held->mode)    ? "\t(a symbolic link)"
		      : held->mode & S_IXUSR ? "\t(executable)"
					     : "");
	if (result != 0 && result != 1)
		buffer_format(&text, "It is too large to show, or git is missing. It is in %s\n",
			      text_printable(content));
	else if (hunks)
		buffer_add_printable(&text, hunks + 1,
				     diff.length - (size_t)(hunks + 1 - diff.data), "\t\n");
	free(diff.data);
	return buffer_take(&text);
}
