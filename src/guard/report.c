/* What `destroy` says about held changes. */
#include "cli/report.h"
#include "guard/held.h"

static void name_held(const struct host *host, const struct store *store)
{
	held_list held = { 0 };
	struct error err;

	if (held_find(host, HELD, &held, &err) < 0)
		say("%s", err.text);
	list_each (change, &held)
		print_line("A change to %s is held, and was never reviewed", change->path);
}

const struct report guard_report = { .unsaved = name_held };
