#include "backup/parts.h"

#include <fnmatch.h>

#include "base/path.h"
#include "base/text.h"

const struct part parts[] = {
	{ "homes", "the sandbox's homes", true },
	{ "private", "its private directories", true },
	{ "packages", "installed packages", true },
	{ "copies", "copies of the project", true },
	{ "agent", "agents' settings and transcripts (the host keeps its own)", true },
	{ "guard/own", "the sandbox's git settings and hooks", true },
	{ "guard/held", "changes held for review", true },
	{ "guard/rejected", "rejected changes", true },
	{ "network.log", "the log of connections", true },
	{ "downloads", "downloaded packages" },
	{ "trust", "accepted versions of .dev-sandbox.ini" },
	{ "guard/accepted", "the record of accepted changes" },
	{ PART_REPLACED, "what restores replaced" },
	{ PART_RECORD },
	{ "run" },
	{ "up" },
	{ "placeholders" },
	{ "derived" },
	{ "detached" },
	{ "told-unsigned" },
	{ "told-wider" },
	{ 0 },
};

/*
 * Caches; journals that would be played into the project; and what `review` compares a held change
 * with, by which a forged archive could hide lines.
 */
static const char *const left_behind[] = {
	"agent/*/settings",	    "copies/.*",	"copies/*/journal",
	"copies/*/layers",	    "guard/own/*/seen", "guard/held/*/instead",
	"guard/rejected/*/instead",
};

const struct part *part_carrying(const char *path)
{
	for (size_t i = 0; i < COUNT(left_behind); i++)
		if (*path == *left_behind[i] &&
		    fnmatch(left_behind[i], path, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
			return NULL;
	for (const struct part *part = parts; part->name; part++)
		if (part->carried && path_below(path, part->name))
			return part;
	return NULL;
}

bool part_is_known(const char *name)
{
	for (const struct part *part = parts; part->name; part++)
		if (path_below(part->name, name))
			return true;
	return false;
}
