/* See cli/verbs.h. */
COMMAND(diff_command, "diff", "[--stat|--no-binary|--list] [--ignored] [COPY] [PATH...]",
	"what a --copy run changed")
COMMAND(apply_command, "apply", "[--ignored] [--no-commits] [--markers] [COPY] | --undo",
	"merge that into the project")
COMMAND(discard_command, "discard", "[COPY... | --all]", "remove a copy")
REPORT(copy)
