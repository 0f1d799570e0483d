#include "base/path.h"

#include <string.h>

#include "base/text.h"

char *path_absolute(const char *base, const char *path)
{
	char *whole = *path == '/' ? text_copy(path) : path_join(base, path);
	char *end = whole;

	for (const char *at = whole; *(at += strspn(at, "/"));) {
		size_t length = strcspn(at, "/");

		if (length == 2 && at[0] == '.' && at[1] == '.') {
			while (end > whole && *--end != '/')
				continue;
		} else if (length != 1 || *at != '.') {
			*end++ = '/';
			memmove(end, at, length);
			end += length;
		}
		at += length;
	}
	if (end == whole)
		*end++ = '/';
	*end = '\0';
	return whole;
}

char *path_join(const char *directory, const char *name)
{
	struct buffer path = { 0 };

	buffer_add_text(&path, directory);
	if (*directory && *name && !text_ends_with(directory, "/"))
		buffer_add(&path, "/", 1);
	buffer_add_text(&path, name);
	return buffer_take(&path);
}

bool path_is_plain(const char *path)
{
	auto_free char *whole = path_absolute("/", path);

	return *path && strcmp(whole + 1, path) == 0;
}

const char *path_below(const char *path, const char *directory)
{
	const char *rest = text_after(path, directory);

	if (!rest || !*rest || strcmp(directory, "/") == 0)
		return rest;
	return *rest == '/' ? rest + 1 : NULL;
}

char *path_parent(const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return text_copy(".");
	return text_slice(path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static int rank(char letter)
{
	return letter == '/' ? 1 : 2 * (unsigned char)letter;
}

int path_compare(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return rank(*a) - rank(*b);
}
