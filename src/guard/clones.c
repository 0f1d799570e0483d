#include "guard/clones.h"

#include "base/file.h"
#include "base/path.h"
#include "guard/arrivals.h"
#include "guard/index_file.h"
#include "guard/repository.h"
#include "guard/rules.h"
#include "guard/search.h"

static strings work_trees;

/* Otherwise `git init` in a directory of the project would turn the guard off there. */
static bool had_nothing_before(const char *directory)
{
	auto_free char *work_tree = NULL, *git_dir = repository_around(directory, &work_tree);
	auto_index file = git_dir ? index_file_load(git_dir) : (struct index_file){ 0 };
	const char *name = git_dir ? path_below(directory, work_tree) : "";
	auto_close int fd = file_open(AT_FDCWD, directory, O_PATH | O_DIRECTORY);
	bool nothing = !index_tracks(&file.index, name) || index_find(&file.index, name);
	strings names = file_names(fd, "");
	struct stat status;

	list_each (entry, &names)
		nothing = nothing && (file_status(fd, *entry, &status) < 0 ||
				      arrivals_is_new(&status, search_since()));
	strings_free(&names);
	return nothing;
}

void clones_note(const struct guard *guard, const char *path, const struct timespec *since)
{
	auto_free char *work_tree = path_parent(path), *config = path_join(path, "config");
	struct stat status;

	if (since && text_equal(path_name(path), ".git") &&
	    !strings_have(&guard->roots, work_tree) &&
	    (file_status(AT_FDCWD, config, &status) == 0 ||
	     file_status(AT_FDCWD, path, &status) == 0) &&
	    arrivals_is_new(&status, since) && !strings_have(&work_trees, work_tree) &&
	    !rules_diverts(guard, work_tree) && had_nothing_before(work_tree))
		list_add(&work_trees, take_text(&work_tree));
}

void clones_forget(const char *path)
{
	auto_free char *work_tree = path_parent(path);
	struct stat status;

	list_each (clone, &work_trees)
		if (text_equal(*clone, work_tree) && file_status(AT_FDCWD, path, &status) < 0) {
			free((char *)*clone);
			*clone = work_trees.items[--work_trees.count];
			search_add(work_tree, &ARRIVALS_ALL);
			return;
		}
}

bool clones_have(const char *path)
{
	return rules_around(&work_trees, path);
}

bool clones_were_made(void)
{
	return work_trees.items;
}
