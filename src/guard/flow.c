/* Brings the sandbox's own config and hooks into step with the host's (own.h). */
#include "guard/own.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/file.h"
#include "base/tree.h"
#include "guard/plan.h"
#include "guard/policy.h"

enum {
	HOOK_SIZE_MAX = 1 << 30,
	LOCK_TRIES = 20,
	LOCK_PAUSE_NS = 5000000
};

struct sides {
	const struct site *site;
	const struct snapshot *baseline;
	const char *git_dir;
	int git_fd;
	/* own/HASH, and hooks/ in it. */
	int own_fd;
	int copies_fd;
	entry_list seen;
	entry_list now;
};

/* In one write, with blank lines over the rest, so that a reader or a kill finds it whole. */
static bool overwrite(int dir_fd, const char *name, size_t old_length,
		      const struct guard_entry *wanted)
{
	auto_close int fd = file_open(dir_fd, name, O_WRONLY);
	struct buffer padded = { 0 };

	buffer_add(&padded, wanted->content, wanted->length);
	while (padded.length < old_length)
		buffer_add(&padded, "\n", 1);

	auto_free char *text = padded.data;

	return fd >= 0 && file_write(fd, text, padded.length) == 0 &&
	       ftruncate(fd, (off_t)wanted->length) == 0 && fdatasync(fd) == 0;
}

/*
 * Replaces a config under git's own lock, unless it is no longer `expected`. The host's is written
 * in place: a rename would uncover it for an instant, whenever the sandbox chose to have a setting
 * flow back. Only a write that failed is mended by one.
 */
static bool replace_config(int dir_fd, const char *name, const struct guard_entry *expected,
			   const struct guard_entry *wanted)
{
	auto_free char *lock = text_format("%s.lock", name);
	auto_close int fd = -1;
	struct guard_entry found;

	for (int tries = 0; (fd = file_open(dir_fd, lock, O_WRONLY | O_CREAT | O_EXCL)) < 0;
	     tries++) {
		if (errno != EEXIST || tries == LOCK_TRIES)
			return false;
		nanosleep(&(struct timespec){ .tv_nsec = LOCK_PAUSE_NS }, NULL);
	}

	bool ready = entry_read(dir_fd, name, SNAPSHOT_FILE_MAX, &found) &&
		     entry_same(&found, expected) &&
		     file_write(fd, wanted->content, wanted->length) == 0 &&
		     fchmod(fd, wanted->mode & 0777) == 0 && fdatasync(fd) == 0;
	bool written = ready && text_equal(name, OWN_HOST_CONFIG) &&
		       overwrite(dir_fd, name, found.length, wanted);

	if (ready && !written && renameat(dir_fd, lock, dir_fd, name) == 0)
		return true;
	unlinkat(dir_fd, lock, 0);
	return written;
}

/* Whatever the sandbox has put in the way is its own, and gives way. */
static int write_copy(const struct sides *sides, const char *path, const struct guard_entry *entry)
{
	auto_free char *first = text_slice(path, strcspn(path, "/"));

	if (entry_write(sides->copies_fd, path, entry) == 0)
		return 0;
	return tree_remove(sides->copies_fd, first) < 0
		       ? -1
		       : entry_write(sides->copies_fd, path, entry);
}

static int copy_hooks(const struct sides *sides)
{
	list_each (hook, &sides->seen) {
		const char *name = text_after(hook->path, "hooks/");

		if (name && !entries_find(&sides->now, hook->path) &&
		    write_copy(sides, name, NULL) < 0)
			return -1;
	}
	list_each (hook, &sides->now) {
		const char *name = text_after(hook->path, "hooks/");
		struct guard_entry whole;

		if (name && !entry_same(hook, entries_find(&sides->seen, hook->path)) &&
		    entry_read(sides->git_fd, hook->path, HOOK_SIZE_MAX, &whole) && whole.mode &&
		    write_copy(sides, name, &whole) < 0)
			return -1;
	}
	return 0;
}

/*
 * A merge by key, in which the host wins. False if one side was busy, so that it must be done
 * again. What the sandbox alone has set stays in its copy.
 */
static bool merge_configs(struct sides *sides, struct guard_entry host, struct guard_entry inside)
{
	const struct site *site = sides->site;
	struct change change = { site, sides->baseline, sides->git_dir, ORIGIN_SANDBOX };
	struct guard_entry new_host = host, new_inside = inside;
	strings flowing = { 0 };
	pair_list base;

	if (!gitconfig_parse(site, entries_find(&sides->seen, OWN_HOST_CONFIG), &base) ||
	    !gitconfig_parse(site, &host, &change.before) ||
	    !gitconfig_parse(site, &inside, &change.after))
		return false;

	strings by_host = gitconfig_changed(&base, &change.before);
	strings by_sandbox = gitconfig_changed(&base, &change.after);

	/*
	 * A repeated `git init` tests file modes on the link, gives the copy the link's mode, and
	 * concludes that they do not work.
	 */
	if (inside.mode & ~host.mode & S_IWOTH)
		list_add(&by_host, "core.filemode");
	new_inside.mode = host.mode;
	list_each (key, &by_sandbox)
		if (host.mode & S_IWUSR && !strings_have(&by_host, *key) &&
		    policy_flows(&change, *key))
			list_add(&flowing, *key);
	if (by_host.count &&
	    (!gitconfig_adopt(site, &new_inside, &by_host, &change.before) ||
	     !replace_config(sides->copies_fd, GUARD_OWN_CONFIG, &inside, &new_inside)))
		return false;
	if (flowing.count && (!gitconfig_adopt(site, &new_host, &flowing, &change.after) ||
			      !replace_config(sides->git_fd, OWN_HOST_CONFIG, &host, &new_host)))
		return false;
	entries_put(&sides->now, new_host);
	entries_put(&sides->now, new_inside);
	return true;
}

static bool is_config(const struct site *site, const struct guard_entry *file)
{
	pair_list pairs;

	return file && gitconfig_parse(site, file, &pairs);
}

/* Returns 1 when they are in step, or 0 when that has to wait. */
static int sync_configs(struct sides *sides, bool alone)
{
	const struct guard_entry *host = entries_find(&sides->now, OWN_HOST_CONFIG);
	const struct guard_entry *inside = entries_find(&sides->now, OWN_INSIDE_CONFIG);
	const struct guard_entry *base = entries_find(&sides->seen, OWN_HOST_CONFIG);

	if (!host || !S_ISREG(host->mode) || entry_same(host, inside))
		return 1;

	struct guard_entry copy = *host;

	copy.path = OWN_INSIDE_CONFIG;
	if (inside && entry_same(inside, base)) {
		if (!replace_config(sides->copies_fd, GUARD_OWN_CONFIG, inside, &copy))
			return 0;
	} else if (inside && merge_configs(sides, *host, *inside)) {
		return 1;
	} else if (inside && (!alone || is_config(sides->site, inside))) {
		return 0;
	} else if (write_copy(sides, GUARD_OWN_CONFIG, &copy) < 0) {
		return -1;
	}
	entries_put(&sides->now, copy);
	return 1;
}

static int sync_sides(struct sides *sides, bool alone, struct error *err)
{
	struct snapshot seen;

	if (snapshot_load(sides->own_fd, OWN_SEEN, &seen, err) < 0)
		return -1;
	sides->now = own_read(sides->site, sides->baseline, sides->git_dir, sides->own_fd);
	if (entries_same(&seen.files, &sides->now))
		return 0;
	/* Removing the copy of the config is the way to start afresh. */
	if (entries_find(&sides->now, OWN_INSIDE_CONFIG) ||
	    !entries_find(&seen.files, OWN_INSIDE_CONFIG))
		sides->seen = seen.files;
	if (alone)
		tree_remove(sides->copies_fd, GUARD_OWN_CONFIG ".lock");

	int synced = copy_hooks(sides) < 0 ? -1 : sync_configs(sides, alone);

	if (synced < 0)
		return error_errno(err, "cannot copy the config and hooks of %s for the sandbox",
				   site_path(sides->site, sides->git_dir));
	seen.files = sides->now;
	return synced ? snapshot_save(sides->own_fd, OWN_SEEN, &seen, err) : 0;
}

int own_bring_into_step(const struct site *site, const struct snapshot *baseline, bool alone,
			struct error *err)
{
	list_each (rule, &baseline->rules) {
		if (!own_rule(baseline, rule))
			continue;

		auto_free char *name = guard_own_directory(rule->path);
		auto_close int git_fd =
			file_open(site->project_fd, rule->path, O_PATH | O_DIRECTORY);
		auto_close int own_fd = file_make_directory(site->guard_fd, name, 0700);
		auto_close int copies_fd =
			own_fd < 0 ? -1 : file_make_directory(own_fd, "hooks", 0700);
		struct sides sides = { site, baseline, rule->path, git_fd, own_fd, copies_fd };

		if (copies_fd < 0 || fchmodat(own_fd, "hooks", 0700, 0) < 0)
			return error_errno(err, "cannot create the guard's directory %s", name);
		if (git_fd >= 0 && sync_sides(&sides, alone, err) < 0)
			return -1;
	}
	return 0;
}
