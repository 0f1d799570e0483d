#include "cli/report.h"

static const struct state_part parts[] = {
	{ "packages", "installed packages", true },
	{ "downloads", "downloaded packages" },
	{ 0 },
};

const struct report packages_report = { .parts = parts };
