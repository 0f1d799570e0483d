#include "backup/parts.h"

#include <fnmatch.h>

#include "base/path.h"
#include "base/text.h"

static const struct state_part core_parts[] = {
	{ "homes", "the sandbox's homes", true },
	{ "private", "its private directories", true },
	{ "trust", "accepted versions of .dev-sandbox.ini" },
	{ PART_REPLACED, "what restores replaced" },
	{ PART_RECORD },
	{ "run" },
	{ "up" },
	{ "placeholders" },
	{ "derived" },
	{ "detached" },
};

const struct state_part *parts_all(void)
{
	static LIST(struct state_part) all;

	if (all.count)
		return all.items;
	for (size_t i = 0; i < COUNT(core_parts); i++)
		list_add(&all, core_parts[i]);
	reports_each (report, parts)
		for (const struct state_part *part = (*report)->parts; part->name; part++)
			list_add(&all, *part);
	return all.items;
}

static bool is_excepted(const struct state_part *part, const char *path)
{
	strings patterns = text_split(part->except ? part->except : "", " ");
	bool excepted = false;

	list_each (pattern, &patterns)
		excepted |= fnmatch(*pattern, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0;
	strings_free(&patterns);
	return excepted;
}

const struct state_part *part_carrying(const char *path)
{
	for (const struct state_part *part = parts_all(); part->name; part++)
		if (part->carried && path_below(path, part->name))
			return is_excepted(part, path) ? NULL : part;
	return NULL;
}

bool part_is_known(const char *name)
{
	for (const struct state_part *part = parts_all(); part->name; part++)
		if (path_below(part->name, name))
			return true;
	/* The marks of notices that are given once. */
	return text_after(name, "told-") != NULL;
}
