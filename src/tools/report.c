#include "cli/report.h"

static const struct state_part parts[] = {
	{ "git-pointers" },
	{ 0 },
};

const struct report tools_report = { .parts = parts };
