#include "copy/apply.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/progress.h"
#include "copy/bundle.h"
#include "copy/commits.h"
#include "copy/journal.h"
#include "copy/scan.h"
#include "copy/summary.h"
#include "guard/offer.h"
#include "snapshot/renames.h"
#include "snapshot/steps.h"

#define HALF_DONE "half applied; 'apply' finishes that, and 'apply --undo' takes it back"

static int open_copy(const struct applying *applying, const char *name, struct copy *copy,
		     struct error *err)
{
	*copy = copy_at(applying->host, name, copies_take(applying->copies_fd, name, err));
	return copy->dir_fd < 0 ? -1 : copy_load(copy, err);
}

/* Merges the journal's steps, in either direction, with what the project holds by now. */
static int merge_journal(const struct copy *copy, struct merge *merge, bool backwards,
			 struct error *err)
{
	change_list steps = { 0 };

	if (journal_read(copy, &steps, err) < 0)
		return -1;
	steps_tidy(&copy->real, &steps);
	if (backwards)
		steps = changes_reversed(&steps);
	return merge_changes(merge, &steps, err);
}

static int merge_findings(struct copy *copy, struct merge *merge, const struct findings *findings,
			  struct error *err)
{
	struct renaming renaming = { merge, .find_added = scan_additions, .context = copy };
	change_list changes = { 0 };

	list_append(&changes, &findings->changes);
	if (renames_follow(&renaming, &changes, err) < 0 || merge_changes(merge, &changes, err) < 0)
		return -1;
	list_each (step, &merge->steps)
		if (!change_is_directory(step))
			step->after.mode = copy_mode(step->after.mode);
	return 0;
}

/* Merging takes time, so the project is looked at once more just before the first write. */
static int write_steps(const struct applying *applying, const struct copy *copy,
		       const struct merge *merge, struct error *err)
{
	bool resuming = journal_exists(copy);
	change_list saved = { 0 };

	/* Content comes from the journal: one step may remove the file that another's is in. */
	if (!resuming &&
	    (journal_write(copy, &merge->steps, err) < 0 || journal_read(copy, &saved, err) < 0))
		return -1;
	if (steps_check_fresh(merge, err) < 0) {
		if (!resuming)
			journal_remove(copy, UNREPORTED);
		return -1;
	}
	summary_save(copy, HALF_DONE);
	if (resuming)
		saved = merge->steps;
	/* The guard goes by today's rules, and by those of each profile that worked in the copy. */
	if (applying->guard && guard_offer_steps(applying->host, applying->guard,
						 &copy->record.guarded, &saved, err) < 0)
		return -1;
	return steps_perform(&copy->real, &saved, SETGID_INHERITED, err);
}

static int stopped(const struct copy *copy, struct error *err)
{
	if (journal_exists(copy))
		error_context(err, "the copy %s is " HALF_DONE, copy->record.name);
	return -1;
}

static void save_new_repositories(const struct copy *copy, const struct findings *findings)
{
	list_each (repository, &findings->repositories) {
		auto_free char *bundle = bundle_save(copy, *repository);

		say("%s was made in the copy and stays behind: git's own files are never applied",
		    *repository);
		if (bundle)
			say("its commits are in %s, from which git can clone or fetch", bundle);
	}
}

static int retire(const struct applying *applying, const char *name, struct error *err)
{
	if (copy_remove(applying->copies_fd, COPIES_APPLIED, err) < 0)
		return -1;
	if (renameat(applying->copies_fd, name, applying->copies_fd, COPIES_APPLIED) < 0)
		return error_errno(err, "cannot put the copy %s away", name);
	return 0;
}

static void report_success(const char *name, const struct findings *findings, bool marked)
{
	auto_free char *files = changes_describe(&findings->changes);

	if (findings->ignored)
		say("changes to ignored files stay behind; "
		    "for those, run 'apply --undo' and then 'apply --ignored'");
	say("applied the copy %s%s: %s; 'dev-sandbox apply --undo' takes it back", name,
	    marked ? ", with those conflicts for you to settle" : "",
	    *files ? files : "no files changed");
}

/* The branches are made all the same, so that the user can merge with git instead. */
static int refuse(const struct copy *copy, struct merge *merge, const struct commits *commits,
		  struct error *err)
{
	merge_report(merge);
	if (commits_deliver(copy, commits, err) < 0)
		return -1;
	say("no file was changed; %ssettle those in the project or with 'dev-sandbox --copy-name %s', and apply again",
	    merge->label || journal_exists(copy)
		    ? ""
		    : "'dev-sandbox apply --markers' applies it with conflict markers, or ",
	    copy->record.name);
	return 1;
}

int apply_copy(const struct applying *applying, const char *name, struct error *err)
{
	struct commits commits = { 0 };
	struct findings findings;
	struct copy copy;
	struct merge merge = { &copy.real, clock_now_ns() };

	if (open_copy(applying, name, &copy, err) < 0 ||
	    scan_copy(&copy, applying->with_ignored, &findings, err) < 0)
		return -1;
	merge.label = applying->with_markers && !journal_exists(&copy) ? name : NULL;
	if ((journal_exists(&copy) ? merge_journal(&copy, &merge, false, err)
				   : merge_findings(&copy, &merge, &findings, err)) < 0)
		return -1;
	if (!applying->without_commits &&
	    commits_find(&copy, &findings.changes, COMMITS_DELIVER, &commits, err) < 0)
		return error_context(err,
				     "nothing was changed (--no-commits applies only the files)");
	if (merge_is_blocked(&merge))
		return refuse(&copy, &merge, &commits, err);
	if (write_steps(applying, &copy, &merge, err) < 0 ||
	    commits_deliver(&copy, &commits, err) < 0)
		return stopped(&copy, err);
	guard_offer_finish();
	save_new_repositories(&copy, &findings);
	if (retire(applying, name, err) < 0)
		return -1;
	merge_report(&merge);
	report_success(name, &findings, merge.conflicts.count);
	return merge.conflicts.count != 0;
}

static const char *last_applied(const struct applying *applying)
{
	copy_list copies = copies_list(applying->store->dir_fd);

	list_each (copy, &copies) {
		auto_free char *journal = path_join(copy->name, COPY_JOURNAL);

		if (faccessat(applying->copies_fd, journal, F_OK, 0) == 0)
			return copy->name;
	}
	return faccessat(applying->copies_fd, COPIES_APPLIED "/" COPY_RECORD, F_OK, 0) == 0
		       ? COPIES_APPLIED
		       : NULL;
}

/* Another copy may have taken its name meanwhile. */
static int reinstate(const struct applying *applying, struct copy *copy, struct error *err)
{
	const char *name = copy->record.name;
	int fd = applying->copies_fd;

	for (int number = 2; faccessat(fd, name, F_OK, 0) == 0; number++)
		name = text_format("%s-%d", copy->record.name, number);
	copy->record.name = name;
	copy->path = copy_at(copy->host, name, copy->dir_fd).path;
	if (record_save(copy->dir_fd, &copy->record, err) < 0)
		return -1;
	if (renameat(fd, COPIES_APPLIED, fd, name) < 0)
		return error_errno(err, "cannot bring back the copy %s", name);
	return 0;
}

int apply_undo(const struct applying *applying, struct error *err)
{
	const char *name = last_applied(applying);
	struct copy copy;
	struct merge merge = { &copy.real, clock_now_ns() };

	if (!name)
		return error_set(err, "there is nothing to undo in this project");
	if (open_copy(applying, name, &copy, err) < 0 ||
	    merge_journal(&copy, &merge, true, err) < 0)
		return -1;
	if (merge_is_blocked(&merge)) {
		merge_report(&merge);
		say("nothing was changed; take back your later changes to those first");
		return 1;
	}
	if (text_equal(name, COPIES_APPLIED) && reinstate(applying, &copy, err) < 0)
		return -1;
	if (write_steps(applying, &copy, &merge, err) < 0 || commits_withdraw(&copy, err) < 0 ||
	    journal_remove(&copy, err) < 0)
		return stopped(&copy, err);
	guard_offer_finish();
	summary_update(&copy, err);
	progress_end();
	say("undone; the copy %s is back", copy.record.name);
	return 0;
}
