/* See cli/verbs.h. */
COMMAND(review_command, "review", "[--accept|--reject] [--rejected] [--json] [PATH...]",
	"pending changes to files that the host would run", .inside = true)
REPORT(guard)
