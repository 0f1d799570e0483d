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

/* If something has changed in the span of `run`, makes `taken` its end. Gives the changes. */
static int end_span(struct timeline *timeline, const struct open_run *run, struct moment *taken,
		    struct comparison *changed, struct error *err)
{
	uint64_t since = runs_span_start(timeline->host, run, &timeline->last->record);
	struct moment *from = timeline_load(timeline, since, err);
	struct checkpoint start, *record = &taken->record;

	if (!from || checkpoint_read(timeline->host, run->number, &start, err) < 0 ||
	    compare_moments(&timeline->project, from, taken, changed, err) < 0)
		return -1;
	record->summary = summarize(changed);
	record->undoable = *record->summary ? record->number : from->record.undoable;
	record->since = *record->summary ? since : 0;
	record->changer = start.command;
	return 0;
}

static int end_run(struct timeline *timeline, const struct open_run *run, bool aloud,
		   struct error *err)
{
	const struct side *project = &timeline->project;
	struct moment *start = timeline_load(timeline, run->number, err), *end;
	bool whole = runs_span_start(timeline->host, run, &timeline->last->record) == run->number;
	struct comparison changed;

	/* Without its start, nothing of the run can be undone. */
	if (!start) {
		runs_close(timeline->host, run);
		return -1;
	}

	struct checkpoint record = start->record;

	record.kind = CHECKPOINT_END;
	if (!(end = timeline_take(timeline, &record, err)) ||
	    end_span(timeline, run, end, &changed, err) < 0 ||
	    (!whole && compare_moments(project, start, end, &changed, err) < 0))
		return -1;

	const char *lost = loss_describe(project, start, end, &changed);

	end->record.removed_work = lost != NULL;
	if (end->record.since)
		end->record.boundary = end->record.number;
	if (timeline_commit(timeline, end, err) < 0)
		return -1;
	runs_close(timeline->host, run);
	if (aloud && lost)
		say("this run removed work that existed nowhere else (%s); 'dev-sandbox undo%s' brings it back",
		    lost, whole ? "" : " PATH");
	if (aloud && changed.unsaved.count)
		say("no checkpoint has what this run removed or overwrote of %s",
		    compare_name_some(&changed.unsaved));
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
	if (!record.guarded.count && take_own_copies(host, err) < 0)
		return -1;

	struct moment *start = timeline_take(timeline, &record, err);
	open_run_list others = runs_open(host);
	struct comparison changed;

	if (!start)
		return -1;
	/* What another run has done so far is undone after this one. */
	if (others.count)
		end_span(timeline, &others.items[others.count - 1], start, &changed, UNREPORTED);
	if (timeline_commit(timeline, start, err) < 0)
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
	if (!*summarize(&changed))
		return 0;
	record.kind = CHECKPOINT_DURING;
	if (!(now = timeline_take(timeline, &record, err)) ||
	    end_span(timeline, &runs.items[runs.count - 1], now, &changed, err) < 0)
		return -1;
	return timeline_commit(timeline, now, err);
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
