#include "guard/shelf.h"

#include <limits.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/walk.h"
#include "guard/plan.h"
#include "store/store.h"

enum {
	GROUPS_NAMED = 3
};

char *shelf_path(const struct host *host, const char *shelf, const char *path)
{
	const char *below = path_below(path, host->project);
	auto_free char *top = text_format("guard/%s/%s", shelf, below ? "project" : "elsewhere");
	auto_free char *name = path_join(top, below ? below : path + 1);

	return store_path(host, name);
}

bool shelf_has(const struct host *host, const char *shelf, const char *path)
{
	auto_free char *kept = shelf_path(host, shelf, path);
	struct stat status;

	return file_status(AT_FDCWD, kept, &status) == 0 && !S_ISDIR(status.st_mode);
}

void shelf_remove(const struct host *host, const char *shelf, const char *path)
{
	auto_free char *kept = shelf_path(host, shelf, path), *top = store_path(host, "guard");

	for (int flags = 0; !text_equal(kept, top); flags = AT_REMOVEDIR) {
		auto_close int parent_fd = file_open_parent(AT_FDCWD, kept);

		if (parent_fd < 0 || unlinkat(parent_fd, path_name(kept), flags) < 0)
			return;
		*strrchr(kept, '/') = '\0';
	}
}

static int add_path(struct walk *walk, int dir_fd, const char *name, const struct stat *status)
{
	if (S_ISREG(status->st_mode) || S_ISLNK(status->st_mode))
		list_add((strings *)walk->context, path_absolute("/", walk->path.data));
	return 0;
}

strings shelf_list(const struct host *host, const char *shelf)
{
	const char *tops[] = { host->project, "/" };
	strings paths = { 0 };

	for (size_t i = 0; i < COUNT(tops); i++) {
		auto_free char *directory = shelf_path(host, shelf, tops[i]);
		auto_close int fd = file_open(AT_FDCWD, directory, O_PATH | O_DIRECTORY);
		struct walk walk = { add_path, .context = &paths };

		buffer_add_text(&walk.path, tops[i]);
		if (fd >= 0)
			walk_inside(&walk, fd);
		free(walk.path.data);
	}
	return paths;
}

char *shelf_group(const struct host *host, const char *path)
{
	auto_free char *note = shelf_path(host, SHELF_GROUP, path);
	auto_free char *noted = file_read_text(AT_FDCWD, note, PATH_MAX);

	if (noted && !*noted)
		return NULL;

	char *group = text_copy(noted ? noted : guard_relative(host, path));
	char *dotted = *group == '.' ? group : strstr(group, "/.");
	char *hooks = strstr(group, "/hooks/");

	if (*group == '/' || (dotted && text_after(dotted + (*dotted == '/'), ".git/")))
		dotted = hooks;
	if (dotted)
		*strchrnul(dotted + 1, '/') = '\0';
	return group;
}

strings shelf_groups(const struct host *host)
{
	strings paths = shelf_list(host, SHELF_PENDING), groups = { 0 };

	list_each (path, &paths) {
		auto_free char *group = shelf_group(host, *path);

		if (group && !strings_have(&groups, group))
			list_add(&groups, take_text(&group));
	}
	strings_free(&paths);
	strings_sort(&groups);
	return groups;
}

char *shelf_notice(const struct host *host)
{
	strings groups = shelf_groups(host);
	struct buffer text = { 0 };

	for (size_t i = 0; i < groups.count && i < GROUPS_NAMED; i++)
		buffer_format(&text, "%s%s", i ? ", " : "pending: ", groups.items[i]);
	if (groups.count > GROUPS_NAMED)
		buffer_format(&text, " and %zu more", groups.count - GROUPS_NAMED);
	if (groups.count)
		buffer_add_text(&text, "; the host gets these changes with 'dev-sandbox review'");
	strings_free(&groups);
	return text.data;
}
