#include "plan/paths.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "plan/cover.h"
#include "plan/resolve.h"
#include "plan/share.h"
#include "store/store.h"

/* "**" stands for any number of directories. It follows no link, and stays out of .git. */
static const char *match_any_depth(const char *directory, const char *rest, strings *paths)
{
	/* A last name is matched in the one listing. */
	bool last = !strchr(rest, '/');
	const char *closed = last ? NULL : paths_match(directory, rest, paths);
	DIR *listing = opendir(directory);
	strings below = { 0 };
	struct stat status;

	if (!listing)
		return errno == EACCES ? resolve_closed_directory(directory) : closed;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		const char *name = entry->d_name;
		bool is_directory = entry->d_type == DT_UNKNOWN
					    ? fstatat(dirfd(listing), name, &status,
						      AT_SYMLINK_NOFOLLOW) == 0 &&
						      S_ISDIR(status.st_mode)
					    : entry->d_type == DT_DIR;

		if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
			continue;
		if (last && fnmatch(rest, name, 0) == 0)
			list_add(paths, path_join(directory, name));
		if (is_directory && strcmp(name, ".git") != 0)
			list_add(&below, path_join(directory, name));
	}
	closedir(listing);
	list_each (path, &below) {
		const char *closed_below = match_any_depth(*path, rest, paths);

		closed = closed ? closed : closed_below;
	}
	strings_free(&below);
	return closed;
}

const char *paths_match(const char *directory, const char *pattern, strings *paths)
{
	const char *slash = strchrnul(pattern, '/'), *closed = NULL;
	auto_free char *first = text_slice(pattern, (size_t)(slash - pattern));
	strings names = { 0 };

	while (text_after(pattern, "**/**/"))
		pattern += strlen("**/");
	if (text_after(pattern, "**/"))
		return match_any_depth(directory, pattern + strlen("**/"), paths);
	if (strpbrk(first, "*?[")) {
		auto_close int fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);

		if ((fd < 0 || file_list(fd, &names) < 0) && errno == EACCES)
			closed = resolve_closed_directory(directory);
	}
	if (!strings_have(&names, first))
		list_add(&names, first);
	list_each (name, &names) {
		if (strcmp(*name, first) != 0 && fnmatch(first, *name, 0) != 0)
			continue;

		char *path = path_join(directory, *name);
		const char *closed_below = NULL;
		struct stat status;

		if (*slash)
			closed_below = paths_match(path, slash + 1, paths);
		else if (lstat(path, &status) == 0)
			list_add(paths, path);
		else if (errno == EACCES)
			closed_below = resolve_closed_directory(directory);
		closed = closed ? closed : closed_below;
	}
	free(names.items);
	return closed;
}

static int add_hidden(struct plan *plan, const struct setting *setting, struct error *err)
{
	struct cover cover = { setting->value, MOUNT_HIDDEN, setting->origin, plan->rows_added };
	const char *closed = NULL;
	strings paths = { 0 };

	if (strpbrk(setting->value, "*?["))
		closed = paths_match("/", setting->value + 1, &paths);
	else if (faccessat(AT_FDCWD, setting->value, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
		list_add(&paths, setting->value);
	if (closed)
		return cover_refuse_closed(&cover, closed, err);
	if (!paths.count && setting->required)
		return error_set(err, "%s: cannot hide %s: there is no such file", setting->origin,
				 setting->value);
	/* It is covered if it appears while the sandbox runs. */
	if (!paths.count)
		list_add(&plan->covers, cover);
	list_each (path, &paths) {
		cover.path = *path;
		cover.matched = strcmp(*path, setting->value) != 0;
		list_add(&plan->covers, cover);
	}
	return 0;
}

static void add_private(struct plan *plan, const struct setting *setting)
{
	const char *path = setting->value, *in_project = path_below(path, plan->host->project);
	struct stat status;
	bool exists = lstat(path, &status) == 0, file = exists && !S_ISDIR(status.st_mode);
	/* The host's may change from a directory to a file, or back. */
	auto_free char *name =
		text_format("private/%016" PRIx64 "%s", text_hash(in_project ? in_project : path),
			    file ? "-file" : "");

	if (!exists && setting->second && access(setting->second, F_OK) < 0) {
		plan_skip(plan, path, text_format("there is no %s", setting->second),
			  setting->origin);
		return;
	}
	plan_add(plan, (struct mount){ MOUNT_STATE, path, store_path(plan->host, name),
				       .file = file, .origin = setting->origin });
}

static int add_setting(struct plan *plan, const struct setting *setting, struct error *err)
{
	struct mount row = { .target = setting->value, .origin = setting->origin };

	switch (setting->key) {
	case KEY_RO:
	case KEY_RW:
	case KEY_DEV:
		row.kind = setting->key == KEY_RO   ? MOUNT_READ_ONLY
			   : setting->key == KEY_RW ? MOUNT_WRITABLE
						    : MOUNT_DEVICE;
		row.source = setting->value;
		row.target = setting->second;
		return plan_share(plan, row, setting->required, err);
	case KEY_HIDE:
		return add_hidden(plan, setting, err);
	case KEY_PRIVATE:
		add_private(plan, setting);
		return 0;
	case KEY_TMPFS:
		row.kind = MOUNT_EMPTY;
		break;
	case KEY_DIR:
		row.kind = MOUNT_DIRECTORY;
		break;
	case KEY_SYMLINK:
	case KEY_SYMLINKS:
		row.kind = MOUNT_LINK;
		row.content = setting->second;
		break;
	default:
		return 0;
	}
	plan_add(plan, row);
	return 0;
}

int plan_paths(struct plan *plan, const struct settings *settings, struct error *err)
{
	list_each (setting, &settings->skipped)
		plan_skip(plan, setting->value, setting->skipped, setting->origin);
	list_each (setting, &settings->all)
		if (add_setting(plan, setting, err) < 0)
			return -1;
	return 0;
}
