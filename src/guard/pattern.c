#include "guard/pattern.h"

#include <string.h>

#include "base/text.h"

bool pattern_among(const char *patterns, const char *text, int flags)
{
	auto_free char *copy = text_copy(patterns);

	for (char *rest = copy, *pattern; (pattern = strsep(&rest, "|"));)
		if (fnmatch(pattern, text, flags) == 0)
			return true;
	return false;
}

static bool may_match(char in_pattern, char in_name)
{
	return (in_pattern | ' ') == (in_name | ' ') || in_pattern == '*' || in_pattern == '?' ||
	       in_pattern == '[' || in_pattern == ']' || in_pattern == '\\';
}

const char *pattern_step(const char *pattern, const char *name)
{
	/* Nearly every name of a large tree ends at one of these two cheap tests. */
	if (!may_match(*pattern, *name))
		return NULL;

	const char *end = strchrnul(pattern, '/');

	if (!may_match(end[-1], name[strlen(name) - 1]))
		return NULL;

	auto_free char *part = text_slice(pattern, (size_t)(end - pattern));

	return fnmatch(part, name, FNM_CASEFOLD) == 0 ? end + (*end == '/') : NULL;
}
