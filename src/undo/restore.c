#include "undo/restore.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/ask.h"
#include "base/clock.h"
#include "base/path.h"
#include "base/progress.h"
#include "guard/offer.h"
#include "snapshot/renames.h"
#include "snapshot/steps.h"
#include "undo/history.h"
#include "undo/runs.h"

/* What taking the target back would do. */
struct outlook {
	struct comparison changed, later;
	/* Files that the run moved out of what the checkpoint left out. */
	strings kept;
	struct merge merge;
	change_list spare_objects;
};

static int compare_inodes(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

/* A file that is older than the checkpoint and is not in it may be the only one of its kind. */
static change_list spare_unsaved(const struct side *project, const struct moment *from,
				 struct outlook *outlook)
{
	change_list all = changes_reversed(&outlook->changed.files), changes = { 0 };
	LIST(int64_t) saved = { 0 };
	struct stat status;

	list_each (entry, &from->entries)
		if (!(entry->flags & ENTRY_LEFT_OUT))
			list_add(&saved, entry->inode);
	list_sort(&saved, compare_inodes);
	list_each (change, &all) {
		if (version_has_content(&change->before) && !change->after.mode &&
		    side_was_born_by(project, change->path, from->record.taken_ns - 1) &&
		    side_status(project, change->path, &status) == 0 && status.st_nlink == 1 &&
		    !list_search(&saved, &(int64_t){ (int64_t)status.st_ino }, compare_inodes))
			list_add(&outlook->kept, change->path);
		else
			list_add(&changes, *change);
	}
	return changes;
}

static int find_added(void *later, change_list *added, struct error *err)
{
	list_each (change, &((const struct comparison *)later)->files)
		if (!change->before.mode && version_has_content(&change->after))
			list_add(added, *change);
	return 0;
}

static int foresee(const struct timeline *timeline, const struct target *target,
		   const struct moment *now, struct outlook *outlook, struct error *err)
{
	const struct side *project = &timeline->project;
	const struct moment *to = target->to ? target->to : now;

	*outlook = (struct outlook){ .merge = { project, clock_now_ns() } };
	if (target_compare(timeline, target, now, &outlook->changed, err) < 0 ||
	    compare_moments(project, to, now, &outlook->later, err) < 0)
		return -1;

	struct renaming renaming = { &outlook->merge, &now->entries, find_added, &outlook->later };
	struct rewind rewind = { &outlook->merge,	 target->from, to,
				 &outlook->changed,	 now,	       &outlook->later,
				 &outlook->spare_objects };
	change_list changes = spare_unsaved(project, target->from, outlook);

	if (renames_follow(&renaming, &changes, err) < 0 ||
	    history_rewind(&rewind, &changes, err) < 0)
		return -1;
	changes_sort(&changes);
	steps_tidy(project, &changes);
	return merge_changes(&outlook->merge, &changes, err);
}

/* A directory that comes or goes stands for all that is in it. */
static void list_steps(const struct outlook *outlook)
{
	const change_list *steps = &outlook->merge.steps;
	const struct comparison *changed = &outlook->changed;

	list_each (step, steps) {
		const struct change *first = step;
		bool directory = change_is_directory(step),
		     whole = !step->before.mode || !step->after.mode;
		size_t files = 0;

		for (; directory && whole && step + 1 < steps->items + steps->count &&
		       path_below(step[1].path, first->path);
		     step++)
			files += !change_is_directory(step + 1);
		if (!history_is_worth_listing(&outlook->changed, first->path))
			continue;

		auto_free char *count =
			files ? text_format(" (%zu file%s)", files, files == 1 ? "" : "s") : NULL;

		print_line("  %-8s %s%s%s",
			   !first->before.mode	? "restore"
			   : !first->after.mode ? "remove"
						: "revert",
			   first->path, directory ? "/" : "", count ? count : "");
	}
	fflush(stdout);
	list_each (path, &outlook->kept)
		say("%s stays: it was moved here from a place that the checkpoint left out", *path);
	if (changed->unknown.count)
		say("what was too large to save stays as it is (%s); move a file away to get its old version back",
		    compare_name_some(&changed->unknown));
	if (changed->unsaved.count)
		say("no checkpoint has what was removed or overwritten of %s",
		    compare_name_some(&changed->unsaved));
}

static int refuse(const struct target *target, struct outlook *outlook)
{
	merge_report(&outlook->merge);
	if (target->run)
		say("nothing was changed; 'dev-sandbox undo PATH' takes back single files, and 'dev-sandbox undo --to %" PRIu64
		    "' all since the run began, your own changes too",
		    target->run);
	else
		say("nothing was changed; move those away first");
	return 1;
}

/* The checkpoint before an undo of this run that was cut short, or NULL. */
static struct moment *find_interrupted(struct timeline *timeline, const struct target *target)
{
	uint64_t first = 0;
	struct checkpoint record = timeline->last->record;

	while (target->run && !target->paths.count && record.kind == CHECKPOINT_BEFORE_UNDO &&
	       record.run == target->run) {
		first = record.number;
		if (checkpoint_read(timeline->host, first - 1, &record, UNREPORTED) < 0)
			break;
	}
	return first ? timeline_load(timeline, first, UNREPORTED) : NULL;
}

static bool is_hosts_own(const struct moment *from, const char *path)
{
	const struct snapshot_entry *entry = snapshot_find(&from->entries, path);

	if (from->record.trusted_until_ns == INT64_MAX)
		return true;
	return entry && entry->changed_ns && entry->changed_ns < from->record.trusted_until_ns;
}

/* What may be a sandbox's work passes through the guard. */
static int write_steps(const struct timeline *timeline, const struct target *target,
		       const struct merge *merge, const struct guard_plan *plan, struct error *err)
{
	change_list steps = { 0 }, offered = { 0 };

	list_each (step, &merge->steps) {
		change_list *list =
			!plan || is_hosts_own(target->from, step->path) ? &steps : &offered;

		list_add(list, *step);
	}
	if (steps_check_fresh(merge, err) < 0 ||
	    (offered.count && guard_offer_steps(timeline->host, plan, NULL, &offered, err) < 0))
		return -1;
	list_append(&steps, &offered);
	changes_sort(&steps);

	int result = steps_perform(merge->project, &steps, SETGID_AS_SAVED, err);

	guard_offer_finish();
	return result;
}

/* No ref leads to them any more, so a failure leaves only waste. But they may be damaged. */
static void remove_objects(const struct side *project, change_list *objects)
{
	struct merge merge = { project };

	changes_sort(objects);
	if (merge_changes(&merge, objects, UNREPORTED) == 0 && !merge_is_blocked(&merge))
		steps_perform(project, &merge.steps, SETGID_AS_SAVED, UNREPORTED);
}

static struct moment *take(struct timeline *timeline, const struct target *target,
			   enum checkpoint_kind kind, struct error *err)
{
	struct checkpoint record = timeline->last->record;
	bool whole = !target->paths.count;

	record.kind = kind;
	record.run = whole ? target->run : 0;
	record.command = "undo";
	record.outside = target->from->record.outside;

	struct moment *taken = timeline_take(timeline, &record, err);

	if (taken && whole && kind == CHECKPOINT_AFTER_UNDO) {
		taken->record.undoable = target->from->record.undoable;
		taken->record.boundary = taken->record.number;
	}
	return taken && timeline_commit(timeline, taken, err) == 0 ? taken : NULL;
}

int restore_target(struct timeline *timeline, struct target *target, const struct guard_plan *guard,
		   struct error *err)
{
	struct moment *before = find_interrupted(timeline, target);
	struct outlook outlook;

	/* Going by the same checkpoint as then gives the same steps, of which the rest is now made.
	 */
	if (target_glance(timeline, target, err) < 0 ||
	    (before && foresee(timeline, target, before, &outlook, err) < 0))
		return -1;
	if (before && merge_is_blocked(&outlook.merge))
		before = NULL;
	if (!before && foresee(timeline, target, target->now, &outlook, err) < 0)
		return -1;
	progress_end();
	if (merge_is_blocked(&outlook.merge))
		return refuse(target, &outlook);
	if (history_check_locks(&outlook.merge, &outlook.changed, err) < 0)
		return -1;
	say(outlook.merge.steps.count ? "taking back %s:" : "nothing is left to take back of %s",
	    target->description);
	list_steps(&outlook);
	if (!outlook.merge.steps.count && (target->paths.count || !target->run))
		return 0;
	if (outlook.merge.steps.count && ask_possible() &&
	    !ask("That includes what you changed yourself in that time. Take it back?")) {
		say("nothing was changed");
		return 1;
	}

	size_t listed = outlook.changed.files.count;
	struct moment *saved = timeline_lock(timeline, err) < 0
				       ? NULL
				       : take(timeline, target, CHECKPOINT_BEFORE_UNDO, err);

	if (!saved)
		return error_context(err,
				     "nothing was changed, since no checkpoint can be taken first");
	before = before ? before : saved;
	if (foresee(timeline, target, before, &outlook, err) < 0)
		return -1;
	if (merge_is_blocked(&outlook.merge))
		return refuse(target, &outlook);
	if (outlook.changed.files.count > listed)
		return error_set(
			err,
			"more has changed since that list, so nothing was taken back; try again");
	if (history_check_locks(&outlook.merge, &outlook.changed, err) < 0)
		return -1;
	if (write_steps(timeline, target, &outlook.merge, guard, err) < 0)
		return error_context(
			err, "stopped, with every file whole; the same command goes on from here");
	/* A repository that is in use, or was used since an interrupted undo, may need them. */
	if (before == saved && !runs_open(timeline->host).count)
		remove_objects(&timeline->project, &outlook.spare_objects);
	if (!take(timeline, target, CHECKPOINT_AFTER_UNDO, err))
		say("no checkpoint could be taken afterwards: %s", err->text);
	if (outlook.merge.steps.count)
		say("undone; 'dev-sandbox undo --to %" PRIu64 "' takes that back",
		    before->record.number);
	return 0;
}
