#include "guard/exclude.h"

#include <string.h>

#include "base/path.h"
#include "guard/content.h"
#include "guard/repository.h"

#define COMMENT "\n# While dev-sandbox runs:\n"

static void change(const char *path, bool listed)
{
	auto_free char *work_tree = NULL, *git_dir = repository_around(path, &work_tree);

	if (!git_dir || strpbrk(path, "\r\n"))
		return;

	auto_free char *common_dir = repository_common_dir(git_dir),
		       *file = path_join(common_dir, "info/exclude");
	auto_content old = content_read(file);
	struct buffer lines = { 0 };

	buffer_add_text(&lines, COMMENT "/");
	for (const char *at = path_below(path, work_tree); *at; at++)
		buffer_format(&lines, strchr("\\*?[ ", *at) ? "\\%c" : "%c", *at);
	buffer_add_text(&lines, "\n");

	auto_free char *ours = lines.data;
	const char *text = content_text(&old), *found = text ? strstr(text, ours) : NULL;

	if (!text || listed == (found != NULL))
		return;

	auto_free char *new =
		listed ? text_format("%s%s", text, ours)
		       : text_format("%.*s%s", (int)(found - text), text, found + lines.length);

	content_write(file, old.mode ? old.mode : S_IFREG | 0644, new, strlen(new));
}

void exclude_add(const char *path)
{
	change(path, true);
}

void exclude_remove(const char *path)
{
	change(path, false);
}

char *exclude_without_ours(const char *file)
{
	auto_content content = content_read(file);

	if (!content_text(&content) || !strstr(content_text(&content), COMMENT))
		return NULL;

	char *text = text_copy(content_text(&content));

	for (char *at; (at = strstr(text, COMMENT));) {
		const char *end = strchrnul(at + strlen(COMMENT), '\n');

		end += *end == '\n';
		memmove(at, end, strlen(end) + 1);
	}
	return text;
}
