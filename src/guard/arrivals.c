#include "guard/arrivals.h"

#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/walk.h"
#include "guard/decisions.h"
#include "guard/history.h"
#include "guard/index_file.h"
#include "guard/layer.h"
#include "guard/records.h"
#include "guard/rules.h"
#include "guard/search.h"
#include "guard/settings.h"
#include "guard/shelf.h"

const struct timespec ARRIVALS_ALL;

struct examination {
	struct guard *guard;
	seen_files *seen;
	const struct timespec *since;
	struct arrivals found;
	size_t files;
};

bool arrivals_is_new(const struct stat *status, const struct timespec *since)
{
	return since && clock_ns(status->st_ctim) >= clock_ns(*since);
}

static struct seen_file *find(seen_files *seen, const char *path)
{
	list_each (file, seen)
		if (text_equal(file->path, path))
			return file;
	list_add(seen, (struct seen_file){ text_copy(path) });
	return &seen->items[seen->count - 1];
}

static struct sorted_settings sort_config(struct guard *guard, const char *path,
					  const struct content *earlier,
					  const struct content *version)
{
	if (!earlier->mode && !strings_have(&guard->new_configs, path))
		list_add(&guard->new_configs, text_copy(path));
	return settings_sort(guard, path, content_text(earlier), content_text(version));
}

static bool passes(struct guard *guard, const char *path, const struct content *version,
		   const struct content *earlier)
{
	enum role role = rules_classify(guard, path).role;

	if (role == ROLE_INDEX) {
		auto_close int fd = file_open(AT_FDCWD, path, O_RDONLY);
		auto_free char *git_dir = path_parent(path);
		auto_index file = { 0 };

		return index_file_read(fd, git_dir, &file) == 0 ||
		       (S_ISREG(version->mode) && !version->bytes.length);
	}
	if (role == ROLE_CONFIG) {
		auto_sorted sorted = sort_config(guard, path, earlier, version);

		if (!sorted.waiting)
			return true;
	}
	/* What the host had there could not be put back. */
	return earlier->large || layer_passes(guard, path, version, earlier);
}

static int examine_file(struct walk *walk, int dir_fd, const char *name, const struct stat *status)
{
	struct examination *examination = walk->context;
	struct guard *guard = examination->guard;
	const char *path = walk->path.data;

	if (S_ISDIR(status->st_mode))
		return walk->depth && !search_enters(guard, path) ? WALK_SKIP : 0;

	struct guarded guarded = rules_classify(guard, path);

	/* It has no content to keep, and would feed the host whatever the sandbox likes. */
	if (S_ISFIFO(status->st_mode) && guarded.role &&
	    arrivals_is_new(status, examination->since) && unlinkat(dir_fd, name, 0) == 0)
		guard_say(guard, "removed the FIFO %s, which the host would read as settings",
			  guard_relative(guard->host, path));
	if (!(S_ISLNK(status->st_mode) || (S_ISREG(status->st_mode) && guarded.role)) ||
	    (guarded.in_git && S_ISREG(status->st_mode) && text_ends_with(name, ".lock")))
		return 0;

	struct seen_file *seen = find(examination->seen, path);
	auto_free char *stamp = file_stamp(status);
	bool new = arrivals_is_new(status, examination->since);

	examination->files++;
	if (text_equal(stamp, seen->stamp))
		return 0;

	auto_content version = content_read(path);
	/* Git keeps no such file open, nor does an editor one that it has renamed into place. */
	bool unfinished = new && (!status->st_size || (!guarded.in_git && !seen->replaced)) &&
			  layer_is_being_written(path);
	bool refused =
		new && !unfinished &&version.mode && !passes(guard, path, &version, &seen->version);

	examination->found.unfinished |= unfinished;
	examination->found.all_the_hosts &=
		!new ||
		(!refused && !unfinished && version.bytes.length && guarded.role == ROLE_FILE &&
		 (content_same(&version, &seen->version) ||
		  decision_exists(guard, DECIDED_ACCEPTED, path, &version) ||
		  history_holds(guard, path, &version)));
	if (refused)
		list_add(&examination->found.refused, text_copy(path));
	if (refused || unfinished)
		return 0;
	/* Its other name would be a way around any cover. */
	if (new && status->st_nlink > 1 && !version.large)
		content_write(path, version.mode, version.bytes.data, version.bytes.length);
	free(seen->stamp);
	content_free(&seen->version);
	seen->stamp = take_text(&stamp);
	seen->version = version;
	version = (struct content){ 0 };
	return 0;
}

struct arrivals arrivals_examine(struct guard *guard, const char *place, seen_files *seen,
				 const struct timespec *since)
{
	struct examination examination = { guard, seen, since,
					   .found.all_the_hosts =
						   !seen->count || !seen->items->stamp };
	struct walk walk = { examine_file, .context = &examination };
	auto_close int parent_fd = file_open_parent(AT_FDCWD, place);
	auto_free char *parent = path_parent(place);

	buffer_add_text(&walk.path, parent);
	walk_tree(&walk, parent_fd, path_name(place));
	free(walk.path.data);
	examination.found.all_the_hosts &= examination.files > 0;
	return examination.found;
}

/* A program may still use the directories around it, so those that stay empty go at the end. */
static int remove_from_host(struct guard *guard, const char *place, const char *path)
{
	auto_free char *directory = path_parent(path);

	if (content_remove(path, 0) < 0)
		return -1;
	if (text_equal(path, place))
		return records_make_placeholder(guard, place, false);
	if (rules_classify(guard, path).in_git)
		return 0;
	for (size_t end = strlen(place); end <= strlen(directory);
	     end += 1 + strcspn(path + end + 1, "/")) {
		auto_free char *around = text_slice(path, end);

		records_note_placeholder(guard, around);
	}
	return 0;
}

static int put_back(struct guard *guard, const char *place, const char *path,
		    const struct content *earlier, const struct content *version)
{
	if (rules_classify(guard, path).role == ROLE_CONFIG) {
		auto_sorted sorted = sort_config(guard, path, earlier, version);

		return content_write(path, S_IFREG | 0644, sorted.text, strlen(sorted.text));
	}
	if (!earlier->mode || earlier->large || rules_classify(guard, path).role == ROLE_INDEX)
		return remove_from_host(guard, place, path);
	return content_write(path, earlier->mode, earlier->bytes.data, earlier->bytes.length);
}

int arrivals_take(struct guard *guard, const char *place, const char *path, seen_files *seen)
{
	auto_free char *pending = shelf_path(guard->host, SHELF_PENDING, path);

	guard_lock(guard);

	/* Another sandbox's guard may have been quicker. */
	auto_content version = content_read(path);
	const struct content *earlier = &find(seen, path)->version;
	bool wanted = version.mode && !passes(guard, path, &version, earlier);
	int result = wanted ? 0 : -1;

	if (wanted && shelf_has(guard->host, SHELF_PENDING, path))
		result = decision_reject(guard, path, pending);
	if (result == 0 && (content_copy(path, pending) < 0 ||
			    put_back(guard, place, path, earlier, &version) < 0 ||
			    layer_note_base(guard, path) < 0))
		result = -1;
	if (result == 0)
		decision_add(guard, DECIDED_WAITED, path, &version);
	else if (wanted)
		guard_say(guard, "the host would run %s, and it cannot be made pending: %m", path);
	guard_unlock(guard);
	return result;
}

void arrivals_doubt(seen_files *seen, const char *path, struct content *earlier, bool replaced)
{
	arrivals_forget(seen);
	list_add(seen, (struct seen_file){ text_copy(path), NULL, *earlier, replaced });
	*earlier = (struct content){ 0 };
}

void arrivals_move(seen_files *seen, const char *from, const char *to)
{
	list_each (file, seen) {
		auto_free char *old = file->path;

		file->path = path_join(to, path_below(old, from));
	}
}

void arrivals_forget(seen_files *seen)
{
	list_each (file, seen) {
		free(file->path);
		free(file->stamp);
		content_free(&file->version);
	}
	free(seen->items);
	*seen = (seen_files){ 0 };
}
