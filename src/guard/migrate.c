/*
 * Version 1 of guard/ has:
 *
 *   held/ID/          as rejected/ID/ (decisions.h), and `instead`: what the host got back
 *   own/HASH/hooks/   the sandbox's own hooks for a git directory, and its own config as `.config`
 *   own/HASH/seen     the host's config and hooks as they were copied
 *   open/             a file for each run that was never checked
 */
#include "guard/migrate.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/tree.h"
#include "git/repository.h"
#include "guard/decisions.h"
#include "guard/layer.h"
#include "guard/rules.h"
#include "guard/shelf.h"

/* `seen` is a line, and for each file "LETTER MODE LENGTH PATH", a NUL, the content and a NUL. */
static struct content find_seen(const struct content *seen, const char *name)
{
	const char *at = seen->mode ? strchr(seen->bytes.data, '\n') : NULL;
	const char *end = seen->bytes.data + seen->bytes.length;
	struct content found = { 0 };

	while (at && at + 2 < end && !found.mode) {
		char *rest;
		mode_t mode = (mode_t)strtoul(at + 2, &rest, 8);
		size_t length = strtoul(rest, &rest, 10);
		const char *content = strchr(rest, '\0') + 1;

		if (content >= end || length >= (size_t)(end - content))
			break;
		if (*rest && text_equal(rest + 1, name)) {
			found.mode = mode;
			buffer_add(&found.bytes, content, length);
		}
		at = content + length;
	}
	return found;
}

/* Without a base, it goes by what the host has now. An earlier pending version is rejected. */
static int make_pending(struct guard *guard, const char *path, const char *from, mode_t mode,
			const struct content *base)
{
	auto_free char *pending = shelf_path(guard->host, SHELF_PENDING, path);
	auto_free char *kept = shelf_path(guard->host, SHELF_BASE, path);
	auto_close int fd = mode ? file_open(AT_FDCWD, from, O_RDONLY) : -1;

	if ((shelf_has(guard->host, SHELF_PENDING, path) &&
	     decision_reject(guard, path, pending) < 0) ||
	    (mode ? content_write_fd(pending, mode, fd) : content_copy(from, pending)) < 0 ||
	    (base->mode ? content_write(kept, base->mode, base->bytes.data, base->bytes.length)
			: layer_note_base(guard, path)) < 0)
		return -1;

	auto_content version = content_read(pending);

	layer_refresh(guard, path);
	return decision_add(guard, DECIDED_WAITED, path, &version);
}

static int migrate_own(struct guard *guard, const char *git_dir)
{
	auto_free char *own = text_format("%s/own/%016" PRIx64, guard->state,
					  text_hash(guard_relative(guard->host, git_dir)));
	auto_free char *hooks = path_join(own, "hooks"), *seen_path = path_join(own, "seen");
	auto_content seen = content_read(seen_path);
	strings names = file_names(AT_FDCWD, hooks);

	list_each (name, &names) {
		bool config = text_equal(*name, ".config");
		auto_free char *relative = config ? text_copy("config") : path_join("hooks", *name);
		auto_free char *from = path_join(hooks, *name),
			       *path = path_join(git_dir, relative);
		auto_content base = find_seen(&seen, relative), version = content_read(from),
			     hosts = content_read(path);

		if (!version.mode || content_same(&version, &base) ||
		    content_same(&version, &hosts) || text_ends_with(*name, ".sample") ||
		    text_ends_with(*name, ".lock"))
			continue;
		if (make_pending(guard, path, from, 0, &base) < 0)
			return -1;
		if (config && guard->rules.count)
			layer_settle(guard, path, -1);
	}
	return names.count ? tree_remove(AT_FDCWD, own) : 0;
}

struct held {
	char *directory;
	int64_t time_ns;
};

static int compare_held(const void *first, const void *second)
{
	const struct held *a = first, *b = second;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* The newest change to a file becomes its pending version. */
static int migrate_held(struct guard *guard, const strings *git_dirs)
{
	auto_free char *top = path_join(guard->state, "held");
	strings ids = file_names(AT_FDCWD, top);
	LIST(struct held) all = { 0 };
	struct stat status;

	list_each (id, &ids) {
		auto_free char *record = text_format("%s/%s/record", top, *id);

		if (file_status(AT_FDCWD, record, &status) == 0)
			list_add(&all,
				 (struct held){ path_parent(record), clock_ns(status.st_mtim) });
	}
	list_sort(&all, compare_held);
	list_each (held, &all) {
		mode_t mode;
		auto_free char *relative = decision_read_record(held->directory, &mode);
		auto_free char *path =
			relative ? path_absolute(guard->host->project, relative) : NULL;
		auto_free char *content = path_join(held->directory, "content"),
			       *instead = path_join(held->directory, "instead");
		auto_content base = content_read(instead), hosts = content_read(path ? path : "");

		/* The record may come from a backup. */
		if (!path ||
		    !(path_below(path, guard->host->project) || rules_around(git_dirs, path)))
			continue;
		if (base.mode && hosts.mode)
			base.mode = hosts.mode;
		if (make_pending(guard, path, content, mode, &base) < 0 ||
		    tree_remove(AT_FDCWD, held->directory) < 0)
			return -1;
	}
	content_remove(top, AT_REMOVEDIR);
	return 0;
}

static bool has(const struct guard *guard, const char *name)
{
	return faccessat(guard->lock_fd, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

int migrate_state(struct guard *guard, struct error *err)
{
	static const char *const useless[] = { "open", "baseline", "tips", "listings" };

	if (!has(guard, "own") && !has(guard, "held") && !has(guard, "open"))
		return 0;

	repository_list repositories = repository_find(guard->host);
	strings git_dirs = { 0 };
	int result = 0;

	guard_lock(guard);
	if (file_names(guard->lock_fd, "open").count)
		guard_say(
			guard,
			"a run of 0.1.0 was killed, and its changes were never checked; look at "
			"'git status --ignored' before you trust the project's hooks and settings");
	list_each (repository, &repositories) {
		list_add(&git_dirs, repository->common_dir);
		result = result < 0 ? -1 : migrate_own(guard, repository->common_dir);
	}
	if (result < 0 || migrate_held(guard, &git_dirs) < 0)
		result = error_errno(err, "cannot take over what 0.1.0 kept in %s", guard->state);
	for (size_t i = 0; i < COUNT(useless); i++)
		tree_remove(guard->lock_fd, useless[i]);
	unlinkat(guard->lock_fd, "own", AT_REMOVEDIR);
	guard_unlock(guard);
	return result;
}
