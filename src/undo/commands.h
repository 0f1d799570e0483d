/* See cli/verbs.h. */
COMMAND(undo_command, "undo", "[--diff [--stat|--no-binary]] [--to N] [PATH...] | --list [--json]",
	"take back what the last run did to the project")
REPORT(undo)
