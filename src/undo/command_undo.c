/* dev-sandbox undo */
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/path.h"
#include "base/progress.h"
#include "cli/invocation.h"
#include "snapshot/diff.h"
#include "undo/history.h"
#include "undo/prune.h"
#include "undo/restore.h"
#include "undo/runs.h"

enum {
	FLAG_LIST = 1,
	FLAG_JSON = 2,
	FLAG_DIFF = 4,
	FLAG_STAT = 8,
	FLAG_NO_BINARY = 16,
};

static const char *describe(const struct checkpoint *record, bool open)
{
	switch (record->kind) {
	case CHECKPOINT_START:
		return text_format("start of %s%s", record->command,
				   open ? ", which has not ended" : "");
	case CHECKPOINT_DURING:
		return text_format("during %s: %s", record->command, record->summary);
	case CHECKPOINT_END:
		return text_format("end of %s: %s", record->command,
				   *record->summary ? record->summary : "nothing changed");
	case CHECKPOINT_BEFORE_UNDO:
		return "before undo";
	default:
		return "after undo";
	}
}

/* Reading the list takes time, so only the last checkpoint's is read. */
static strings list_left_out(const struct host *host, const struct checkpoint *record)
{
	struct moment *moment = moment_load(host, record, UNREPORTED);
	strings paths = { 0 };

	for (size_t i = 0; moment && i < moment->entries.count; i++) {
		const struct snapshot_entry *entry = &moment->entries.items[i];

		if (entry->flags & ENTRY_LEFT_OUT &&
		    !(paths.count && path_below(entry->path, paths.items[paths.count - 1])))
			list_add(&paths, entry->path);
	}
	return paths;
}

static int list_checkpoints(const struct host *host, bool as_json, struct error *err)
{
	number_list numbers = checkpoint_numbers(host);
	open_run_list open = runs_open(host);
	json_t *array = json_array(), *left_out = json_array();
	struct checkpoint record = { 0 };

	list_each (number, &numbers) {
		if (checkpoint_read(host, *number, &record, err) < 0)
			return -1;

		time_t moment = record.taken_ns / 1000000000;

		json_array_append_new(
			array,
			json_pack("{s:I, s:o, s:s, s:o, s:o, s:o, s:b}", "id", (json_int_t)*number,
				  "time", json_time(moment), "kind", checkpoint_kinds[record.kind],
				  "run",
				  record.run ? json_integer((json_int_t)record.run) : json_null(),
				  "command", json_text(record.command), "summary",
				  json_text(record.summary), "running",
				  runs_include(&open, record.run)));
		if (!as_json)
			print_line("%4" PRIu64 "  %s  %s", *number, clock_local("%F %T", moment),
				   describe(&record, runs_include(&open, *number)));
	}

	strings paths = list_left_out(host, &record);

	list_each (path, &paths) {
		json_array_append_new(left_out, json_text(*path));
		if (!as_json)
			print_line("left out of %" PRIu64 ": %s", record.number, *path);
	}
	json_object_set_new(json_array_get(array, numbers.count - 1), "left_out", left_out);
	if (as_json)
		json_print(array);
	else if (!numbers.count)
		say("this project has no checkpoint");
	return 0;
}

static int show_diff(const struct timeline *timeline, const struct target *target,
		     enum diff_form form, struct error *err)
{
	struct comparison changed;

	if (target_compare(timeline, target, target->now, &changed, err) < 0)
		return -1;

	int status =
		changed.files.count ? diff_print(timeline->host, &changed.files, form, err) : 0;

	if (history_has_changed(&changed))
		say("git's state has changed too, which no diff shows; 'dev-sandbox undo' lists how before it asks");
	return status;
}

/* Takes "--to N" or "--to=N" out of the arguments. Leaves `number` alone if there is none. */
static int take_number(strings *words, uint64_t *number, struct error *err)
{
	strings rest = { 0 };

	for (const char *const *word = words->items; word && *word; word++) {
		const char *value = text_after(*word, "--to");

		if (text_equal(*word, "--")) {
			strings_add_argv(&rest, word);
			break;
		}
		if (!value || (*value && *value != '=')) {
			list_add(&rest, *word);
			continue;
		}
		value = *value ? value + 1 : word[1] ? *++word : "";
		if (value[strspn(value, "0123456789")] || !(*number = strtoull(value, NULL, 10)))
			return error_set(
				err,
				"--to needs the number of a checkpoint; see 'dev-sandbox undo --list'");
	}
	*words = rest;
	return 0;
}

/* The words are spelled from the current directory. */
static int take_paths(const struct host *host, const strings *words, strings *paths,
		      struct error *err)
{
	list_each (word, words) {
		const char *path = path_below(path_absolute(host_place_in_project(host), *word),
					      host->project);

		if (!path || !**word)
			return error_set(err, "'%s' is not in the project, %s", *word,
					 host->project);
		list_add(paths, path);
	}
	return 0;
}

/* The run may have removed the .git by which the project is found, or the current directory. */
static int find_project(struct invocation *invocation, struct error *err)
{
	const struct host *host = &invocation->host;
	const char *start = host->cwd ? host->cwd : getenv("PWD");
	bool named = settings_last(&invocation->options, KEY_PROJECT);

	for (char *path = start && !named ? path_absolute("/", start) : NULL; path && path[1];
	     path = path_parent(path)) {
		struct host there = host_in(host, path);

		if (checkpoint_numbers(&there).count) {
			settings_add(&invocation->options,
				     &(struct setting){ KEY_PROJECT, .value = path });
			break;
		}
	}
	return invocation_project(invocation, err);
}

/* The plan has the guard's rules. What the run did to .dev-sandbox.ini must not stand in the way.
 */
static int restore(struct invocation *invocation, struct timeline *timeline, struct target *target,
		   struct error *err)
{
	static struct plan plan;

	if (target->from->record.trusted_until_ns == INT64_MAX)
		return restore_target(timeline, target, NULL, err);
	if (invocation_plan(invocation, &plan, err) < 0) {
		settings_add(&invocation->options,
			     &(struct setting){ KEY_NO_PROJECT_CONFIG, .value = "yes", .number = 1,
						.origin = "undo" });
		if (invocation_plan(invocation, &plan, err) < 0)
			return -1;
	}
	return restore_target(
		timeline, target,
		settings_flag(&invocation->settings, KEY_NO_GUARD) ? NULL : plan.guard, err);
}

int undo_command(struct invocation *invocation, struct error *err)
{
	struct timeline timeline;
	const struct host *host = &invocation->host;
	struct target target = { 0 };
	uint64_t number = 0;
	int flags = take_number(&invocation->request.arguments, &number, err) < 0
			    ? -1
			    : invocation_flags(invocation,
					       "--list --json --diff --stat --no-binary", err);
	strings words = invocation->request.arguments;

	if (flags < 0)
		return -1;
	list_append(&words, &invocation->request.command);
	if (flags & (FLAG_LIST | FLAG_JSON) &&
	    ((flags & ~FLAG_JSON) != FLAG_LIST || number || words.count))
		return invocation_misuse(invocation, err);
	invocation->request = (struct request){ 0 };
	if (find_project(invocation, err) < 0)
		return -1;
	if (flags & FLAG_LIST)
		return list_checkpoints(host, flags & FLAG_JSON, err);
	if (take_paths(host, &words, &target.paths, err) < 0 ||
	    timeline_open(host, &timeline, err) < 0 || timeline_refresh(&timeline, err) < 0)
		return -1;

	int status = number ? target_since(&timeline, number, &target, err)
			    : target_last_run(&timeline, &target, err);

	if (status == 0 && flags)
		status = show_diff(&timeline, &target,
				   flags & FLAG_STAT	    ? DIFF_STAT
				   : flags & FLAG_NO_BINARY ? DIFF_TEXT
							    : DIFF_PATCH,
				   err);
	else if (status == 0)
		status = restore(invocation, &timeline, &target, err);
	progress_end();
	return status;
}
