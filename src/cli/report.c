#include "cli/report.h"

const struct report *const reports[] = {
#define COMMAND(...)
#define COMMAND_IN(...)
#define REPORT(name) &name##_report,
#include "commands.inc"
	NULL,
};
