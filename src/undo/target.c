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
	changed->unknown = changed->unsaved = (strings){ 0 };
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

/* Returns 1 if the span changed the target's paths. Without an `end`, it lasts until now. */
static int try_span(struct timeline *timeline, uint64_t since, const struct checkpoint *end,
		    const char *command, struct target *target, struct error *err)
{
	struct comparison changed;

	target->run = since;
	target->to = NULL;
	if (!(target->from = timeline_load(timeline, since, err)) ||
	    (end && !(target->to = timeline_load(timeline, end->number, err))) ||
	    (end ? side_open_real(timeline->host, target->from->record.outside, &timeline->project,
				  err)
		 : target_glance(timeline, target, err)) < 0)
		return -1;

	const struct checkpoint *from = &target->from->record;

	target->description =
		text_format(from->kind == CHECKPOINT_START && (!end || end->kind == CHECKPOINT_END)
				    ? "the run of %s that began at %s"
				    : "the part of the run of %s that began at %s",
			    command, target_time(from));
	if (end && !target->paths.count)
		return 1;
	if (target_compare(timeline, target, target->now, &changed, err) < 0)
		return -1;
	return changed.files.count || history_has_changed(&changed);
}

/* Reads the end of the span `number`, or if that was pruned, of the newest one before it. */
static int find_span(const struct host *host, const number_list *numbers, uint64_t number,
		     struct checkpoint *end, struct error *err)
{
	for (size_t i = numbers->count; i-- > 0;) {
		if (numbers->items[i] > number)
			continue;
		if (checkpoint_read(host, numbers->items[i], end, err) < 0)
			return -1;
		if (end->since && checkpoint_exists(host, end->since))
			return 1;
	}
	return 0;
}

int target_last_run(struct timeline *timeline, struct target *target, struct error *err)
{
	const struct host *host = timeline->host;
	number_list numbers = checkpoint_numbers(host);
	open_run_list open = runs_open(host);
	uint64_t next = timeline->last->record.undoable;
	struct checkpoint record;
	int found = 0;

	if (!numbers.count)
		return error_set(
			err,
			"this project has no checkpoint; agents and interactive shells take them, and other commands with --checkpoint");
	if (open.count) {
		const struct open_run *run = &open.items[open.count - 1];

		if (checkpoint_read(host, run->number, &record, err) < 0)
			return -1;
		found = try_span(timeline, runs_span_start(host, run, &timeline->last->record),
				 NULL, record.command, target, err);
	}
	while (found == 0 && (found = find_span(host, &numbers,
						target->from ? target->from->record.undoable : next,
						&record, err)) > 0)
		found = try_span(timeline, record.since, &record, record.changer, target, err);
	if (found != 0)
		return found < 0 ? -1 : 0;
	return error_set(
		err, "no run that is left to undo has changed %s; see 'dev-sandbox undo --list'",
		target->paths.count ? "that" : "anything");
}
