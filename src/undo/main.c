/*
 * The helper that takes a run's checkpoints: `undo ACTION PROJECT FILE`. FILE is the run's, in
 * undo/open.
 *
 *   start    Standard input has the fields of the record that the plan decides.
 *   during   Takes one if something has changed since the last. FILE does not matter.
 *   end      Also says what work the run has removed.
 *
 * After a failure, it prints the reason for the launcher to report.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/progress.h"
#include "store/running.h"
#include "undo/history.h"
#include "undo/loss.h"
#include "undo/prune.h"
#include "undo/runs.h"
#include "undo/take.h"
#include "undo/timeline.h"

/* Such as "2 files changed, 1 added, git's state"; "" if nothing has changed. */
static const char *summarize(const struct comparison *changed)
{
	const char *files = changes_describe(&changed->files);

	return history_has_changed(changed)
		       ? text_format("%s%sgit's state changed", files, *files ? ", " : "")
		       : files;
}

static int end_run(struct timeline *timeline, const struct open_run *run, bool aloud,
		   struct error *err)
{
	struct moment *start = timeline_load(timeline, run->number, err), *end;
	struct comparison changed;

	/* Without its start, nothing of the run can be undone. */
	if (!start) {
		runs_close(timeline->host, run);
		return -1;
	}

	struct checkpoint record = start->record;

	record.kind = CHECKPOINT_END;
	record.undoable = runs_undoable(timeline->host, &timeline->last->record);
	if (!(end = timeline_take(timeline, &record, err)) ||
	    compare_moments(&timeline->project, start, end, &changed, err) < 0)
		return -1;
	end->record.summary = summarize(&changed);
	if (timeline_commit(timeline, end, err) < 0)
		return -1;
	runs_close(timeline->host, run);
	if (aloud)
		loss_report(&timeline->project, start, end, &changed);
	return 0;
}

static int end_named_run(struct timeline *timeline, const char *file, struct error *err)
{
	open_run_list runs = runs_open(timeline->host);

	list_each (run, &runs)
		if (text_equal(run->file, file))
			return end_run(timeline, run, true, err);
	runs_close(timeline->host, &(struct open_run){ .file = file });
	return 0;
}

static bool has_sandbox(const running_list *sandboxes, const struct open_run *run)
{
	list_each (sandbox, sandboxes)
		if (sandbox->fingerprint == run->fingerprint)
			return true;
	return false;
}

/* After a power cut, or a kill of the supervisor. Such a run's changes include all since then. */
static void end_abandoned_runs(struct timeline *timeline)
{
	open_run_list runs = runs_open(timeline->host);
	running_list sandboxes =
		runs.count ? running_find(timeline->host, false) : (running_list){ 0 };

	list_each (run, &runs)
		if (!run->attended && !has_sandbox(&sandboxes, run))
			end_run(timeline, run, false, UNREPORTED);
}

static int start_run(struct timeline *timeline, const char *file, struct error *err)
{
	const struct host *host = timeline->host;
	struct buffer fields = { 0 };
	struct checkpoint record;

	if (file_read(STDIN_FILENO, SIZE_MAX, &fields) < 0)
		return error_errno(err, "this program is started by dev-sandbox");
	end_abandoned_runs(timeline);
	checkpoint_parse(&fields, &record);
	record.run = timeline->last->record.number + 1;
	record.undoable = runs_undoable(host, &timeline->last->record);
	if (!record.guarded.count && take_own_copies(host, err) < 0)
		return -1;

	struct moment *start = timeline_take(timeline, &record, err);

	if (!start || timeline_commit(timeline, start, err) < 0)
		return -1;
	return runs_begin(host, file, record.run, err);
}

static int note_changes(struct timeline *timeline, struct error *err)
{
	open_run_list runs = runs_open(timeline->host);
	struct checkpoint record;
	struct comparison changed;
	struct moment *now;

	if (!runs.count)
		return 0;
	if (checkpoint_read(timeline->host, runs.items[runs.count - 1].number, &record, err) < 0 ||
	    !(now = timeline_glance(timeline, &record, err)) ||
	    compare_moments(&timeline->project, timeline->last, now, &changed, err) < 0)
		return -1;
	record.kind = CHECKPOINT_DURING;
	record.undoable = runs_undoable(timeline->host, &timeline->last->record);
	record.summary = summarize(&changed);
	if (!*record.summary)
		return 0;
	return (now = timeline_take(timeline, &record, err)) ? timeline_commit(timeline, now, err)
							     : -1;
}

static int run(int argc, char **argv, struct error *err)
{
	static struct host host;
	struct timeline timeline;

	if (argc != 4)
		return error_set(err, "this program is started by dev-sandbox");
	if (host_probe(&host, err) < 0)
		return -1;
	host.project = argv[2];
	progress_begin("waiting for another checkpoint");
	if (timeline_open(&host, &timeline, err) < 0 || timeline_lock(&timeline, err) < 0)
		return -1;
	if (text_equal(argv[1], "start"))
		return start_run(&timeline, argv[3], err);
	if ((text_equal(argv[1], "end") ? end_named_run(&timeline, argv[3], err)
					: note_changes(&timeline, err)) < 0)
		return -1;
	progress_begin("removing old checkpoints");
	prune_checkpoints(&host, &timeline.last->record);
	return 0;
}

int main(int argc, char **argv)
{
	struct error err;
	int result = run(argc, argv, &err);

	progress_end();
	if (result == 0)
		return 0;
	file_write(STDOUT_FILENO, err.text, strlen(err.text));
	return STATUS_FAILED;
}
