#include "guard/view.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/walk.h"
#include "guard/covers.h"
#include "guard/decisions.h"
#include "guard/git_view.h"
#include "guard/history.h"
#include "guard/layer.h"
#include "guard/marks.h"
#include "guard/places.h"
#include "guard/repository.h"
#include "guard/rules.h"
#include "guard/shelf.h"

enum {
	LATELY_MS = 20
};

static struct {
	struct guard *guard;
	const char *scratch;
	/* Paths with a pending version that has not been judged since it changed. */
	strings written;
	/*
	 * The host's guarded files and directories that the sandbox has removed. Programs remove a
	 * file to write it anew, and then the host must keep its own, so removals pass with a
	 * delay.
	 */
	strings removed;
	uint64_t last_written;
	int64_t last_written_ms;
} view;

void view_start(struct guard *guard, const char *scratch)
{
	view.guard = guard;
	view.scratch = scratch;
	git_view_start(guard, scratch);
}

char *view_list_path(void)
{
	return path_join(view.scratch, "list");
}

static void add_path(strings *paths, const char *path)
{
	if (!strings_have(paths, path))
		list_add(paths, text_copy(path));
}

static void forget_path(strings *paths, const char *path)
{
	for (size_t i = 0; i < paths->count; i++)
		if (text_equal(paths->items[i], path)) {
			free((char *)paths->items[i]);
			memmove(&paths->items[i], &paths->items[i + 1],
				(paths->count-- - i) * sizeof(char *));
			return;
		}
}

static char *pending_path(const char *path)
{
	return shelf_path(view.guard->host, SHELF_PENDING, path);
}

static bool exists(const char *path)
{
	struct stat status;

	return file_status(AT_FDCWD, path, &status) == 0;
}

static void write_list(const char *path)
{
	struct buffer text = { 0 };

	view_settle();

	strings groups = shelf_groups(view.guard->host);

	list_each (group, &groups) {
		buffer_add_printable(&text, *group, strlen(*group), "");
		buffer_add_text(&text, "\n");
	}
	content_write(path, S_IFREG | 0444, text.data, text.length);
	free(text.data);
	strings_free(&groups);
}

/* The file that the sandbox sees at `path`. Allocated, and perhaps missing; or NULL. */
static char *backing_of(const char *path)
{
	auto_free char *pending = pending_path(path), *stand_in = git_view_stand_in(path);
	struct stat status;

	if (path_below(path, view.scratch))
		write_list(path);
	if (stand_in)
		return take_text(&stand_in);
	if (file_status(AT_FDCWD, pending, &status) == 0) {
		if (!S_ISDIR(status.st_mode))
			layer_refresh(view.guard, path);
		/* In a git directory, every directory is the host's. */
		if (S_ISDIR(status.st_mode)
			    ? !exists(path) && !rules_classify(view.guard, path).in_git
			    : exists(pending))
			return take_text(&pending);
	}
	errno = ENOENT;
	return strings_have(&view.removed, path) ? NULL : text_copy(path);
}

int view_status(const char *path, struct stat *status)
{
	auto_free char *backing = backing_of(path);

	return backing ? file_status(AT_FDCWD, backing, status) : -1;
}

char *view_read_link(const char *path)
{
	auto_free char *backing = backing_of(path);
	auto_close int fd = backing ? file_open(AT_FDCWD, backing, O_PATH | O_NOFOLLOW) : -1;

	return fd < 0 ? NULL : file_read_link(fd, "");
}

static int list_directory(const char *path, const char *directory, bool pending,
			  view_entries *entries)
{
	int fd = file_open(AT_FDCWD, directory, O_RDONLY | O_DIRECTORY);
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);
	size_t known = entries->count;
	struct stat status;

	if (!listing)
		return -1;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		auto_free char *child = path_join(path, entry->d_name);
		bool skipped = text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..") ||
			       (pending ? view_status(child, &status) < 0
					: strings_have(&view.removed, child));

		for (size_t i = 0; i < known && !skipped; i++)
			skipped = text_equal(entries->items[i].name, entry->d_name);
		if (!skipped)
			list_add(entries, (struct view_entry){
						  text_copy(entry->d_name),
						  pending ? (unsigned char)IFTODT(status.st_mode)
							  : entry->d_type });
	}
	return closedir(listing);
}

int view_list(const char *path, view_entries *entries)
{
	auto_free char *pending = pending_path(path);
	int in_layer = list_directory(path, pending, true, entries);

	return list_directory(path, path, false, entries) < 0 ? in_layer : 0;
}

void view_entries_free(view_entries *entries)
{
	list_each (entry, entries)
		free((char *)entry->name);
	free(entries->items);
	*entries = (view_entries){ 0 };
}

/* Among refs no name is guarded, so no git directory may come to be there. */
static bool completes_git_dir(const char *path, struct guarded guarded)
{
	auto_free char *parent = path_parent(path);
	const char *name = path_name(parent);

	return guarded.in_git &&
	       (guarded.among_refs || text_equal(name, "modules") ||
		text_equal(name, "worktrees")) &&
	       repository_looks_like_one(parent, path_name(path));
}

static int refuse_unless_template(struct walk *walk, int dir_fd, const char *name,
				  const struct stat *status)
{
	return S_ISDIR(status->st_mode) || text_ends_with(name, ".sample") ||
			       text_equal(name, "exclude") || !strchr(walk->path.data, '/')
		       ? 0
		       : -1;
}

/* Until a submodule's or worktree's git directory has its HEAD, a `hooks` in it is just a name. */
static bool starts_git_dir_too_late(const char *path)
{
	if (strcasecmp(path_name(path), "HEAD") != 0 || exists(path) ||
	    !(strstr(path, "/modules/") || strstr(path, "/worktrees/")))
		return false;

	auto_close int fd = file_open_parent(AT_FDCWD, path);
	struct walk walk = { refuse_unless_template };
	int result = walk_inside(&walk, fd);

	free(walk.path.data);
	return result < 0;
}

/* Every change starts here. */
static int permit(const char *path, struct guarded *guarded)
{
	*guarded = rules_classify(view.guard, path);
	if (path_below(path, view.scratch) || covers_is_shadowed(path))
		return error_code(EROFS);
	return git_view_is_protected(path) ? error_code(EBUSY) : 0;
}

static int permit_writing(const char *path, struct guarded *guarded)
{
	if (permit(path, guarded) < 0)
		return -1;
	if (completes_git_dir(path, *guarded) ||
	    (guarded->in_git && !guarded->among_refs && starts_git_dir_too_late(path)))
		return error_code(EPERM);
	return guarded->in_git ? history_note_file(view.guard, path) : 0;
}

static void note_written(const char *path)
{
	forget_path(&view.removed, path);
	add_path(&view.written, path);
	view.last_written = text_hash(path);
	view.last_written_ms = loop_now_ms();
}

bool view_was_written_lately(const char *path)
{
	return view.last_written == text_hash(path) &&
	       loop_now_ms() - view.last_written_ms < LATELY_MS;
}

/* Makes the pending version exist, if the sandbox sees a file at `path`. Needs guard_lock(). */
static int copy_up(const char *path)
{
	auto_free char *backing = backing_of(path), *pending = pending_path(path);

	if (!text_equal(backing, pending) &&
	    layer_begin(view.guard, path, backing && exists(backing) ? backing : NULL) < 0)
		return -1;
	return 0;
}

static int open_file(const char *file, int flags, mode_t mode)
{
	auto_close int parent_fd = file_open_parent(AT_FDCWD, file);
	int kept = O_ACCMODE | O_CREAT | O_EXCL | O_APPEND;
	auto_close int fd =
		parent_fd < 0
			? -1
			: openat(parent_fd, path_name(file),
				 (flags & kept) | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, mode & 0777);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return -1;
	/* Its other name may be guarded, or belong to a checkpoint. */
	if (!S_ISREG(status.st_mode) ||
	    (status.st_nlink > 1 && flags & (O_WRONLY | O_RDWR | O_TRUNC)))
		return error_code(EPERM);
	return flags & O_TRUNC && ftruncate(fd, 0) < 0 ? -1 : take_fd(&fd);
}

static int open_pending(const char *path, int flags, mode_t mode)
{
	auto_free char *pending = pending_path(path);

	guard_lock(view.guard);

	int fd = copy_up(path) < 0 ? -1 : open_file(pending, flags, mode);

	guard_unlock(view.guard);
	if (fd >= 0)
		note_written(path);
	return fd;
}

int view_open(const char *path, int flags, mode_t mode, pid_t pid)
{
	struct guarded guarded;

	if (covers_is_shadowed(path))
		return error_code(EACCES);
	if (!(flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC))) {
		git_view_reading(path, pid);

		auto_free char *backing = backing_of(path);

		return backing ? open_file(backing, flags, 0) : -1;
	}
	if (permit_writing(path, &guarded) < 0)
		return -1;
	if (git_view_is_lock(path)) {
		auto_free char *own = git_view_lock(path, flags, pid);

		return own ? open_file(own, flags & ~O_EXCL, mode) : -1;
	}
	/* An index arrives by a rename, which is when it is checked. */
	if (guarded.role == ROLE_INDEX)
		return error_code(EPERM);
	return guarded.role ? open_pending(path, flags, mode) : open_file(path, flags, mode);
}

int view_open_to_change(const char *path)
{
	auto_free char *backing = backing_of(path);
	struct guarded guarded;
	struct stat status;

	if (!backing || permit(path, &guarded) < 0 || file_status(AT_FDCWD, backing, &status) < 0)
		return -1;
	if (S_ISLNK(status.st_mode) || (git_view_is_lock(path) && text_equal(backing, path)))
		return error_code(EPERM);
	if (S_ISREG(status.st_mode) && guarded.role && guarded.role != ROLE_INDEX &&
	    !git_view_is_lock(path))
		return open_pending(path, O_RDONLY, 0);
	return file_open(AT_FDCWD, backing, O_RDONLY);
}

static bool is_seen(const char *path)
{
	struct stat status;

	return view_status(path, &status) == 0;
}

int view_make_directory(const char *path, mode_t mode)
{
	struct guarded guarded;

	if (permit_writing(path, &guarded) < 0)
		return -1;
	if (is_seen(path))
		return error_code(EEXIST);

	auto_free char *made = guarded.role == ROLE_FILE ? pending_path(path) : text_copy(path);
	auto_free char *parent = path_parent(made);
	auto_close int parent_fd = file_make_directory(AT_FDCWD, parent, 0777);
	struct stat status;

	if (strings_have(&view.removed, path)) {
		if (file_status(AT_FDCWD, path, &status) == 0 && S_ISDIR(status.st_mode)) {
			forget_path(&view.removed, path);
			return 0;
		}
		view_settle();
	}
	if (parent_fd < 0 || mkdirat(parent_fd, path_name(path), mode & 07777) < 0)
		return -1;
	if (!guarded.place_length)
		places_exempt_data(path);
	return 0;
}

/* The host's programs would follow a link, so each one is pending. */
int view_make_link(const char *path, const char *target)
{
	auto_free char *pending = pending_path(path);
	struct guarded guarded;

	if (permit_writing(path, &guarded) < 0)
		return -1;
	if (is_seen(path))
		return error_code(EEXIST);
	if (git_view_is_lock(path) || guarded.role == ROLE_INDEX)
		return error_code(EPERM);
	guard_lock(view.guard);

	int result = layer_begin(view.guard, path, NULL) < 0
			     ? -1
			     : content_write(pending, S_IFLNK, target, strlen(target));

	guard_unlock(view.guard);
	if (result == 0)
		note_written(path);
	return result;
}

/* Whether the sandbox's changes at `path` go straight to the host. */
static bool is_direct(const char *path)
{
	return !rules_classify(view.guard, path).role && !git_view_is_lock(path) &&
	       !shelf_has(view.guard->host, SHELF_PENDING, path);
}

static bool is_regular(const char *path)
{
	struct stat status;

	return file_status(AT_FDCWD, path, &status) == 0 && S_ISREG(status.st_mode);
}

int view_hard_link(const char *from, const char *path)
{
	struct guarded guarded;

	if (permit(from, &guarded) < 0 || permit_writing(path, &guarded) < 0)
		return -1;
	if (!is_direct(from) || !is_direct(path) || !is_regular(from))
		return error_code(EPERM);

	auto_close int from_fd = file_open_parent(AT_FDCWD, from),
		       to_fd = file_open_parent(AT_FDCWD, path);

	return linkat(from_fd, path_name(from), to_fd, path_name(path), 0);
}

int view_remove(const char *path)
{
	auto_free char *pending = pending_path(path);
	struct guarded guarded;

	if (permit(path, &guarded) < 0 || !is_seen(path))
		return -1;
	if (git_view_is_lock(path))
		return git_view_unlock(path);
	guard_lock(view.guard);

	/* The directories around it stay, as the sandbox still sees them. */
	bool was_pending = content_remove(pending, 0) == 0;

	if (was_pending)
		layer_drop(view.guard, path);
	guard_unlock(view.guard);
	if (was_pending)
		note_written(path);
	if (!guarded.role || guarded.role == ROLE_INDEX)
		return content_remove(path, 0) < 0 && !was_pending ? -1 : 0;
	if (exists(path))
		add_path(&view.removed, path);
	return 0;
}

static void pass_removals(const char *directory)
{
	strings later = { 0 };

	list_each (path, &view.removed) {
		if (!path_below(*path, directory)) {
			list_add(&later, text_copy(*path));
			continue;
		}

		auto_content hosts = content_read(*path);

		if (shelf_has(view.guard->host, SHELF_PENDING, *path))
			continue;
		/* So that it can come back, as after `git stash pop`. */
		if (hosts.bytes.length && rules_role_by_name(*path) == ROLE_FILE)
			decision_add(view.guard, DECIDED_ACCEPTED, *path, &hosts);
		content_remove(*path, hosts.mode ? 0 : AT_REMOVEDIR);
	}
	strings_free(&view.removed);
	view.removed = later;
}

int view_remove_directory(const char *path)
{
	auto_free char *pending = pending_path(path);
	view_entries entries = { 0 };
	struct guarded guarded;

	if (permit(path, &guarded) < 0 || view_list(path, &entries) < 0)
		return -1;

	size_t count = entries.count;

	view_entries_free(&entries);
	if (count)
		return error_code(ENOTEMPTY);
	content_remove(pending, AT_REMOVEDIR);
	if (guarded.role == ROLE_FILE) {
		if (exists(path))
			add_path(&view.removed, path);
		return 0;
	}
	pass_removals(path);
	return content_remove(path, AT_REMOVEDIR);
}

static int rename_file(const char *from, const char *to)
{
	auto_free char *parent = path_parent(to);
	auto_close int from_fd = file_open_parent(AT_FDCWD, from);
	auto_close int to_fd = file_make_directory(AT_FDCWD, parent, 0777);

	return renameat(from_fd, path_name(from), to_fd, path_name(to));
}

/* A HEAD could complete a git directory, and an object would not be noted as the sandbox's. */
static int refuse_guarded(struct walk *walk, int dir_fd, const char *name,
			  const struct stat *status)
{
	return is_direct(walk->path.data) && !S_ISLNK(status->st_mode) &&
			       strcasecmp(name, "HEAD") != 0 &&
			       !strcasestr(walk->path.data, "/objects/")
		       ? 0
		       : -1;
}

static int note_moved(struct walk *walk, int dir_fd, const char *name, const struct stat *status)
{
	if (!S_ISDIR(status->st_mode))
		note_written(walk->path.data);
	return 0;
}

static int walk_as(const char *directory, const char *path, walk_visitor *visit)
{
	auto_close int fd = file_open(AT_FDCWD, directory, O_PATH | O_DIRECTORY);
	struct walk walk = { visit };

	buffer_add_text(&walk.path, path);

	int result = walk_inside(&walk, fd);

	free(walk.path.data);
	return result;
}

/* With EXDEV, `mv` copies file by file, and each gets its own check. */
static int rename_directory(const char *from, const char *path)
{
	auto_free char *old = pending_path(from), *new = pending_path(path);

	if (!exists(from) && !exists(path) && rules_classify(view.guard, path).role == ROLE_FILE)
		return rename_file(old, new) < 0 ? -1 : walk_as(new, path, note_moved);
	if (!is_direct(from) || !is_direct(path) || exists(old) ||
	    walk_as(from, from, refuse_guarded) < 0 || walk_as(from, path, refuse_guarded) < 0)
		return error_code(EXDEV);
	return rename_file(from, path);
}

/* The sandbox may still have the old file open, so what goes to or from the host is a copy. */
static int rename_by_copying(const char *from, const char *backing, const char *path, bool link)
{
	auto_free char *old = pending_path(from), *new = pending_path(path);

	if (is_direct(path) && !link)
		return content_copy(backing, path) < 0 ? -1 : view_remove(from);
	guard_lock(view.guard);

	int result = layer_begin(view.guard, path, NULL);

	if (result == 0)
		result = text_equal(backing, old) ? rename_file(old, new)
						  : content_copy(backing, new);
	if (result == 0 && text_equal(backing, old))
		layer_drop(view.guard, from);
	guard_unlock(view.guard);
	if (result < 0)
		return -1;
	note_written(path);
	return is_seen(from) && view_remove(from) < 0 ? -1 : 0;
}

int view_rename(const char *from, const char *path, unsigned flags)
{
	git_view_claim_lock(from);

	auto_free char *backing = backing_of(from);
	struct guarded source, guarded;
	struct stat status;

	if (flags & ~(unsigned)RENAME_NOREPLACE)
		return error_code(EINVAL);
	if (!backing || file_status(AT_FDCWD, backing, &status) < 0 || permit(from, &source) < 0 ||
	    permit_writing(path, &guarded) < 0)
		return -1;
	if (flags && is_seen(path))
		return error_code(EEXIST);
	if (S_ISDIR(status.st_mode))
		return rename_directory(from, path);
	if (is_direct(from) && is_direct(path) && S_ISREG(status.st_mode))
		return rename_file(from, path);
	if (git_view_is_lock(from) && text_equal(backing, from))
		return error_code(EBUSY);
	if (guarded.role == ROLE_INDEX || git_view_is_lock(path) ||
	    (guarded.role == ROLE_CONFIG && S_ISREG(status.st_mode))) {
		if (git_view_replace(path, from, backing) < 0)
			return -1;
		forget_path(&view.removed, path);
		return is_seen(from) && !git_view_is_lock(from) ? view_remove(from) : 0;
	}
	if (rename_by_copying(from, backing, path, S_ISLNK(status.st_mode)) < 0)
		return -1;
	view_closed(path);
	return 0;
}

/* The host's git needs its metadata at once. Other files wait until their writer has paused. */
void view_closed(const char *path)
{
	if (strings_have(&view.written, path) && rules_classify(view.guard, path).in_git &&
	    layer_settle(view.guard, path, -1))
		forget_path(&view.written, path);
}

bool view_is_unsettled(void)
{
	return view.written.count || view.removed.count;
}

void view_settle(void)
{
	strings written = view.written;

	if (!view_is_unsettled())
		return;
	view.written = (strings){ 0 };
	pass_removals("/");
	list_each (path, &written)
		if (!layer_settle(view.guard, *path, -1))
			add_path(&view.written, *path);
	if (written.count && !git_view_has_locks() && !marks_update(view.guard, MARKS_OF_FILES))
		add_path(&view.written, written.items[0]);
	strings_free(&written);
}
