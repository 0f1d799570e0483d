/* See cli/verbs.h. */
COMMAND(review_command, "review", "[--accept|--reject] [--rejected] [--json] [PATH...]",
	"held changes to files that the host would run")
REPORT(guard)
