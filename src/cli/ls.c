/* dev-sandbox ls */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/json.h"
#include "base/walk.h"
#include "cli/choose.h"
#include "cli/report.h"
#include "store/usage.h"

enum {
	FLAG_JSON = 1,
	FLAG_NO_DISK = 2,
	COLUMNS = 8
};

struct row {
	const struct running *running;
	struct usage usage;
	/* -1 when it was not measured. */
	int64_t disk_bytes;
	/* All of it for --json, with what the features have added. */
	json_t *object;
};

/* The whole state of the last row's project, which is measured once for all its sandboxes. */
static int64_t measure_disk(const struct host *host, const struct row *rows, size_t last)
{
	const char *project = rows[last].running->project;
	auto_free char *state = store_path_of(host, project);

	for (size_t i = 0; i < last; i++)
		if (text_equal(rows[i].running->project, project))
			return rows[i].disk_bytes;
	return (int64_t)walk_size(AT_FDCWD, state);
}

static const char *format_ports(const json_t *object)
{
	const char *any_url = json_string_value(json_object_get(object, "url"));
	struct buffer text = { 0 };
	json_t *port;
	size_t i;

	json_array_foreach (json_object_get(object, "ports"), i, port) {
		const char *url = json_string_value(json_object_get(port, "url"));
		int inside = 0, outside = 0;

		json_unpack(port, "{s:i, s:i}", "inside", &inside, "host", &outside);
		buffer_format(&text, "%s%d", i ? ", " : "", inside);
		if (outside != inside)
			buffer_format(&text, " at %d", outside);
		if (url)
			buffer_format(&text, " %s", url);
	}
	return text.length ? buffer_take(&text) : any_url ? any_url : "-";
}

/* Sandboxes of one project have the same notes, which are printed once. */
static void add_notes(strings *notes, const json_t *object)
{
	json_t *note;
	size_t i;

	json_array_foreach (json_object_get(object, "notes"), i, note)
		if (!strings_have(notes, json_string_value(note)))
			list_add(notes, json_string_value(note));
}

static json_t *describe(const struct row *row)
{
	const struct running *running = row->running;

	return json_pack("{s:o, s:o, s:o, s:i, s:o, s:I, s:I, s:I, s:o, s:[], s:n, s:[]}",
			 "project", json_text(running->project), "profile",
			 json_text(running->profile), "kind", json_text(running->kind), "pid",
			 running->init_pid, "started", json_time(running->started), "uptime",
			 (json_int_t)(time(NULL) - running->started), "processes",
			 (json_int_t)row->usage.processes, "memory",
			 (json_int_t)row->usage.memory_bytes, "disk",
			 row->disk_bytes < 0 ? json_null() : json_integer(row->disk_bytes), "ports",
			 "url", "notes");
}

static char *format_age(long seconds)
{
	if (seconds < 3600)
		return seconds < 60 ? text_format("%lds", seconds)
				    : text_format("%ldm", seconds / 60);
	if (seconds < 86400)
		return text_format("%ldh%02ldm", seconds / 3600, seconds / 60 % 60);
	return text_format("%ldd%02ldh", seconds / 86400, seconds / 3600 % 24);
}

static void add_cells(strings *cells, const struct row *row, const struct host *host)
{
	const struct running *running = row->running;

	strings_add(cells, text_printable(host_shorten_home(host, running->project)),
		    text_printable(running->profile), text_printable(running->kind),
		    format_age(time(NULL) - running->started),
		    text_format("%zu", row->usage.processes), text_size(row->usage.memory_bytes),
		    row->disk_bytes < 0 ? "-" : text_size((uint64_t)row->disk_bytes),
		    format_ports(row->object));
}

static void print_table(const strings *cells)
{
	int widths[COLUMNS] = { 0 };

	for (size_t i = 0; i < cells->count; i++)
		widths[i % COLUMNS] = MAX(widths[i % COLUMNS], (int)strlen(cells->items[i]));
	for (size_t i = 0; i < cells->count; i++) {
		bool last = i % COLUMNS == COLUMNS - 1;

		printf("%-*s%s", last ? 0 : widths[i % COLUMNS], cells->items[i],
		       last ? "\n" : "  ");
	}
}

int ls_command(struct invocation *invocation, struct error *err)
{
	int flags = invocation_flags(invocation, "--json --no-disk", err);
	strings cells = text_split("PROJECT PROFILE KIND UPTIME PROCESSES MEMORY DISK PORTS", " ");
	running_list all;

	if (flags < 0 || choose_running(invocation, true, &all, err) < 0)
		return -1;
	if (invocation->request.arguments.count)
		return invocation_misuse(invocation, err);

	auto_free struct usage *usages = usage_measure(&all);
	auto_free struct row *rows = must(calloc(all.count + 1, sizeof *rows));
	json_t *array = json_array();
	strings notes = { 0 };

	for (size_t i = 0; i < all.count; i++) {
		const struct running *running = &all.items[i];
		struct row *row = &rows[i];

		*row = (struct row){ running, usages[i], -1 };
		if (!(flags & FLAG_NO_DISK))
			row->disk_bytes = measure_disk(&invocation->host, rows, i);
		row->object = describe(row);
		reports_each (report, list)
			(*report)->list(&invocation->host, running, row->object);
		json_array_append_new(array, row->object);
		add_cells(&cells, row, &invocation->host);
		add_notes(&notes, row->object);
	}
	if (flags & FLAG_JSON) {
		json_print(array);
		return 0;
	}
	print_table(&cells);
	list_each (note, &notes)
		print_line("%s", *note);
	return 0;
}
