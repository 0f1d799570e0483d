#include "copy/ignore.h"

#include <limits.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "guard/index.h"

enum {
	RULES_SIZE_MAX = 4 << 20
};

/* This reads only the user's own configuration: it runs in "/", where there is no repository. */
static char *personal_file(const struct host *host)
{
	auto_free char *git = host_find_program(host, "git");
	const char *argv[] = { git,	 "config", "--global",		"--includes", "--null",
			       "--path", "--get",  "core.excludesFile", NULL };
	struct buffer path = { 0 };

	if (git && process_capture(&(struct program){ argv }, PATH_MAX, &path, UNREPORTED) == 0)
		return path.data;
	free(path.data);
	return path_absolute(host->config_dir, "../git/ignore");
}

struct ignore ignore_start(const struct host *host)
{
	auto_free char *path = personal_file(host);

	return (struct ignore){ .directory = "",
				.work_tree = "",
				.personal = file_read_trusted(path, RULES_SIZE_MAX) };
}

static char *read_text(const struct side *side, const char *directory, const char *name)
{
	auto_free char *whole = path_join(directory, name);
	const char *path = whole;
	int root_fd = side_locate(side, &path);

	return file_read_text(root_fd, path, RULES_SIZE_MAX);
}

/* Where the file `name` in `directory` points after `prefix`; else `otherwise`. Allocated. */
static char *follow(const struct side *side, const char *directory, const char *name,
		    const char *prefix, const char *otherwise)
{
	auto_free char *text = read_text(side, directory, name);
	const char *target = text ? text_after(text_trim(text), prefix) : NULL;

	return path_absolute(directory, target ? target : otherwise);
}

static int compare_paths(const void *a, const void *b)
{
	return path_compare(*(const char *const *)a, *(const char *const *)b);
}

/* The paths in the index, sorted; none if that is missing or damaged. */
static strings tracked_read(int git_fd)
{
	strings names = file_names(git_fd, "."), paths = { 0 };

	list_each (name, &names) {
		if (!text_equal(*name, "index") && !text_after(*name, "sharedindex."))
			continue;

		auto_close int fd = file_open(git_fd, *name, O_RDONLY);

		index_list(fd, &paths);
	}
	free(names.items);
	list_sort(&paths, compare_paths);
	return paths;
}

/* Whether `path` is among them, or is a directory with one of them in it. */
static bool tracked_has(const strings *tracked, const char *path)
{
	size_t low = 0, high = tracked->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (path_compare(tracked->items[middle], path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < tracked->count && path_below(tracked->items[low], path);
}

static void enter_work_tree(struct ignore *ignore, const struct side *side)
{
	auto_free char *top = path_absolute(side->project, ignore->directory);
	auto_free char *git = follow(side, top, ".git", "gitdir: ", ".git");
	auto_free char *common = follow(side, git, "commondir", "", ".");
	auto_free char *rules = read_text(side, common, "info/exclude");
	auto_close int git_fd = side_open(side, git, O_PATH);

	ignore->outer = NULL;
	ignore->all = false;
	ignore->work_tree = ignore->directory;
	ignore->tracked = tracked_read(git_fd);
	patterns_add(&ignore->patterns, ignore->personal);
	patterns_add(&ignore->patterns, rules);
}

static const char *relative(const char *path, const char *directory)
{
	return *directory ? path + strlen(directory) + 1 : path;
}

static bool rules_match(const struct ignore *ignore, const char *path, bool directory)
{
	if (ignore->all)
		return true;
	for (; ignore; ignore = ignore->outer) {
		const struct pattern *found = patterns_match(
			&ignore->patterns, relative(path, ignore->directory), directory);

		if (found)
			return !found->negated;
	}
	return false;
}

struct ignore ignore_enter(const struct ignore *outer, const struct side *side,
			   const char *directory, const child_list *children)
{
	struct ignore ignore = *outer;

	ignore.outer = outer;
	ignore.directory = directory;
	ignore.patterns = (pattern_list){ 0 };
	ignore.all = *directory && rules_match(outer, directory, true);

	bool shut_out =
		ignore.all && !tracked_has(&outer->tracked, relative(directory, outer->work_tree));

	if (!*directory || (!shut_out && side_child(children, ".git")))
		enter_work_tree(&ignore, side);
	if (!ignore.all && side_child(children, ".gitignore")) {
		auto_free char *rules = read_text(side, directory, ".gitignore");

		patterns_add(&ignore.patterns, rules);
	}
	return ignore;
}

bool ignore_matches(const struct ignore *ignore, const struct child *child)
{
	return rules_match(ignore, child->path, S_ISDIR(child->status.st_mode)) &&
	       !tracked_has(&ignore->tracked, relative(child->path, ignore->work_tree));
}
