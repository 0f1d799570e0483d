/* dev-sandbox ls */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "archive/walk.h"
#include "base/file.h"
#include "base/json.h"
#include "cli/shared/choose.h"
#include "net/control.h"
#include "plan/web.h"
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
	published_ports ports;
	/* While `serve` runs: the server, and the project's name in dev URLs. */
	const struct web_server *server;
	const char *web_name;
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

static char *url_of(const struct row *row, uint16_t port)
{
	return row->web_name ? web_url(row->server, row->web_name, port) : NULL;
}

static json_t *describe_ports(const struct row *row)
{
	json_t *ports = json_array();

	list_each (port, &row->ports)
		json_array_append_new(ports, json_pack("{s:i, s:i, s:o}", "inside", port->inside,
						       "host", port->host, "url",
						       json_text(url_of(row, port->inside))));
	return ports;
}

static char *format_ports(const struct row *row)
{
	struct buffer text = { 0 };

	list_each (port, &row->ports) {
		buffer_format(&text, "%s%u", text.length ? ", " : "", port->inside);
		if (port->host != port->inside)
			buffer_format(&text, " at %u", port->host);
		if (row->web_name)
			buffer_format(&text, " %s", url_of(row, port->inside));
	}
	return text.length ? buffer_take(&text) : row->web_name ? url_of(row, 0) : text_copy("-");
}

static json_t *describe(const struct row *row)
{
	const struct running *running = row->running;

	return json_pack("{s:o, s:o, s:o, s:i, s:o, s:I, s:I, s:I, s:o, s:o, s:o}", "project",
			 json_text(running->project), "profile", json_text(running->profile),
			 "kind", json_text(running->kind), "pid", running->init_pid, "started",
			 json_time(running->started), "uptime",
			 (json_int_t)(time(NULL) - running->started), "processes",
			 (json_int_t)row->usage.processes, "memory",
			 (json_int_t)row->usage.memory_bytes, "disk",
			 row->disk_bytes < 0 ? json_null() : json_integer(row->disk_bytes), "ports",
			 describe_ports(row), "url", json_text(url_of(row, 0)));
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
		    format_ports(row));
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

int command_run(struct invocation *invocation, struct error *err)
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
	struct web_server server;
	bool served = web_server_find(&invocation->host, &server, err) > 0;
	strings states = served ? store_all(&invocation->host) : (strings){ 0 };

	for (size_t i = 0; i < all.count; i++) {
		const struct running *running = &all.items[i];
		struct row *row = &rows[i];

		*row = (struct row){ running, usages[i], -1, net_published_ports(running->dir_fd),
				     &server };
		if (!(flags & FLAG_NO_DISK))
			row->disk_bytes = measure_disk(&invocation->host, rows, i);
		if (served && net_has_gateway(running->dir_fd))
			row->web_name = web_name(&invocation->host, &states, running->project);
		if (flags & FLAG_JSON)
			json_array_append_new(array, describe(row));
		else
			add_cells(&cells, row, &invocation->host);
	}
	if (flags & FLAG_JSON)
		json_print(array);
	else
		print_table(&cells);
	return 0;
}
