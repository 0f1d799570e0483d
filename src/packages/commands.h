/* See cli/verbs.h. */
COMMAND_IN("packages", install_command, "install", "[--remove] PACKAGE...",
	   "a system package, for this project's sandbox only")
REPORT(packages)
