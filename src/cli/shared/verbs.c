#include "cli/shared/verbs.h"

#include <string.h>

const struct verb verbs[] = {
	{ "explain", "[PATH|HOST[:PORT]] [--json]",
	  "the plan, or why one thing is (not) reachable" },
	{ "doctor", "", "what this machine supports, and how to mend what it lacks" },
	{ "trust", "", "show and accept the project's .dev-sandbox.ini" },
	{ "login", "PROFILE", "the agent's own login, once for all projects" },
	{ "review", "[--accept|--reject] [--rejected] [--json] [PATH...]",
	  "held changes to files that the host would run" },
	{ "log", "[--json]", "connections made and refused" },
	{ "allow", "[--save] HOST[:PORT]", "widen a running sandbox's network" },
	{ "up", "[PROFILE]", "keep a sandbox running in the background" },
	{ "exec", "[-- COMMAND...]", "join this project's running sandbox" },
	{ "attach", "[PID]", "come back to a command started with --detach" },
	{ "ls", "[--json] [--no-disk]", "the running sandboxes" },
	{ "stop", "[--all]", "end this project's sandboxes, or all" },
	{ "destroy", "[--force] [--orphans|--list]",
	  "remove this project's sandbox state, or that of projects that are gone" },
	{ "install", "[--remove] PACKAGE...", "a system package, for this project's sandbox only" },
	{ "backup", "[--all] [--force] [FILE]", "save the sandbox state to an archive" },
	{ "restore", "[--all] FILE|--moved OLD-PATH|--undo", "bring it back" },
	{ "diff", "[--stat|--list] [--ignored] [COPY] [PATH...]", "what a --copy run changed" },
	{ "apply", "[--ignored] [--no-commits] [COPY] | --undo", "merge that into the project" },
	{ "discard", "[COPY... | --all]", "remove a copy" },
	{ "sessions", "[--json]", "past Claude and Codex conversations" },
	{ "serve", "[stop]", "a web page for all sandboxes, and named dev URLs" },
	{ "ssh-config", "", "a Host block for editors' remote modes" },
	{ 0 },
};

const struct verb *verb_find(const char *name)
{
	for (const struct verb *verb = verbs; verb->name; verb++)
		if (strcmp(verb->name, name) == 0)
			return verb;
	return NULL;
}
