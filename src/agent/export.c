/*
 * Settings, first half: on the host, bring a snapshot of the user's files up to date. It is laid
 * out like the home, and the sandbox can only read it. import.c is the second half.
 */
#include <fnmatch.h>
#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "agent/files.h"
#include "agent/rules.h"
#include "agent/stamp.h"
#include "base/clock.h"
#include "base/path.h"
#include "base/tree.h"

enum {
	DEPTH_MAX = 40,
	FILES_MAX = 200000
};

#define BYTES_MAX (2LL << 30)

struct exporting {
	struct work *work;
	const struct setting *rule;
	const char *credentials;
	/* The paths in the snapshot, as the keys of an object. */
	json_t *wanted;
	size_t visited;
	long long bytes;
	struct error *err;
};

struct entry {
	/* As it is spelled on the host, and its path in the sandbox. */
	const char *source, *path;
	int depth;
	/* It lies in a checkout or beyond a link, where links are somebody else's. */
	bool foreign;
	/* It lies among installed packages, which change only along with their directory. */
	bool installed;
};

static const char *in_snapshot(const struct exporting *export, const char *path)
{
	return path_below(path, export->work->host.home);
}

static bool has_rules(const struct exporting *export, const char *path)
{
	list_each (rule, &export->work->rules.all)
		if (rules_concern_content(rule) && text_equal(rule->value, path))
			return true;
	return false;
}

/* What the snapshot has at `name`, after clearing away a directory that has become a file. */
static bool make_way(const struct exporting *export, const char *name, struct stat *status)
{
	int files_fd = export->work->files_fd;

	json_object_set_new_nocheck(export->wanted, name, json_null());
	if (file_status(files_fd, name, status) < 0)
		return false;
	if (!S_ISDIR(status->st_mode))
		return true;

	auto_close int parent_fd = file_open_parent(files_fd, name);

	tree_remove(parent_fd, path_name(name));
	return false;
}

static int export_settings(struct exporting *export, const char *path, const char *source)
{
	const char *name = in_snapshot(export, path);
	struct buffer content = { 0 }, before = files_read(export->work->files_fd, name);
	struct stat status;

	if (rules_apply(export->work, path, source, &content, export->err) < 0)
		return -1;
	if (!content.data)
		return 0;
	make_way(export, name, &status);
	if (!files_equal(&content, &before) &&
	    files_write(&content, export->work->files_fd, name, 0600) < 0)
		return error_errno(export->err, "cannot write the sandbox's copy of %s", path);
	return 0;
}

/* A copy's time is its source's ctime, since everything in the Nix store has the same mtime. */
static int export_file(struct exporting *export, const struct entry *entry, int fd,
		       const struct stat *status)
{
	const char *name = in_snapshot(export, entry->path);
	struct stat copy;

	if (make_way(export, name, &copy) && copy.st_size == status->st_size &&
	    clock_ns(copy.st_mtim) == clock_ns(status->st_ctim))
		return 0;
	if (files_copy(fd, export->work->files_fd, name, status->st_ctim) < 0)
		return error_errno(export->err, "cannot copy %s", entry->source);
	return 0;
}

static int export_link(struct exporting *export, const struct entry *entry, const char *content)
{
	const char *name = in_snapshot(export, entry->path);
	struct stat status;
	auto_free char *before = make_way(export, name, &status)
					 ? file_read_link(export->work->files_fd, name)
					 : NULL;

	if (!text_equal(before, content) && files_link(content, export->work->files_fd, name) < 0)
		return error_errno(export->err, "cannot copy %s", entry->source);
	return 0;
}

static int export_entry(struct exporting *export, struct entry entry);

static int export_directory(struct exporting *export, struct entry entry, int fd,
			    const char *pattern)
{
	const char *name = path_name(entry.path);
	strings names = file_names(fd, ".");
	struct stat status;

	if (file_status(export->work->files_fd, in_snapshot(export, entry.path), &status) == 0 &&
	    !S_ISDIR(status.st_mode))
		files_remove(export->work->files_fd, in_snapshot(export, entry.path));
	entry.installed |= text_equal(name, "node_modules") || text_equal(name, ".venv");
	entry.foreign |= entry.installed || (entry.depth > 0 && strings_have(&names, ".git"));
	list_each (child, &names) {
		if (text_equal(*child, ".git") || fnmatch(pattern, *child, 0) != 0)
			continue;
		if (export_entry(export,
				 (struct entry){ path_join(entry.source, *child),
						 path_join(entry.path, *child), entry.depth + 1,
						 entry.foreign, entry.installed }) < 0)
			return -1;
	}
	return 0;
}

/* Opens what the entry leads to. Whatever cannot be opened is not there. */
static int open_source(struct exporting *export, const struct entry *entry, char **real,
		       struct stat *status)
{
	if (!entry->installed)
		list_add(&export->work->stamp, stamp_entry(entry->source));
	*real = files_resolve(&export->work->host, entry->source);

	auto_close int fd = *real && !text_equal(*real, export->credentials)
				    ? file_open(AT_FDCWD, *real, O_RDONLY)
				    : -1;

	return fd >= 0 && fstat(fd, status) == 0 ? take_fd(&fd) : -1;
}

static int export_entry(struct exporting *export, struct entry entry)
{
	auto_free char *link = file_read_link(AT_FDCWD, entry.source), *real = NULL;
	struct stat status;

	if (link && entry.foreign)
		return export_link(export, &entry, link);

	auto_close int fd = open_source(export, &entry, &real, &status);

	if (fd < 0)
		return 0;
	export->bytes += S_ISREG(status.st_mode) ? status.st_size : 0;
	if (++export->visited > FILES_MAX || export->bytes > BYTES_MAX || entry.depth > DEPTH_MAX)
		return error_set(export->err,
				 "%s: %s is too large to copy (over %d files, 2 GB or %d levels); "
				 "move %s, or list it under share instead",
				 export->rule->origin, export->rule->second, FILES_MAX, DEPTH_MAX,
				 entry.source);
	if (S_ISREG(status.st_mode))
		return has_rules(export, entry.path) ? export_settings(export, entry.path, real)
						     : export_file(export, &entry, fd, &status);
	/* A link back up would bring the whole home along, or never end. */
	if (!S_ISDIR(status.st_mode) || (link && path_below(entry.source, real)))
		return 0;
	entry.foreign |= link && entry.depth > 0;
	return export_directory(export, entry, fd, "*");
}

static int export_rule(struct exporting *export, const struct setting *rule)
{
	const char *pattern = path_name(rule->value);

	export->rule = rule;
	if (!strpbrk(pattern, "*?["))
		return export_entry(export, (struct entry){ rule->second, rule->value });

	struct entry parent = { path_parent(rule->second), path_parent(rule->value), -1 };
	auto_free char *real = NULL;
	struct stat status;
	auto_close int fd = open_source(export, &parent, &real, &status);

	return fd < 0 ? 0 : export_directory(export, parent, fd, pattern);
}

static bool is_wanted(const struct exporting *export, const char *name)
{
	return json_object_get(export->wanted, name) != NULL;
}

int job_export(struct work *work, struct error *err)
{
	const char *credentials = settings_text(&work->rules, KEY_AGENT_CREDENTIALS, NULL);
	struct exporting export = { work, .wanted = json_object(), .err = err,
				    .credentials =
					    credentials ? realpath(credentials, NULL) : NULL };
	strings present = { 0 };

	if (stamp_is_current(&work->job, NULL))
		return 0;
	settings_each (rule, &work->rules, KEY_AGENT_COPY)
		if (export_rule(&export, rule) < 0)
			return -1;
	settings_each (rule, &work->rules, KEY_AGENT_MERGE)
		if (!is_wanted(&export, in_snapshot(&export, rule->value)) &&
		    export_settings(&export, rule->value, NULL) < 0)
			return -1;
	files_find(work->files_fd, "", &present);
	list_each (name, &present)
		if (!is_wanted(&export, *name))
			files_remove(work->files_fd, *name);
	list_add(&work->stamp, stamp_entry(path_join(work->job.directory, AGENT_FILES)));
	list_add(&work->stamp, stamp_note("generation", text_format("%" PRId64, clock_now_ns())));
	return stamp_write(&work->job, &work->stamp, err);
}
