/* The dev URLs that `ls` shows while the server runs. */
#include "cli/report.h"
#include "base/json.h"
#include "copy/copies.h"
#include "net/control.h"
#include "web/held_in.h"
#include "web/plan.h"

static void list_urls(const struct host *host, const struct running *running, json_t *row)
{
	struct web_server server;

	if (web_server_find(host, &server, UNREPORTED) <= 0 || !net_has_gateway(running->dir_fd))
		return;

	strings states = store_all(host);
	auto_free char *name = web_name_of_copy(web_name(host, &states, running->project),
						copies_in_sandbox(running->dir_fd));
	json_t *port;
	size_t i;

	json_object_set_new(row, "url", json_text(web_url(&server, name, 0)));
	json_array_foreach (json_object_get(row, "ports"), i, port) {
		uint16_t inside = (uint16_t)json_integer_value(json_object_get(port, "inside"));

		json_object_set_new(port, "url", json_text(web_url(&server, name, inside)));
	}
}

static const struct state_part parts[] = {
	{ HELD_IN_DIR, NULL, true },
	{ 0 },
};

const struct report web_report = { .parts = parts, .list = list_urls };
