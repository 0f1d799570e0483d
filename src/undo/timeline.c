#include "undo/timeline.h"

#include <sys/param.h>

#include "base/walk.h"
#include "store/running.h"
#include "undo/prune.h"
#include "undo/runs.h"
#include "undo/take.h"

int timeline_open(const struct host *host, struct timeline *timeline, struct error *err)
{
	*timeline = (struct timeline){ host };
	walk_prepare();
	return store_open(host, &timeline->store, err);
}

int timeline_refresh(struct timeline *timeline, struct error *err)
{
	struct checkpoint record;

	if (checkpoint_read_last(timeline->host, &record, err) < 0)
		return -1;
	if (timeline->last && timeline->last->record.number == record.number)
		return 0;
	timeline->last = moment_load(timeline->host, &record, err);
	/* A damaged one must not keep the next from being taken. */
	if (!timeline->last) {
		record.full_list = record.changes_list = NULL;
		timeline->last = moment_new(timeline->host, &record);
	}
	return 0;
}

/* The lock lasts until exit. */
int timeline_lock(struct timeline *timeline, struct error *err)
{
	auto_close int contents_fd = store_directory(&timeline->store, UNDO_CONTENTS, err);

	if (contents_fd < 0 || store_lock(&timeline->store, UNDO, err) < 0)
		return -1;
	return timeline_refresh(timeline, err);
}

struct moment *timeline_load(struct timeline *timeline, uint64_t number, struct error *err)
{
	struct checkpoint record;

	if (number == timeline->last->record.number && timeline->last->record.full_list)
		return timeline->last;
	if (timeline->loaded && timeline->loaded->record.number == number)
		return timeline->loaded;
	return timeline->loaded = checkpoint_read(timeline->host, number, &record, err) < 0
					  ? NULL
					  : moment_load(timeline->host, &record, err);
}

/* When the oldest running sandbox began, or the run that `start` is the middle or end of. */
static int64_t first_sandbox_ns(const struct host *host, const struct checkpoint *start)
{
	running_list sandboxes = running_find(host, false);
	bool in_run = start->kind == CHECKPOINT_DURING || start->kind == CHECKPOINT_END;
	int64_t first_ns = in_run ? start->taken_ns : INT64_MAX;

	list_each (sandbox, &sandboxes)
		first_ns = MIN(first_ns, sandbox->started * 1000000000);
	return first_ns;
}

static struct moment *try_to_take(struct timeline *timeline, const struct checkpoint *record,
				  enum take_extent extent, struct error *err)
{
	struct moment *taken =
		take_checkpoint(&timeline->project, record, timeline->last, extent, err);

	/* The disk may be full. */
	if (!taken)
		prune_contents(timeline->host);
	return taken;
}

struct moment *timeline_take(struct timeline *timeline, const struct checkpoint *record,
			     struct error *err)
{
	const struct checkpoint *last = &timeline->last->record;
	struct checkpoint next = *record;

	next.undoable = last->undoable;
	next.boundary = last->boundary;
	next.since = next.removed_work = 0;
	next.changer = next.summary = "";
	next.trusted_until_ns = first_sandbox_ns(timeline->host, record);
	runs_narrow_guarded(timeline->host, &next);
	if (side_open_real(timeline->host, record->outside, &timeline->project, err) < 0)
		return NULL;

	struct moment *taken = try_to_take(timeline, &next, TAKE_ALL, err);

	/* A run that has written too much must not stand in the way of its own undoing. */
	if (!taken && record->kind != CHECKPOINT_START)
		taken = try_to_take(timeline, &next, TAKE_NOTHING_NEW, err);
	if (taken)
		taken->record.guarded = record->guarded;
	return taken;
}

struct moment *timeline_glance(struct timeline *timeline, const struct checkpoint *record,
			       struct error *err)
{
	struct checkpoint passing = *record;

	passing.kind = CHECKPOINT_DURING;
	if (side_open_real(timeline->host, record->outside, &timeline->project, err) < 0)
		return NULL;
	return take_glance(&timeline->project, &passing, timeline->last, err);
}

int timeline_commit(struct timeline *timeline, struct moment *taken, struct error *err)
{
	if (checkpoint_write(timeline->host, &taken->record, err) < 0)
		return -1;
	timeline->last = taken;
	return 0;
}
