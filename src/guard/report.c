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

/* By what `review` compares a held change with, a forged archive could hide lines. */
static const struct state_part parts[] = {
	{ "guard/own", "the sandbox's git settings and hooks", true, "guard/own/*/seen" },
	{ "guard/held", "changes held for review", true, "guard/held/*/instead" },
	{ "guard/rejected", "rejected changes", true, "guard/rejected/*/instead" },
	{ "guard/accepted", "the record of accepted changes" },
	{ 0 },
};

const struct report guard_report = { .parts = parts, .unsaved = name_held };
