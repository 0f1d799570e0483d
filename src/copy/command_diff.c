/* dev-sandbox diff */
#include <sys/ioctl.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/progress.h"
#include "cli/invocation.h"
#include "copy/pager.h"
#include "copy/scan.h"
#include "copy/scratch.h"

enum {
	FLAG_STAT = 1,
	FLAG_LIST = 2,
	FLAG_IGNORED = 4,
};

/* `word` is spelled from the current directory. Returns NULL with `err` set. */
static const char *find_path(const struct copy *copy, const char *word, struct error *err)
{
	const struct host *host = copy->host;
	const char *path =
		path_below(path_absolute(host_place_in_project(host), word), host->project);
	struct stat status;

	if (path &&
	    (file_status(copy->tree.root_fd, path, &status) == 0 || vault_find(&copy->base, path) ||
	     file_status(copy->real.root_fd, path, &status) == 0))
		return path;
	error_set(err,
		  "'%s' is neither a copy nor a path in the project; see 'dev-sandbox diff --list'",
		  word);
	return NULL;
}

static change_list narrow(const change_list *changes, const strings *paths)
{
	change_list selected = { 0 };

	list_each (change, changes) {
		bool wanted = !paths->count;

		list_each (path, paths)
			wanted |= !**path || path_below(change->path, *path);
		if (wanted)
			list_add(&selected, *change);
	}
	return selected;
}

/* git apply puts nothing below a link that the same patch renames away. */
static const char *patch_options(const change_list *changes)
{
	list_each (change, changes)
		if (S_ISLNK(change->before.mode) && changes_find(changes, change->path, true))
			return "--patch --binary --no-renames";
	return "--patch --binary";
}

static int print_changes(const struct copy *copy, const change_list *changes, int flags,
			 struct error *err)
{
	auto_close int fd = scratch_file(copy, err);
	struct winsize size = { 0 };
	bool terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
	auto_free char *stat = text_format("--stat=%d --summary", size.ws_col ? size.ws_col : 80);
	/* Nobody reads a binary patch on a screen. */
	const char *options = flags & FLAG_STAT ? stat
			      : terminal	? "--patch"
						: patch_options(changes);
	int status = 0;

	if (fd < 0 || scratch_diff(copy, changes, options, fd, err) < 0)
		return -1;
	progress_end();
	if (terminal && pager_show(copy->host, fd, err) < 0)
		return -1;
	if (!terminal && file_print(fd, STDOUT_FILENO) < 0)
		return error_errno(err, "cannot write to standard output");
	list_each (change, changes) {
		if (!scratch_is_too_large(change))
			continue;
		say("%s is over %d MB, too large for a patch; 'apply' takes it all the same",
		    change->path, SCRATCH_SIZE_MAX >> 20);
		status = 1;
	}
	return status;
}

static int diff(const struct store *store, const struct host *host, const char *name,
		strings *paths, int flags, struct error *err)
{
	auto_free char *relative = path_join(COPIES, name);
	struct copy copy = copy_at(host, name, file_open(store->dir_fd, relative, O_PATH));
	struct findings findings;

	identity_override_modes();
	if (copy_load(&copy, err) < 0)
		return -1;
	list_each (path, paths)
		if (!(*path = find_path(&copy, *path, err)))
			return -1;
	if (scan_copy(&copy, flags & FLAG_IGNORED, &findings, err) < 0)
		return -1;

	change_list changes = narrow(&findings.changes, paths);

	if (changes.count)
		return print_changes(&copy, &changes, flags, err);
	progress_end();
	if (!paths->count)
		say(findings.ignored
			    ? "only ignored files have changed; --ignored shows them"
			    : "no files have changed; what is only in git arrives with 'apply'");
	return 0;
}

int diff_command(struct invocation *invocation, struct error *err)
{
	int flags = invocation_flags(invocation, "--stat --list --ignored", err);
	const char *name = settings_text(&invocation->options, KEY_COPY_NAME, NULL);
	strings paths = { 0 };
	struct store store;

	if (flags < 0 || invocation_project(invocation, err) < 0 ||
	    store_open(&invocation->host, &store, err) < 0)
		return -1;

	copy_list copies = copies_list(store.dir_fd);

	if (flags & FLAG_LIST) {
		list_each (copy, &copies)
			print_line("%-12s %s", copy->name, copy->summary);
		return 0;
	}
	list_each (word, &invocation->request.arguments) {
		if (!name && !paths.count && copy_is_listed(&copies, *word))
			name = *word;
		else
			list_add(&paths, *word);
	}
	list_append(&paths, &invocation->request.command);
	name = copy_choose(&copies, name, err);

	int status = name ? diff(&store, &invocation->host, name, &paths, flags, err) : -1;

	progress_end();
	return status;
}
