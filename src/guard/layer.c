#include "guard/layer.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "guard/decisions.h"
#include "guard/exclude.h"
#include "guard/harmless.h"
#include "guard/history.h"
#include "guard/outside.h"
#include "guard/repository.h"
#include "guard/settings.h"
#include "guard/shelf.h"

/* While a file is uncovered for git, the host's version of it is on a shelf. Allocated. */
static char *hosts_file(const struct guard *guard, const char *path)
{
	return shelf_has(guard->host, SHELF_LIFTED, path)
		       ? shelf_path(guard->host, SHELF_LIFTED, path)
		       : text_copy(path);
}

int layer_note_base(struct guard *guard, const char *path)
{
	auto_free char *base = shelf_path(guard->host, SHELF_BASE, path),
		       *hosts = hosts_file(guard, path);

	if (content_copy(hosts, base) == 0)
		return 0;
	if (errno != ENOENT && errno != ENOTDIR && errno != ELOOP && errno != EINVAL)
		return -1;
	shelf_remove(guard->host, SHELF_BASE, path);
	return 0;
}

/* For a version that was just read or written, and may have been replaced since. */
static int write_base(struct guard *guard, const char *path, mode_t mode, const char *text)
{
	auto_free char *base = shelf_path(guard->host, SHELF_BASE, path);

	return content_write(base, mode ? mode : S_IFREG | 0644, text, strlen(text));
}

int layer_begin(struct guard *guard, const char *path, const char *from)
{
	auto_free char *pending = shelf_path(guard->host, SHELF_PENDING, path),
		       *parent = path_parent(pending);
	auto_free char *base = shelf_path(guard->host, SHELF_BASE, path);

	if (!shelf_has(guard->host, SHELF_PENDING, path) && layer_note_base(guard, path) < 0)
		return -1;
	/* The host may be changing its file, and the two copies must agree. */
	if (from)
		return content_copy(text_equal(from, path) &&
						    !shelf_has(guard->host, SHELF_LIFTED, path)
					    ? base
					    : from,
				    pending);

	auto_close int fd = file_make_directory(AT_FDCWD, parent, 0777);

	return fd < 0 ? -1 : 0;
}

void layer_drop(struct guard *guard, const char *path)
{
	shelf_remove(guard->host, SHELF_PENDING, path);
	shelf_remove(guard->host, SHELF_BASE, path);
	shelf_remove(guard->host, SHELF_GROUP, path);
}

/* Allocated, or NULL after a conflict. */
static char *merge_texts(const struct guard *guard, const char *path, const char *const texts[3])
{
	enum role role = rules_role_by_name(path);
	struct buffer merged = { 0 };
	int fds[4];

	if (!texts[0] || !texts[1] || !texts[2] || !*texts[2])
		return NULL;
	if (role == ROLE_CONFIG)
		return settings_merge(texts[1], texts[2], texts[0]);
	if (role != ROLE_FILE)
		return NULL;
	for (int i = 0; i < 4; i++)
		fds[i] = file_in_memory(i < 3 ? texts[i] : "", i < 3 ? strlen(texts[i]) : 0);
	if (outside_merge(guard, fds) && lseek(fds[3], 0, SEEK_SET) == 0)
		file_read(fds[3], INT32_MAX, &merged);
	for (int i = 0; i < 4; i++)
		close(fds[i]);
	return merged.data;
}

static void take_in(struct guard *guard, const char *path, const struct content *base,
		    const struct content *hosts)
{
	auto_free char *file = shelf_path(guard->host, SHELF_PENDING, path);
	auto_content pending = content_read(file);
	auto_free char *merged =
		merge_texts(guard, path,
			    (const char *[]){ content_text(&pending), content_text(base),
					      content_text(hosts) });
	/* The state of a rebase, or a config that the host has removed, is worth nothing later. */
	bool worth_keeping = rules_role_by_name(path) == ROLE_FILE || strstr(path, "/hooks/") ||
			     (rules_role_by_name(path) == ROLE_CONFIG && hosts->mode);

	if (content_same(&pending, hosts) || (merged && text_equal(merged, content_text(hosts)))) {
		layer_drop(guard, path);
	} else if (merged) {
		if (content_write(file, pending.mode, merged, strlen(merged)) == 0)
			write_base(guard, path, hosts->mode, content_text(hosts));
	} else if (!worth_keeping || decision_reject(guard, path, file) == 0) {
		layer_drop(guard, path);
		if (worth_keeping)
			guard_say(guard,
				  "%s has changed on the host; 'dev-sandbox review --rejected' has "
				  "the sandbox's version",
				  guard_relative(guard->host, path));
	}
}

void layer_refresh(struct guard *guard, const char *path)
{
	guard_lock(guard);

	auto_free char *kept = shelf_path(guard->host, SHELF_BASE, path),
		       *file = hosts_file(guard, path);
	struct stat a, b;
	/* Large files are not read at each look. A copy has the time of its original. */
	bool untouched = file_status(AT_FDCWD, kept, &a) == 0 &&
			 file_status(AT_FDCWD, file, &b) == 0 && a.st_size > 1 << 16 &&
			 a.st_size == b.st_size &&
			 !memcmp(&a.st_mtim, &b.st_mtim, sizeof a.st_mtim);

	if (!untouched && shelf_has(guard->host, SHELF_PENDING, path)) {
		auto_content base = content_read(kept), hosts = content_read(file);

		if (!content_same(&base, &hosts))
			take_in(guard, path, &base, &hosts);
	}
	guard_unlock(guard);
}

bool layer_passes(struct guard *guard, const char *path, const struct content *version,
		  const struct content *earlier)
{
	if ((earlier->mode && content_same(version, earlier)) ||
	    decision_exists(guard, DECIDED_ACCEPTED, path, version) ||
	    harmless(guard, path, version, earlier))
		return true;
	return rules_classify(guard, path).role == ROLE_FILE &&
	       !decision_exists(guard, DECIDED_WAITED, path, version) &&
	       !decision_exists(guard, DECIDED_REJECTED, path, version) &&
	       history_holds(guard, path, version);
}

/* The kernel gives no lease on a file that anyone has open for writing. */
bool layer_is_being_written(const char *file)
{
	auto_close int fd = file_open(AT_FDCWD, file, O_RDONLY);

	return fd >= 0 && fcntl(fd, F_SETLEASE, F_RDLCK) < 0 && errno == EAGAIN;
}

/* A rename would take the cover off a single file, at a moment of the sandbox's choosing. */
static int publish(struct guard *guard, const char *path, const struct content *version)
{
	bool covered = rules_classify(guard, path).place_length == strlen(path);
	auto_close int fd = covered ? file_open(AT_FDCWD, path, O_WRONLY) : -1;

	if (fd < 0)
		return content_write(path, version->mode, version->bytes.data,
				     version->bytes.length);
	if (!S_ISREG(version->mode) ||
	    file_write(fd, version->bytes.data, version->bytes.length) < 0 ||
	    ftruncate(fd, (off_t)version->bytes.length) < 0)
		return -1;
	return fchmod(fd, version->mode & 0777);
}

static void settle_file(struct guard *guard, const char *path, const struct content *pending,
			const struct content *hosts)
{
	/* An empty file is the same as none, but must still be created. */
	if (hosts->mode && content_same(pending, hosts)) {
		layer_drop(guard, path);
	} else if (pending->large || !layer_passes(guard, path, pending, hosts)) {
		decision_add(guard, DECIDED_WAITED, path, pending);
	} else if (publish(guard, path, pending) == 0) {
		if (hosts->mode && !hosts->bytes.length)
			exclude_remove(path);
		layer_drop(guard, path);
		if (hosts->bytes.length && rules_role_by_name(path) == ROLE_FILE)
			decision_add(guard, DECIDED_ACCEPTED, path, hosts);
	}
}

/* A hook manager's setting belongs with its hooks. */
static void note_group(struct guard *guard, const char *path, const struct sorted_settings *sorted)
{
	auto_free char *note = shelf_path(guard->host, SHELF_GROUP, path),
		       *git_dir = path_parent(path);
	auto_free char *work_tree = sorted->hooks_path ? repository_work_tree(git_dir) : NULL;
	auto_free char *hooks = work_tree ? path_absolute(work_tree, sorted->hooks_path) : NULL;
	const char *group = !sorted->waiting ? "" : NULL;

	if (hooks && rules_classify(guard, hooks).role == ROLE_FILE)
		group = guard_relative(guard->host, hooks);
	if (group)
		content_write(note, S_IFREG | 0600, group, strlen(group));
	else
		shelf_remove(guard->host, SHELF_GROUP, path);
}

/* Fails unless the host's config is still `hosts` under git's lock. */
static int publish_config(const char *path, const char *text, const struct content *hosts,
			  int *lock_fd)
{
	auto_close int own_fd = *lock_fd < 0 ? repository_lock(path, 0) : -1;
	int fd = *lock_fd < 0 ? own_fd : take_fd(lock_fd);

	if (fd < 0)
		return -1;

	auto_content now = content_read(path);

	if (content_same(&now, hosts) && file_write(fd, text, strlen(text)) == 0 &&
	    (!hosts->mode || fchmod(fd, hosts->mode & 0777) == 0) && repository_commit(path) == 0)
		return 0;
	repository_unlock(path);
	return -1;
}

/* False if it must be tried again. */
static bool settle_config(struct guard *guard, const char *path, const struct content *pending,
			  const struct content *hosts, int *lock_fd)
{
	if (!hosts->mode && text_equal(path_name(path), "config") &&
	    !strings_have(&guard->new_configs, path))
		list_add(&guard->new_configs, text_copy(path));

	auto_sorted sorted = settings_sort(guard, path, content_text(hosts), content_text(pending));
	bool whole = !sorted.own && !sorted.waiting,
	     published = sorted.passing || (whole && !hosts->mode);
	bool done = !published || (publish_config(path, sorted.text, hosts, lock_fd) == 0 &&
				   write_base(guard, path, hosts->mode, sorted.text) == 0);

	if (done && whole)
		layer_drop(guard, path);
	else
		note_group(guard, path, &sorted);
	return done;
}

bool layer_settle(struct guard *guard, const char *path, int lock_fd)
{
	auto_free char *file = shelf_path(guard->host, SHELF_PENDING, path);

	guard_lock(guard);
	layer_refresh(guard, path);

	auto_content pending = content_read(file), hosts = content_read(path);
	bool done = !layer_is_being_written(file) && !shelf_has(guard->host, SHELF_LIFTED, path);

	if (done && pending.mode && rules_classify(guard, path).role == ROLE_CONFIG)
		done = settle_config(guard, path, &pending, &hosts, &lock_fd);
	else if (done && pending.mode)
		settle_file(guard, path, &pending, &hosts);
	guard_unlock(guard);
	if (lock_fd >= 0)
		repository_unlock(path);
	return done;
}
