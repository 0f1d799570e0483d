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

/* Stored as two fields. */
struct mark {
	const char *name;
	/* The blob id of the host's file; "" with skip-worktree. */
	const char *hosts_id;
};

typedef LIST(struct mark) mark_list;

/* An index and its marks. */
struct marked {
	const struct host *host;
	const char *path;
	const struct index_file *file;
	char *work_tree;
	mark_list before, after;
};

static void add_mark(mark_list *marks, const char *name, const char *hosts_id)
{
	list_add(marks, (struct mark){ text_copy(name), text_copy(hosts_id) });
}

static struct marked marked_open(const struct host *host, const char *path,
				 const struct index_file *file)
{
	auto_free char *kept = shelf_path(host, SHELF_MARKED, path), *git_dir = path_parent(path);
	auto_content record = content_read(kept);
	strings fields = buffer_fields(&record.bytes);
	struct marked marked = { host, path, file, repository_work_tree(git_dir) };

	for (size_t i = 0; i + 1 < fields.count && marked.work_tree; i += 2)
		add_mark(&marked.before, fields.items[i], fields.items[i + 1]);
	free(fields.items);
	return marked;
}

static void marked_close(struct marked *marked)
{
	list_append(&marked->before, &marked->after);
	list_each (mark, &marked->before) {
		free((char *)mark->name);
		free((char *)mark->hosts_id);
	}
	free(marked->before.items);
	free(marked->after.items);
	free(marked->work_tree);
}

#define auto_marked __attribute__((cleanup(marked_close))) struct marked

static int save(const struct marked *marked)
{
	auto_free char *kept = shelf_path(marked->host, SHELF_MARKED, marked->path);
	struct buffer record = { 0 };

	list_each (mark, &marked->after) {
		buffer_add_field(&record, mark->name);
		buffer_add_field(&record, mark->hosts_id);
	}

	auto_free char *bytes = record.data;

	if (bytes)
		return content_write(kept, S_IFREG | 0600, bytes, record.length);
	shelf_remove(marked->host, SHELF_MARKED, marked->path);
	return 0;
}

/* With `hosts_id`, only if the user has not edited the file since it had that. */
static void mark_if_needed(struct marked *marked, const char *name, const char *hosts_id,
			   enum marks_scope scope)
{
	const struct git_index *index = &marked->file->index;
	const struct index_entry *entry = marked->work_tree ? index_find(index, name) : NULL;

	list_each (mark, &marked->after)
		entry = text_equal(mark->name, name) ? NULL : entry;
	if (!entry || entry->stage || scope == MARKS_ALL)
		return;

	auto_free char *path = path_join(marked->work_tree, name);

	if (entry->mode == GITLINK && scope == MARKS_OF_FILES)
		add_mark(&marked->after, name, "");
	if (entry->mode == GITLINK || !shelf_has(marked->host, SHELF_PENDING, path))
		return;

	auto_content hosts = content_read(path);
	auto_free char *staged = index_id(index, entry),
		       *id = content_blob_id(&hosts, index->id_size);
	bool same_mode = S_ISREG(hosts.mode) == S_ISREG(entry->mode) &&
			 !(S_ISREG(hosts.mode) && (hosts.mode ^ entry->mode) & S_IXUSR);
	const char *kind = S_ISREG(hosts.mode) && same_mode && hosts.bytes.length ? id : "";

	if (!(hosts.mode && same_mode && text_equal(staged, id)) &&
	    (!hosts_id || text_equal(hosts_id, kind)))
		add_mark(&marked->after, name, kind);
}

/* Git reads a file that is no older than the index, whatever its status, so it is made older. */
static void give_status_of(const struct index_entry *entry, const char *path, time_t index_time)
{
	auto_close int fd = file_open(AT_FDCWD, path, O_RDONLY);
	struct stat status = { 0 };

	if (fstat(fd, &status) == 0 && status.st_mtime >= index_time &&
	    futimens(fd, (struct timespec[]){ status.st_atim, { index_time - 1 } }) == 0)
		fstat(fd, &status);
	index_file_set_status(entry, &status);
}

/* Takes off the marks `before`, and puts on those `after`. */
static int write_index(const struct marked *marked, time_t index_time, int fd)
{
	strings cleared = { 0 }, set = { 0 };
	struct index_file file = *marked->file;

	list_each (mark, &marked->before) {
		const struct index_entry *entry = index_find(&file.index, mark->name);
		auto_free char *path = path_join(marked->work_tree, mark->name);
		auto_free char *kept = shelf_path(marked->host, SHELF_PENDING, path);
		auto_content pending = content_read(kept);
		auto_free char *id = content_blob_id(&pending, file.index.id_size);
		auto_free char *staged = entry ? index_id(&file.index, entry) : NULL;
		struct stat status = { 0 };

		/* A pending version is a copy of what git wrote, and must still count as unchanged.
		 */
		if (text_equal(id, staged))
			file_status(AT_FDCWD, kept, &status);
		if (entry)
			index_file_set_status(entry, &status);
		if (!*mark->hosts_id)
			list_add(&cleared, mark->name);
	}
	list_each (mark, &marked->after) {
		auto_free char *path = path_join(marked->work_tree, mark->name);

		if (*mark->hosts_id)
			give_status_of(index_find(&file.index, mark->name), path, index_time);
		else
			list_add(&set, mark->name);
	}
	file.indirect |= marked->before.count || marked->after.count;

	int result = index_file_write(&file, &cleared, &set, fd);

	free(cleared.items);
	free(set.items);
	return result;
}

int marks_write_without(struct guard *guard, const char *path, int fd)
{
	auto_free char *git_dir = path_parent(path);

	guard_lock(guard);

	auto_index file = index_file_load(git_dir);
	auto_marked marked = marked_open(guard->host, path, &file);

	guard_unlock(guard);
	return file.start ? write_index(&marked, 0, fd) : -1;
}

static void choose(struct marked *marked, const strings *candidates, enum marks_scope scope)
{
	list_each (name, candidates)
		mark_if_needed(marked, *name, NULL, scope);
	list_each (mark, &marked->before)
		mark_if_needed(marked, mark->name, mark->hosts_id, scope);
}

/* The index keeps the time of `lock_fd`, since git tells by it which entries it cannot trust. */
static int commit(const struct marked *marked, int lock_fd)
{
	struct stat status;

	if (fstat(lock_fd, &status) < 0 || write_index(marked, status.st_mtime, lock_fd) < 0 ||
	    futimens(lock_fd, (struct timespec[]){ status.st_atim, status.st_mtim }) < 0 ||
	    ((marked->before.count || marked->after.count) && save(marked) < 0))
		return -1;
	return repository_commit(marked->path);
}

int marks_commit(struct guard *guard, const char *path, const struct index_file *file,
		 const strings *candidates, int lock_fd)
{
	guard_lock(guard);

	auto_marked marked = marked_open(guard->host, path, file);

	choose(&marked, candidates, MARKS_OF_FILES);

	int result = commit(&marked, lock_fd);

	guard_unlock(guard);
	return result;
}

static bool is_up_to_date(const struct host *host, const char *path, const strings *candidates,
			  enum marks_scope scope)
{
	auto_free char *git_dir = path_parent(path);
	auto_index file = index_file_load(git_dir);
	auto_marked marked = marked_open(host, path, &file);

	choose(&marked, candidates, scope);
	file.index.written_ns = INT64_MAX;
	list_each (mark, &marked.after) {
		const struct index_entry *entry = index_find(&file.index, mark->name);
		auto_free char *hosts = path_join(marked.work_tree, mark->name);
		struct stat status;

		if (*mark->hosts_id ? file_status(AT_FDCWD, hosts, &status) < 0 ||
					      !index_is_fresh(&file.index, entry, &status)
				    : !index_file_skips(&file, entry))
			return false;
	}
	return !file.start || marked.after.count == marked.before.count;
}

/* False if the index is locked. */
static bool update(struct guard *guard, const char *path, const strings *candidates,
		   enum marks_scope scope)
{
	if (is_up_to_date(guard->host, path, candidates, scope))
		return true;

	auto_free char *git_dir = path_parent(path);
	auto_close int lock_fd = repository_lock(path, LOCK_WAIT_MS);
	struct stat status;

	if (lock_fd < 0)
		return errno != EEXIST;

	auto_index file = index_file_load(git_dir);
	auto_marked marked = marked_open(guard->host, path, &file);

	choose(&marked, candidates, scope);
	if (!file.start || file_status(AT_FDCWD, path, &status) < 0 ||
	    fchmod(lock_fd, status.st_mode & 0777) < 0 ||
	    futimens(lock_fd, (struct timespec[]){ status.st_atim, status.st_mtim }) < 0 ||
	    commit(&marked, lock_fd) < 0)
		repository_unlock(path);
	return true;
}

void marks_add(struct guard *guard, const char *path)
{
	auto_free char *work_tree = NULL, *git_dir = repository_around(path, &work_tree);
	auto_free char *index_path = git_dir ? path_join(git_dir, "index") : NULL;
	const char *name = git_dir ? path_below(path, work_tree) : NULL;

	guard_lock(guard);
	if (index_path)
		update(guard, index_path, &(strings){ &name, 1 }, MARKS_OF_FILES);
	guard_unlock(guard);
}

bool marks_update(struct guard *guard, enum marks_scope scope)
{
	bool done = true;

	guard_lock(guard);

	strings paths = shelf_list(guard->host, SHELF_MARKED);

	list_each (path, &paths)
		done &= update(guard, *path, &(strings){ 0 }, scope);
	strings_free(&paths);
	guard_unlock(guard);
	return done;
}
