#include "guard/marks.h"

#include "base/file.h"
#include "base/path.h"
#include "guard/content.h"
#include "guard/repository.h"
#include "guard/shelf.h"

#define GITLINK 0160000

enum {
	LOCK_WAIT_MS = 200
};

static strings marks_read(const struct host *host, const char *path)
{
	auto_free char *kept = shelf_path(host, SHELF_MARKED, path);
	auto_content record = content_read(kept);
	strings fields = buffer_fields(&record.bytes);

	list_each (field, &fields)
		*field = text_copy(*field);
	return fields;
}

static int write_marks(const struct host *host, const char *path, const strings *marks)
{
	auto_free char *kept = shelf_path(host, SHELF_MARKED, path);
	struct buffer record = { 0 };

	list_each (mark, marks)
		buffer_add_field(&record, *mark);

	auto_free char *bytes = record.data;

	if (bytes)
		return content_write(kept, S_IFREG | 0600, bytes, record.length);
	shelf_remove(host, SHELF_MARKED, path);
	return 0;
}

/* The pending version is a copy of what git wrote, and git must still take it for unchanged. */
static void refresh_entry(const struct host *host, const char *work_tree,
			  const struct index_file *file, const char *name)
{
	const struct index_entry *entry = index_find(&file->index, name);
	auto_free char *path = path_join(work_tree, name),
		       *kept = shelf_path(host, SHELF_PENDING, path);
	auto_content pending = content_read(kept);
	auto_free char *id = entry ? index_id(&file->index, entry) : NULL;
	auto_free char *pending_id = content_blob_id(&pending, file->index.id_size);
	struct stat status;

	if (text_equal(id, pending_id) && file_status(AT_FDCWD, kept, &status) == 0)
		index_file_set_status(entry, &status);
}

int marks_write_without(struct guard *guard, const char *path, int fd)
{
	auto_free char *git_dir = path_parent(path), *work_tree = repository_work_tree(git_dir);

	guard_lock(guard);

	auto_index file = index_file_load(git_dir);
	strings marks = marks_read(guard->host, path);

	guard_unlock(guard);
	for (size_t i = 0; work_tree && i < marks.count; i++)
		refresh_entry(guard->host, work_tree, &file, marks.items[i]);

	int result = file.start ? index_file_write(&file, &marks, &(strings){ 0 }, fd) : -1;

	strings_free(&marks);
	return result;
}

static bool is_needed(const struct host *host, const char *work_tree, const struct index_file *file,
		      const char *name, enum marks_scope scope)
{
	const struct index_entry *entry = index_find(&file->index, name);

	if (!entry || entry->stage || !work_tree)
		return false;
	if (entry->mode == GITLINK)
		return scope == MARKS_OF_FILES;

	auto_free char *path = path_join(work_tree, name);

	if (!shelf_has(host, SHELF_PENDING, path))
		return false;

	auto_content hosts = content_read(path);
	auto_free char *id = index_id(&file->index, entry);
	auto_free char *hosts_id = content_blob_id(&hosts, file->index.id_size);

	return !hosts.mode || !text_equal(id, hosts_id) ||
	       (S_ISREG(hosts.mode) && (hosts.mode ^ entry->mode) & S_IXUSR);
}

/* Adds those of `names` that need a mark to `marks`, without copying them. */
static void add_needed(const struct host *host, const char *path, const struct index_file *file,
		       const strings *names, enum marks_scope scope, strings *marks)
{
	auto_free char *git_dir = path_parent(path);
	auto_free char *work_tree = names->count ? repository_work_tree(git_dir) : NULL;

	list_each (name, names)
		if (!strings_have(marks, *name) && is_needed(host, work_tree, file, *name, scope))
			list_add(marks, *name);
}

static int commit(struct guard *guard, const char *path, const struct index_file *file,
		  const strings *candidates, enum marks_scope scope, int lock_fd)
{
	strings before = marks_read(guard->host, path), marks = { 0 };
	struct stat status;

	add_needed(guard->host, path, file, &before, scope, &marks);
	add_needed(guard->host, path, file, candidates, scope, &marks);

	/* Git tells by the index's time which entries it cannot trust, so that must not advance. */
	int result = fstat(lock_fd, &status) < 0 ||
				     index_file_write(file, &before, &marks, lock_fd) < 0 ||
				     futimens(lock_fd, (struct timespec[]){ status.st_atim,
									    status.st_mtim }) < 0 ||
				     ((before.count || marks.count) &&
				      write_marks(guard->host, path, &marks) < 0)
			     ? -1
			     : repository_commit(path);

	free(marks.items);
	strings_free(&before);
	return result;
}

int marks_commit(struct guard *guard, const char *path, const struct index_file *file,
		 const strings *candidates, int lock_fd)
{
	guard_lock(guard);

	int result = commit(guard, path, file, candidates, MARKS_OF_FILES, lock_fd);

	guard_unlock(guard);
	return result;
}

static bool rewrite(struct guard *guard, const char *path, const strings *candidates,
		    enum marks_scope scope)
{
	auto_free char *git_dir = path_parent(path);
	auto_close int lock_fd = repository_lock(path, LOCK_WAIT_MS);
	struct stat status;

	if (lock_fd < 0)
		return errno != EEXIST;

	auto_index file = index_file_load(git_dir);

	if (!file.start || file_status(AT_FDCWD, path, &status) < 0 ||
	    fchmod(lock_fd, status.st_mode & 0777) < 0 ||
	    futimens(lock_fd, (struct timespec[]){ status.st_atim, status.st_mtim }) < 0 ||
	    commit(guard, path, &file, candidates, scope, lock_fd) < 0)
		repository_unlock(path);
	return true;
}

void marks_add(struct guard *guard, const char *path)
{
	auto_free char *work_tree = NULL, *git_dir = repository_around(path, &work_tree);

	if (!git_dir)
		return;

	auto_free char *index_path = path_join(git_dir, "index");
	auto_index file = index_file_load(git_dir);
	const char *name = path_below(path, work_tree);

	guard_lock(guard);
	if (is_needed(guard->host, work_tree, &file, name, MARKS_OF_SUBMODULES_TOO) &&
	    !index_file_skips(&file, index_find(&file.index, name)))
		rewrite(guard, index_path, &(strings){ &name, 1 }, MARKS_OF_FILES);
	guard_unlock(guard);
}

bool marks_update(struct guard *guard, enum marks_scope scope)
{
	bool done = true;

	guard_lock(guard);

	strings paths = shelf_list(guard->host, SHELF_MARKED);

	list_each (path, &paths) {
		auto_free char *git_dir = path_parent(*path);
		auto_index file = index_file_load(git_dir);
		strings before = marks_read(guard->host, *path), needed = { 0 };

		add_needed(guard->host, *path, &file, &before, scope, &needed);
		if (!file.start)
			shelf_remove(guard->host, SHELF_MARKED, *path);
		else if (needed.count < before.count)
			done &= rewrite(guard, *path, &(strings){ 0 }, scope);
		free(needed.items);
		strings_free(&before);
	}
	strings_free(&paths);
	guard_unlock(guard);
	return done;
}
