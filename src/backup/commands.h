/* See cli/verbs.h. */
COMMAND(destroy_command, "destroy", "[--force] [--orphans|--list]",
	"remove this project's sandbox state, or that of projects that are gone")
COMMAND_IN("backup", backup_command, "backup", "[--all] [--force] [FILE]",
	   "save the sandbox state to an archive")
COMMAND_IN("backup", restore_command, "restore", "[--all] FILE|--moved OLD-PATH|--undo",
	   "bring it back")
