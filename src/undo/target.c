#include "undo/target.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/path.h"
#include "undo/history.h"
#include "undo/runs.h"

char *target_time(const struct checkpoint *record)
{
	time_t moment = record->taken_ns / 1000000000;
	auto_free char *day = clock_local("%F", moment), *today = clock_local("%F", time(NULL));

	return clock_local(text_equal(day, today) ? "%H:%M" : "%F %H:%M", moment);
}

int target_glance(struct timeline *timeline, struct target *target, struct error *err)
{
	struct checkpoint record = timeline->last->record;

	/* The run may have removed the file that leads to its repository. */
	record.outside = target->from->record.outside;
	if (!target->now)
		target->now = timeline_glance(timeline, &record, err);
	return target->now ? 0 : -1;
}

int target_compare(const struct timeline *timeline, const struct target *target,
		   const struct moment *now, struct comparison *changed, struct error *err)
{
	strings repositories = { 0 };

	if (compare_moments(&timeline->project, target->from, target->to ? target->to : now,
			    changed, err) < 0)
		return -1;
	if (!target->paths.count)
		return 0;
	/* A git directory is taken back whole or not at all. */
	list_each (repository, &changed->repositories)
		list_each (path, &target->paths)
			if (!**path || path_below(*repository, *path))
				list_add(&repositories, *repository);
	changed->files = changes_below(&changed->files, &target->paths);
	changed->git = repositories.count ? changes_below(&changed->git, &repositories)
					  : (change_list){ 0 };
	return 0;
}

int target_since(struct timeline *timeline, uint64_t number, struct target *target,
		 struct error *err)
{
	if (!(target->from = timeline_load(timeline, number, err)))
		return -1;
	target->description = text_format("what has changed since checkpoint %" PRIu64 " (%s)",
					  number, target_time(&target->from->record));
	return target_glance(timeline, target, err);
}

/* Leaves `end` zeroed if the run has none. */
static int find_end(const struct host *host, const number_list *numbers, uint64_t run,
		    struct checkpoint *end, struct error *err)
{
	list_each (number, numbers) {
		if (*number <= run)
			continue;
		if (checkpoint_read(host, *number, end, err) < 0)
			return -1;
		if (end->kind == CHECKPOINT_END && end->run == run)
			return 0;
	}
	*end = (struct checkpoint){ 0 };
	return 0;
}

/* Returns 1 if the run changed the target's paths. */
static int try_run(struct timeline *timeline, const number_list *numbers, struct target *target,
		   struct error *err)
{
	struct checkpoint end;
	struct comparison changed;

	if (find_end(timeline->host, numbers, target->run, &end, err) < 0)
		return -1;
	if (end.number && !*end.summary)
		return 0;
	target->to = NULL;
	if (!(target->from = timeline_load(timeline, target->run, err)) ||
	    (end.number && !(target->to = timeline_load(timeline, end.number, err))) ||
	    (end.number ? side_open_real(timeline->host, end.outside, &timeline->project, err)
			: target_glance(timeline, target, err)) < 0)
		return -1;
	if (end.number && !target->paths.count)
		return 1;
	if (target_compare(timeline, target, target->now, &changed, err) < 0)
		return -1;
	return changed.files.count || history_has_changed(&changed);
}

int target_last_run(struct timeline *timeline, struct target *target, struct error *err)
{
	const struct host *host = timeline->host;
	number_list numbers = checkpoint_numbers(host);
	struct checkpoint start;

	for (target->run = runs_undoable(host, &timeline->last->record);
	     checkpoint_exists(host, target->run); target->run = start.undoable) {
		int found = checkpoint_read(host, target->run, &start, err) < 0
				    ? -1
				    : try_run(timeline, &numbers, target, err);

		if (found != 0) {
			target->description = text_format("the run of %s that began at %s",
							  start.command, target_time(&start));
			return found < 0 ? -1 : 0;
		}
	}
	if (!numbers.count)
		return error_set(
			err,
			"this project has no checkpoint; agents and interactive shells take them, and other commands with --checkpoint");
	return error_set(
		err, "no run that is left to undo has changed %s; see 'dev-sandbox undo --list'",
		target->paths.count ? "that" : "anything");
}
