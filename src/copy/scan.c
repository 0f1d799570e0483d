#include "copy/scan.h"

#include <string.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/progress.h"
#include "copy/ignore.h"
#include "copy/layer.h"
#include "copy/unbased.h"

struct scan {
	struct copy *copy;
	const struct side *side;
	bool with_ignored;
	/* For each entry of the base, whether its path is still there. */
	bool *seen;
	struct findings *findings;
	struct error *err;
};

/* Whether the base has all that was in a directory, as it does unless that was ignored. */
enum basis {
	BASED,
	UNBASED
};

static int scan_directory(struct scan *scan, const char *directory, enum basis basis,
			  const struct ignore *outer);

/*
 * No program can set a file's change time. But a write in the same tick as the copying would not
 * move it, so the newest entries are never taken on trust.
 */
static bool is_untouched(const struct vault *base, const struct entry *entry,
			 const struct version *now, const struct stat *status)
{
	if (entry->version.mode != now->mode || S_ISDIR(now->mode))
		return entry->version.mode == now->mode;
	if (entry->version.size != now->size || entry->modified_ns != clock_ns(status->st_mtim))
		return false;
	return entry->ignored || (entry->inode == (int64_t)status->st_ino &&
				  entry->changed_ns == clock_ns(status->st_ctim) &&
				  entry->changed_ns < base->written_ns);
}

/* Mounting on an excluded path makes the directories above it. */
static bool leads_to_excluded(const struct record *record, const char *directory)
{
	list_each (path, &record->excluded)
		if (path_below(*path, directory))
			return true;
	return false;
}

static int add_change(struct scan *scan, const char *path, const struct entry *entry,
		      const struct version *now, enum basis basis, bool ignored)
{
	struct version before = entry ? entry->version : (struct version){ 0 };
	struct findings *findings = scan->findings;

	if (!entry && S_ISDIR(now->mode) && leads_to_excluded(&scan->copy->record, path))
		return 0;
	if (ignored && !scan->with_ignored) {
		findings->ignored = true;
		return 0;
	}
	if (basis == UNBASED)
		return unbased_add(scan->copy, path, now, &findings->changes, scan->err);

	int equal = version_equal(&before, now);

	if (equal < 0)
		return error_errno(scan->err, "cannot compare %s with what it was", path);
	if (!equal)
		changes_add(&findings->changes, path, before, *now);
	return 0;
}

static int scan_child(struct scan *scan, const struct child *child, enum basis basis,
		      const struct ignore *ignore)
{
	struct copy *copy = scan->copy;
	const struct entry *entry = vault_find(&copy->base, child->path);
	struct version now = version_of(scan->side->root_fd, child->path, &child->status);
	bool directory = S_ISDIR(now.mode), in_copy = scan->side == &copy->tree;

	progress_step();
	/* A whiteout: something in a layer was deleted. */
	scan->findings->ignored |= S_ISCHR(now.mode) && !scan->with_ignored;
	if ((!directory && !version_has_content(&now)) ||
	    record_excludes(&copy->record, child->path))
		return 0;
	if (side_is_git(child->name) ||
	    (directory && strings_have(&copy->record.repositories, child->path))) {
		if (!entry)
			list_add(&scan->findings->repositories, child->path);
		return 0;
	}
	if (entry)
		scan->seen[entry - copy->base.entries.items] = true;

	bool source = entry && !entry->ignored;
	bool untouched = entry && ((!in_copy && !directory) ||
				   is_untouched(&copy->base, entry, &now, &child->status));

	if (untouched && !directory)
		return 0;

	bool ignored = !source && ignore_matches(ignore, child);

	if (entry || ignored)
		basis = source ? BASED : UNBASED;
	if (!untouched && add_change(scan, child->path, entry, &now, basis, ignored) < 0)
		return -1;
	if (!directory || (ignored && !scan->with_ignored && (scan->findings->ignored || !in_copy)))
		return 0;
	return scan_directory(scan, child->path, basis, ignore);
}

static int scan_directory(struct scan *scan, const char *directory, enum basis basis,
			  const struct ignore *outer)
{
	child_list children;
	int result = 0;

	if (side_list(scan->side, directory, SIZE_MAX, &children) < 0)
		return error_errno(scan->err, "cannot read the directory %.200s/", directory);

	struct ignore ignore = ignore_enter(outer, scan->side, directory, &children);

	list_each (child, &children)
		if (result == 0)
			result = scan_child(scan, child, basis, &ignore);
	free(children.items);
	return result;
}

static bool is_in_git(const struct copy *copy, const char *path)
{
	auto_free char *framed = text_format("/%s/", path);

	list_each (repository, &copy->record.repositories)
		if (path_below(path, *repository))
			return true;
	return *path == '/' || strcasestr(framed, "/.git/");
}

static int add_deletions(struct scan *scan)
{
	const struct copy *copy = scan->copy;

	for (size_t i = 0; i < copy->base.entries.count; i++) {
		const struct entry *entry = &copy->base.entries.items[i];

		if (!scan->seen[i] && !is_in_git(copy, entry->path) &&
		    !record_excludes(&copy->record, entry->path) &&
		    add_change(scan, entry->path, entry, &(struct version){ 0 },
			       entry->ignored ? UNBASED : BASED, entry->ignored) < 0)
			return -1;
	}
	return 0;
}

/* What the sandbox wrote in a layer has been seen already; this is about what lies beneath. */
static int add_layers(struct scan *scan)
{
	struct copy *copy = scan->copy;

	if (scan->with_ignored)
		layers_locate(copy);
	list_each (layer, &copy->record.layers) {
		if (is_in_git(copy, layer->source))
			continue;
		if (!scan->with_ignored)
			scan->findings->ignored |= !layer_is_at(copy, layer, layer->source);
		else if (unbased_add_beneath(copy, layer->source, layer->place,
					     &scan->findings->changes, scan->err) < 0)
			return -1;
	}
	return 0;
}

static int walk(struct scan *scan)
{
	struct ignore ignore = ignore_start(scan->copy->host);

	*scan->findings = (struct findings){ 0 };
	scan->seen = must(calloc(scan->copy->base.entries.count + 1, sizeof(bool)));
	progress_begin("looking for changes");
	return scan_directory(scan, "", BASED, &ignore);
}

int scan_copy(struct copy *copy, bool with_ignored, struct findings *findings, struct error *err)
{
	struct scan scan = { copy, &copy->tree, with_ignored, .findings = findings, .err = err };

	if (walk(&scan) < 0 || add_deletions(&scan) < 0 || add_layers(&scan) < 0)
		return error_context(err, "in the copy %s", copy->record.name);
	changes_sort(&findings->changes);
	return 0;
}

int scan_additions(struct copy *copy, change_list *added, struct error *err)
{
	struct findings findings;

	if (walk(&(struct scan){ copy, &copy->real, .findings = &findings, .err = err }) < 0)
		return -1;
	list_each (change, &findings.changes)
		if (!change->before.mode && !change_is_directory(change))
			list_add(added, *change);
	return 0;
}
