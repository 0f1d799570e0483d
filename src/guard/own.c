#include "guard/own.h"

#include "base/file.h"
#include "base/path.h"
#include "guard/plan.h"

enum {
	DEPTH_MAX = 16
};

bool own_rule(const struct snapshot *baseline, const struct guard_entry *rule)
{
	return rule->tag == RULE_OWN_CONFIG ||
	       (rule->tag == RULE_OWN_HOOKS &&
		!entries_tagged(&baseline->rules, RULE_OWN_CONFIG, rule->path));
}

static void read_hooks(int git_fd, const char *directory, int depth, entry_list *files)
{
	auto_close int fd = file_open(git_fd, directory, O_PATH | O_DIRECTORY);
	strings names = { 0 };

	if (fd < 0 || depth > DEPTH_MAX || file_list(fd, &names) < 0)
		return;
	list_each (name, &names) {
		struct guard_entry entry;

		if (text_ends_with(*name, ".sample") || text_equal(*name, GUARD_OWN_CONFIG))
			continue;

		char *path = path_join(directory, *name);

		if (entry_read(git_fd, path, SNAPSHOT_FILE_MAX, &entry))
			list_add(files, entry);
		else
			read_hooks(git_fd, path, depth + 1, files);
	}
}

entry_list own_read(const struct site *site, const struct snapshot *baseline, const char *git_dir,
		    int own_fd)
{
	auto_close int git_fd = file_open(site->project_fd, git_dir, O_PATH | O_DIRECTORY);
	entry_list files = { 0 };
	struct guard_entry entry;

	if (entries_tagged(&baseline->rules, RULE_OWN_HOOKS, git_dir))
		read_hooks(git_fd, "hooks", 0, &files);
	if (entry_read(git_fd, OWN_HOST_CONFIG, SNAPSHOT_FILE_MAX, &entry))
		list_add(&files, entry);
	if (entry_read(own_fd, "hooks/" GUARD_OWN_CONFIG, SNAPSHOT_FILE_MAX, &entry)) {
		entry.path = OWN_INSIDE_CONFIG;
		list_add(&files, entry);
	}
	entries_sort(&files);
	return files;
}

bool own_in_step(const struct site *site, const struct snapshot *baseline)
{
	list_each (rule, &baseline->rules) {
		if (!own_rule(baseline, rule))
			continue;

		auto_free char *name = guard_own_directory(rule->path);
		auto_close int own_fd = file_open(site->guard_fd, name, O_PATH | O_DIRECTORY);
		entry_list now = own_read(site, baseline, rule->path, own_fd);
		struct snapshot seen;

		if (snapshot_load(own_fd, OWN_SEEN, &seen, UNREPORTED) <= 0 ||
		    !entries_same(&seen.files, &now))
			return false;
	}
	return true;
}
