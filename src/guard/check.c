#include "guard/check.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "guard/held.h"
#include "guard/judge.h"
#include "guard/learn.h"
#include "guard/neighbours.h"
#include "guard/pattern.h"
#include "guard/plan.h"
#include "guard/tips.h"

enum {
	/* A link or config that passes can bring more files under guard, and so another round. */
	ROUNDS_MAX = 12
};

int check_take(const struct site *site, struct snapshot *baseline, struct error *err)
{
	neighbour_list neighbours = neighbours_find(site->host);
	entry_list earlier = baseline->files;
	struct scan scan;

	for (int round = 0; round < ROUNDS_MAX; round++) {
		entry_list lessons = baseline->lessons;

		if (scan_project(site, baseline, SCAN_TRUSTING, &scan, err) < 0)
			return -1;
		baseline->files = neighbours_vet(site, &neighbours, &scan.files, &earlier);
		learn(site, baseline);
		if (entries_same(&lessons, &baseline->lessons))
			break;
	}
	tips_note(site, &scan);
	return snapshot_save(site->guard_fd, BASELINE, baseline, err);
}

/* Gives the owner back the rights to each directory above `path`. */
static void open_the_way(const struct site *site, const char *path)
{
	for (const char *end = path; end; end = strchr(end + 1, '/')) {
		auto_free char *directory = text_slice(path, (size_t)(end - path));
		auto_free char *absolute = site_path(site, directory);
		auto_close int fd = file_open(AT_FDCWD, absolute, O_PATH | O_DIRECTORY);
		auto_free char *handle = file_fd_path(fd);
		struct stat status;

		if (fd >= 0 && fstat(fd, &status) == 0 && ~status.st_mode & S_IRWXU)
			chmod(handle, status.st_mode | S_IRWXU);
	}
}

static void remove_empty_parents(const struct site *site, const char *path)
{
	for (char *at = entry_directory(path); *at && *at != '/'; at = entry_directory(at)) {
		auto_close int fd = file_open_parent(site->project_fd, at);

		if (text_equal(path_name(at), "hooks") && strstr(at, ".git/"))
			return;
		if (unlinkat(fd, path_name(at), AT_REMOVEDIR) < 0)
			return;
	}
}

/* With no room to save it, another name is the way to stop it running and yet lose nothing. */
static void rename_in_place(const struct site *site, const char *path, struct error *err)
{
	auto_free char *cause = text_copy(err->text);
	auto_free char *aside = text_format("held-%d-%s.sample", getpid(), path_name(path));
	auto_close int fd = file_open_parent(site->project_fd, path);

	if (renameat2(fd, path_name(path), fd, aside, RENAME_NOREPLACE) == 0)
		error_set(err, "%s; it was renamed to %s", cause, aside);
}

static int put_back(const struct site *site, const struct snapshot *baseline, const char *path,
		    const struct guard_entry *instead)
{
	if (entry_write(site->project_fd, path, instead) < 0)
		return -1;
	/* A link or file may have taken the place of a directory. */
	list_each (earlier, &baseline->files) {
		const char *below = path_below(earlier->path, path);

		if (!instead && below && *below && earlier->mode &&
		    entry_write(site->project_fd, earlier->path, earlier) < 0)
			return -1;
	}
	if (!instead)
		remove_empty_parents(site, path);
	return 0;
}

static int hold(const struct site *site, const struct snapshot *baseline,
		const struct guard_entry *file, const struct guard_entry *instead,
		struct error *err)
{
	struct guard_entry again;

	open_the_way(site, file->path);
	if (held_add(site, HELD, file, instead, err) < 0) {
		rename_in_place(site, file->path, err);
		return -1;
	}
	/* Somebody has saved it since the scan. The next round takes that version. */
	if (file->mode && entry_read(site->project_fd, file->path, SNAPSHOT_FILE_MAX, &again) &&
	    !entry_same(&again, file))
		return 0;
	if (put_back(site, baseline, file->path, instead) < 0)
		return error_errno(err, "cannot take out %s", file->path);
	return 0;
}

/* One that is empty does nothing, and is probably being written. */
static bool is_bypass(const struct snapshot *baseline, const struct guard_entry *file)
{
	const char *path = file->path;
	auto_free char *git_dir = entry_directory(path);

	return file->length && entries_tagged(&baseline->rules, RULE_OWN_CONFIG, git_dir) &&
	       pattern_among("commondir|config.worktree", path_name(path), FNM_CASEFOLD);
}

struct round {
	struct court court;
	enum check_extent extent;
	/* What joins the baseline. */
	entry_list approved;
	size_t changes;
	bool held;
	/* One failure must not shield the other files. */
	bool failed;
};

static void check_file(struct round *round, const struct guard_entry *file, struct error *err)
{
	const struct site *site = round->court.site;
	const struct snapshot *baseline = round->court.baseline;
	const struct guard_entry *earlier = entries_find(&baseline->files, file->path), *instead;

	if (entry_same(file, earlier) ||
	    (round->extent == CHECK_BYPASSES && !is_bypass(baseline, file)))
		return;
	round->changes++;
	if (judge(&round->court, file, &instead)) {
		instead = file;
	} else {
		instead = instead && instead->mode ? instead : NULL;
		round->held = true;
		round->failed |= hold(site, baseline, file, instead, err) < 0;
	}
	if (instead)
		list_add(&round->approved, *instead);
}

/* What leaves the baseline was approved, and may come back unasked. A config is judged anew. */
static void replace_files(const struct site *site, struct snapshot *baseline, entry_list files)
{
	list_each (file, &baseline->files)
		if (file->mode && file->tag != ROLE_CONFIG && file->tag != ROLE_TODO &&
		    !entry_same(file, entries_find(&files, file->path)))
			held_approve(site, file, UNREPORTED);
	baseline->files = files;
	learn(site, baseline);
}

static entry_list merged(entry_list newer, const entry_list *older)
{
	entry_list all = { 0 };

	list_append(&all, &newer);
	list_each (file, older)
		if (!entries_find(&newer, file->path))
			list_add(&all, *file);
	entries_sort(&all);
	return all;
}

/* False if there was nothing to do. */
static bool check_round(struct round *round, struct snapshot *baseline, struct error *err)
{
	const struct site *site = round->court.site;
	struct scan *scan = &round->court.scan;

	round->failed |= scan_project(site, baseline, SCAN_WARY, scan, err) < 0;
	round->approved = (entry_list){ 0 };
	round->changes = 0;
	list_each (file, &scan->files)
		if (file->tag != ROLE_INDEX)
			check_file(round, file, err);

	/* How git reads an index depends on the config, so that is settled first. */
	bool settled = !round->changes;

	list_each (file, &scan->files)
		if (file->tag == ROLE_INDEX && settled)
			check_file(round, file, err);
	if (round->changes) {
		replace_files(site, baseline, merged(round->approved, &baseline->files));
		return true;
	}
	/* Only a scan that finds nothing new has followed every link, and so shows what is gone. */
	if (round->extent != CHECK_ALL || round->failed ||
	    entries_same(&scan->files, &baseline->files))
		return false;
	replace_files(site, baseline, scan->files);
	return true;
}

int check_project(const struct site *site, struct snapshot *baseline, enum check_extent extent,
		  bool *held, struct error *err)
{
	struct round round = { { site, baseline, .history = { site, baseline } }, extent };
	int rounds = 0;

	while (check_round(&round, baseline, err) && ++rounds < ROUNDS_MAX && extent == CHECK_ALL)
		continue;
	history_close(&round.court.history);
	*held = round.held;
	if (rounds && snapshot_save(site->guard_fd, BASELINE, baseline, err) < 0)
		return -1;
	if (rounds == ROUNDS_MAX && !round.failed)
		return error_set(
			err, "guarded files keep changing; stop this project's other sandboxes");
	return round.failed ? -1 : 0;
}
