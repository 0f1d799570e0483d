#include "guard/git_view.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/file.h"
#include "base/path.h"
#include "guard/covers.h"
#include "guard/exclude.h"
#include "guard/history.h"
#include "guard/layer.h"
#include "guard/lift.h"
#include "guard/marks.h"
#include "guard/outside.h"
#include "guard/places.h"
#include "guard/repository.h"
#include "guard/rules.h"
#include "guard/settings.h"
#include "guard/shelf.h"

#define GITLINK 0160000

enum {
	/* A younger lock of someone else's may well be in use. */
	STALE_LOCK_S = 5,
	LOCK_WAIT_MS = 100
};

struct lock {
	/* Of the locked file. */
	char *path;
	/* The host's lock. */
	int fd;
};

static struct {
	struct guard *guard;
	const char *scratch;
	LIST(struct lock) locks;
	/* Those that were held when their directory got its cover, by their own paths. */
	LIST(struct lock) inherited;
	/* The index that was last shown without its marks: its path and stamp. */
	char *unmarked;
} git;

void git_view_start(struct guard *guard, const char *scratch)
{
	git.guard = guard;
	git.scratch = scratch;
}

static char *scratch_for(const char *path)
{
	return text_format("%s/%016" PRIx64, git.scratch, text_hash(path));
}

/* The file that `path` locks. Allocated, or NULL. */
static char *locked_by(const char *path)
{
	size_t length = strlen(path), suffix = strlen(".lock");

	return length > suffix && !strcasecmp(path + length - suffix, ".lock")
		       ? text_slice(path, length - suffix)
		       : NULL;
}

bool git_view_is_lock(const char *path)
{
	auto_free char *locked = locked_by(path);

	if (!locked)
		return false;

	struct guarded guarded = rules_classify(git.guard, locked);

	return guarded.in_git && guarded.role && guarded.role != ROLE_GITFILE;
}

bool git_view_has_locks(void)
{
	return git.locks.count;
}

static void forget(struct lock *lock)
{
	auto_free char *name = text_format("%s.lock", lock->path), *own = scratch_for(name);

	content_remove(own, 0);
	close(lock->fd);
	free(lock->path);
	*lock = git.locks.items[--git.locks.count];
}

/* The user may have removed the host's lock, and then the sandbox's is gone too. */
static struct lock *own_lock(const char *path)
{
	auto_free char *locked = git.locks.count ? locked_by(path) : NULL;
	struct stat status;

	list_each (lock, &git.locks) {
		if (!text_equal(lock->path, locked))
			continue;
		if (fstat(lock->fd, &status) == 0 && status.st_nlink)
			return lock;
		forget(lock);
		break;
	}
	return NULL;
}

char *git_view_lock(const char *path, int flags, pid_t pid)
{
	auto_free char *locked = locked_by(path);

	if (own_lock(path)) {
		errno = EEXIST;
		return flags & O_EXCL ? NULL : scratch_for(path);
	}
	errno = EPERM;

	int fd = flags & O_CREAT ? repository_lock(locked, 0) : -1;

	if (fd < 0)
		return NULL;
	if (text_equal(path_name(locked), "index"))
		lift_for_checkout(locked, pid);
	list_add(&git.locks, (struct lock){ take_text(&locked), fd });
	return scratch_for(path);
}

void git_view_inherit_locks(const char *git_dir)
{
	strings names = file_names(AT_FDCWD, git_dir);

	list_each (name, &names) {
		auto_free char *path = path_join(git_dir, *name);
		int fd = git_view_is_lock(path) ? file_open(AT_FDCWD, path, O_PATH) : -1;

		if (fd >= 0)
			list_add(&git.inherited, (struct lock){ take_text(&path), fd });
	}
	strings_free(&names);
}

static bool is_still_at(int fd, const char *path)
{
	struct stat held, named;

	return fstat(fd, &held) == 0 && file_status(AT_FDCWD, path, &named) == 0 &&
	       held.st_ino == named.st_ino;
}

/* The sandbox may still have the file open, so the host gets a new one in its place. */
void git_view_claim_lock(const char *path)
{
	list_each (lock, &git.inherited) {
		if (!text_equal(lock->path, path) || !is_still_at(lock->fd, path))
			continue;

		auto_free char *locked = locked_by(path), *own = scratch_for(path);
		bool moved = content_copy(path, own) == 0 && content_remove(path, 0) == 0;
		int fd = moved ? repository_lock(locked, 0) : -1;

		if (fd >= 0)
			list_add(&git.locks, (struct lock){ take_text(&locked), fd });
	}
}

static void release(struct lock *lock)
{
	bool lifted = lift_end(lock->path, NULL);

	repository_unlock(lock->path);
	forget(lock);
	if (lifted && !git.locks.count)
		marks_update(git.guard, MARKS_OF_FILES);
}

int git_view_unlock(const char *path)
{
	git_view_claim_lock(path);

	struct lock *lock = own_lock(path);
	struct stat status;

	if (lock) {
		release(lock);
		return 0;
	}
	if (file_status(AT_FDCWD, path, &status) == 0 &&
	    time(NULL) - status.st_ctime < STALE_LOCK_S)
		return error_code(EBUSY);
	return content_remove(path, 0);
}

void git_view_unlock_all(void)
{
	while (git.locks.count) {
		auto_free char *name = text_format("%s.lock", git.locks.items[0].path);
		struct lock *lock = own_lock(name);

		if (lock)
			release(lock);
	}
}

/* The worktree's `gitdir`, if `path` is that or lies beside it, and its work tree is out of sight.
 */
static char *unseen_worktree(const char *path)
{
	const char *name = strstr(path, "/worktrees/"), *later;

	while (name && (later = strstr(name + 1, "/worktrees/")))
		name = later;
	if (!name || !rules_classify(git.guard, path).in_git)
		return NULL;

	const char *end = strchrnul(name + strlen("/worktrees/"), '/');
	auto_free char *back = text_format("%.*s/gitdir", (int)(end - path), path);
	auto_free char *gitfile = repository_named_by(back);

	return gitfile && !covers_is_writable(gitfile) &&
			       outside_worktree_exists(git.guard, gitfile)
		       ? take_text(&back)
		       : NULL;
}

bool git_view_is_protected(const char *path)
{
	auto_free char *back = text_equal(path_name(path), "gitdir") ? unseen_worktree(path) : NULL;

	return text_equal(back, path);
}

static char *without_marks(const char *path)
{
	auto_free char *own = scratch_for(path);
	struct stat status;

	if (!shelf_has(git.guard->host, SHELF_MARKED, path) ||
	    file_status(AT_FDCWD, path, &status) < 0)
		return NULL;

	auto_free char *stamp = file_stamp(&status), *wanted = text_format("%s %s", stamp, path);

	if (text_equal(wanted, git.unmarked))
		return take_text(&own);
	content_remove(own, 0);

	auto_close int fd = file_open(AT_FDCWD, own, O_WRONLY | O_CREAT | O_EXCL);
	bool written = marks_write_without(git.guard, path, fd) == 0 &&
		       futimens(fd, (struct timespec[]){ status.st_atim, status.st_mtim }) == 0;

	free(git.unmarked);
	git.unmarked = written ? take_text(&wanted) : NULL;
	return written ? take_text(&own) : NULL;
}

char *git_view_stand_in(const char *path)
{
	if (own_lock(path))
		return scratch_for(path);
	if (text_equal(path_name(path), "index"))
		return without_marks(path);

	/* Git prunes a worktree whose gitfile it cannot find, so this names a file that is there.
	 */
	auto_free char *text = git_view_is_protected(path)	       ? text_format("%s\n", path)
			       : text_ends_with(path, "/info/exclude") ? exclude_without_ours(path)
								       : NULL;
	auto_free char *own = text ? scratch_for(path) : NULL;
	auto_content shown = own ? content_read(own) : (struct content){ 0 };

	if (own && (!shown.mode || !text_equal(content_text(&shown), text)))
		content_write(own, S_IFREG | 0644, text, strlen(text));
	return take_text(&own);
}

void git_view_reading(const char *path, pid_t pid)
{
	if (text_equal(path_name(path), "index") &&
	    rules_classify(git.guard, path).role == ROLE_INDEX)
		lift_for_clean(path, pid);
}

/*
 * The host's git goes into every submodule of the index. So a new one's git directory is covered
 * first, and without one the entry is a candidate for a mark.
 */
static int note_change(const char *work_tree, const struct index_file *file,
		       const struct index_entry *entry, const struct index_entry *old,
		       strings *candidates)
{
	auto_free char *path = path_join(work_tree, entry->path);

	if (entry->mode == GITLINK) {
		auto_free char *git_dir = path_join(path, ".git");

		if (!(old && old->mode == GITLINK) && !places_cover_submodule(git_dir))
			list_add(candidates, entry->path);
		return 0;
	}
	if (rules_classify(git.guard, path).role != ROLE_FILE)
		return 0;

	auto_free char *id = index_id(&file->index, entry);

	if (history_note_staged(git.guard, id) < 0)
		return -1;
	places_examine_now(path);
	if (!index_file_skips(file, entry))
		list_add(candidates, entry->path);
	return 0;
}

static int note_changes(const char *git_dir, const struct index_file *file, strings *candidates)
{
	auto_free char *work_tree = repository_work_tree(git_dir);
	auto_index before = index_file_load(git_dir);
	const struct index_entry *old = before.index.entries.items;
	size_t left = before.index.entries.count;

	list_each (entry, &file->index.entries) {
		int order = 1;

		for (; left && (order = strcmp(old->path, entry->path)) < 0; left--)
			old++;
		if (work_tree && (order || !index_file_same_content(file, old, entry)) &&
		    note_change(work_tree, file, entry, order ? NULL : old, candidates) < 0)
			return -1;
	}
	return 0;
}

static int replace_index(const char *path, int fd, int lock_fd)
{
	auto_free char *git_dir = path_parent(path);
	auto_index file = { 0 };
	strings candidates = { 0 };
	struct stat status;

	if (fstat(fd, &status) < 0 || index_file_read(fd, git_dir, &file) < 0 ||
	    futimens(lock_fd, (struct timespec[]){ status.st_atim, status.st_mtim }) < 0 ||
	    fchmod(lock_fd, status.st_mode & 0777) < 0)
		return -1;
	/* The shared part of a split index is known by its checksum, so it cannot be written anew.
	 */
	if (strcasecmp(path_name(path), "index") != 0) {
		if (file.indirect)
			return error_code(EPERM);
		return index_file_write(&file, &candidates, &candidates, lock_fd) < 0
			       ? -1
			       : repository_commit(path);
	}
	lift_end(path, &file);

	int result = note_changes(git_dir, &file, &candidates) < 0
			     ? -1
			     : marks_commit(git.guard, path, &file, &candidates, lock_fd);

	free(candidates.items);
	return result;
}

static int replace_config(const char *path, const char *file, int lock_fd)
{
	auto_content hosts = content_read(path), wanted = content_read(file);
	auto_sorted sorted =
		settings_sort(git.guard, path, content_text(&hosts), content_text(&wanted));

	if (sorted.splits_format && hosts.mode)
		return error_code(EPERM);
	guard_lock(git.guard);

	/* The sandbox made it from what it saw under the lock, which has the host's changes. */
	layer_refresh(git.guard, path);

	int result = layer_begin(git.guard, path, file);

	if (result == 0)
		layer_settle(git.guard, path, lock_fd);
	guard_unlock(git.guard);
	return result;
}

int git_view_replace(const char *path, const char *from, const char *file)
{
	auto_close int fd = file_open(AT_FDCWD, file, O_RDONLY);

	if (fd < 0)
		return error_code(EPERM);
	if (git_view_is_lock(path)) {
		auto_free char *own = own_lock(path) ? scratch_for(path) : NULL;

		return own ? content_copy(file, own) : error_code(EPERM);
	}

	struct lock *lock = own_lock(from);

	if (lock && !text_equal(lock->path, path))
		return error_code(EPERM);

	auto_close int own_fd = lock ? -1 : repository_lock(path, LOCK_WAIT_MS);
	int lock_fd = lock ? lock->fd : own_fd;

	if (lock_fd < 0)
		return error_code(EBUSY);

	int result = rules_classify(git.guard, path).role == ROLE_INDEX
			     ? replace_index(path, fd, lock_fd)
			     : replace_config(path, file, lock_fd);

	if (result < 0 && !lock)
		repository_unlock(path);
	if (result == 0 && lock)
		forget(lock);
	return result;
}
