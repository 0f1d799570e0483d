#include "copy/pattern.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#include "base/path.h"

#define ANY_DEPTH "**"

/* Trailing spaces count only after a backslash. */
static void trim(char *line)
{
	char *end = line;

	if (text_ends_with(line, "\r"))
		line[strlen(line) - 1] = '\0';
	for (char *at = line; *at; at++) {
		if (*at == ' ')
			continue;
		at += *at == '\\' && at[1];
		end = at + 1;
	}
	*end = '\0';
}

static void add_line(pattern_list *patterns, char *line)
{
	struct pattern pattern = { .negated = *line == '!' };

	if (*line == '#')
		return;
	trim(line);
	line += pattern.negated;
	pattern.directories_only = text_ends_with(line, "/");
	if (pattern.directories_only)
		line[strlen(line) - 1] = '\0';
	pattern.anchored = strchr(line, '/');
	pattern.parts = text_split(line, "/");
	/* At the end it stands for one name or more, and elsewhere for none or more. */
	if (text_ends_with(line, "/" ANY_DEPTH))
		list_add(&pattern.parts, "*");
	if (pattern.parts.count)
		list_add(patterns, pattern);
}

void patterns_add(pattern_list *patterns, const char *text)
{
	auto_free char *lines = text_copy(text ? text_skip_mark(text) : "");

	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
		add_line(patterns, line);
}

static bool matches_name(const char *part, const char *name, size_t length)
{
	char last = part[strlen(part) - 1], whole[NAME_MAX + 1];

	/* Most patterns fail on their last letter, which is far cheaper to find out. */
	if (length > NAME_MAX || (last != name[length - 1] && !strchr("*?]", last)))
		return false;
	*(char *)mempcpy(whole, name, length) = '\0';
	return fnmatch(part, whole, 0) == 0;
}

static const char *next_name(const char *path)
{
	const char *end = strchrnul(path, '/');

	return *end ? end + 1 : end;
}

/* Only the latest ANY_DEPTH is ever tried again, so no pattern takes exponential time. */
static bool matches_path(const char *const *part, const char *path)
{
	const char *const *retry_part = NULL;
	const char *retry_path = NULL;

	while (*path) {
		if (*part && strcmp(*part, ANY_DEPTH) == 0) {
			retry_part = ++part;
			retry_path = path;
		} else if (*part && matches_name(*part, path, strcspn(path, "/"))) {
			part++;
			path = next_name(path);
		} else if (retry_part) {
			part = retry_part;
			path = retry_path = next_name(retry_path);
		} else {
			return false;
		}
	}
	return !*part;
}

const struct pattern *patterns_match(const pattern_list *patterns, const char *path, bool directory)
{
	const char *name = path_name(path);
	size_t length = strlen(name);

	for (size_t i = patterns->count; i-- > 0;) {
		const struct pattern *pattern = &patterns->items[i];

		if ((directory || !pattern->directories_only) &&
		    (pattern->anchored ? matches_path(pattern->parts.items, path)
				       : matches_name(pattern->parts.items[0], name, length)))
			return pattern;
	}
	return NULL;
}
