#include "guard/places.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/walk.h"
#include "guard/clones.h"
#include "guard/decisions.h"
#include "guard/fs.h"
#include "guard/git_view.h"
#include "guard/layer.h"
#include "guard/marks.h"
#include "guard/records.h"
#include "guard/repository.h"
#include "guard/rules.h"
#include "guard/search.h"
#include "guard/shelf.h"
#include "guard/view.h"

enum {
	/* A writer has this long to finish, and an editor to put its new file where the old one
	 * was. */
	EXAMINE_MS = 30,
	MISSING_MS = 100,
	/* Git writes its files aside. */
	EXAMINE_GIT_MS = 4,
	/* The host's git writes a file before its index, and has the index locked meanwhile. */
	HOSTS_GIT_MS = 350,
	/* A write through a second name makes no event here. */
	AGAIN_MS = 400,
	REMOVING_MS = 1000,
	/* Each takes descriptors and kernel memory. Further places are watched instead. */
	COVERS_MAX = 200,
	/* So many entries of a place are looked through for links. */
	LINK_SEARCH_MAX = 300
};

static struct {
	struct guard *guard;
	struct watch *timer;
	place_list all;
	struct error failure;
	bool finished;
} places;

const place_list *places_all(void)
{
	return &places.all;
}

int places_check(struct error *err)
{
	return *places.failure.text ? error_set(err, "%s", places.failure.text) : 0;
}

static struct place *find(const char *path)
{
	list_each (place, &places.all)
		if (text_equal((*place)->path, path))
			return *place;
	return NULL;
}

static void schedule(struct place *place, int64_t delay_ms)
{
	int64_t now_ms = loop_now_ms();

	if (!place->changed_ms && delay_ms < AGAIN_MS)
		place->changed_ms = now_ms;
	if (!place->due_ms || now_ms + delay_ms < place->due_ms)
		place->due_ms = now_ms + delay_ms;
	if (!places.timer->deadline_ms || place->due_ms < places.timer->deadline_ms)
		places.timer->deadline_ms = place->due_ms;
}

static int64_t examine_delay(const struct place *place)
{
	return rules_classify(places.guard, place->path).in_git ? EXAMINE_GIT_MS : EXAMINE_MS;
}

static void forget(struct place *place)
{
	list_each (other, &places.all)
		if (*other == place) {
			*other = places.all.items[--places.all.count];
			places.all.items[places.all.count] = NULL;
			break;
		}
	covers_remove(&place->covers);
	release_fd(&place->fd);
	arrivals_forget(&place->seen);
	content_free(&place->replaced);
	free(place->path);
	free(place);
}

static bool is_at_top(const char *path)
{
	auto_free char *parent = path_parent(path);

	return strings_have(&places.guard->roots, parent) ||
	       strings_have(&places.guard->tool_directories, path) ||
	       (strings_have(&places.guard->git_dirs, path) &&
		!rules_around(&places.guard->roots, parent));
}

static bool has_pending(const char *path)
{
	auto_free char *kept = shelf_path(places.guard->host, SHELF_PENDING, path);
	struct stat status;

	return file_status(AT_FDCWD, kept, &status) == 0;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

static bool is_still_there(const struct place *place)
{
	struct stat status;

	return place->fd >= 0 && file_status(AT_FDCWD, place->path, &status) == 0 &&
	       same_file(&status, &place->status);
}

/* Notes which file is at the place's path now. False if there is none. */
static bool open_place(struct place *place)
{
	auto_close int parent_fd = file_open_parent(AT_FDCWD, place->path);
	struct stat parent;

	if (is_still_there(place))
		return true;
	covers_remove(&place->covers);
	release_fd(&place->fd);
	place->searched = false;

	bool regular = file_status(parent_fd, path_name(place->path), &parent) == 0 &&
		       S_ISREG(parent.st_mode);

	place->fd = file_open(parent_fd, path_name(place->path),
			      regular ? O_RDONLY : O_PATH | O_NOFOLLOW);
	if (place->fd < 0 || fstat(place->fd, &place->status) < 0 || fstat(parent_fd, &parent) < 0)
		return false;
	/* The sandbox cannot replace a mount point, but it can replace a directory above one. */
	place->exposed |= place->parent_inode && place->parent_inode != parent.st_ino;
	place->parent_inode = parent.st_ino;
	return true;
}

/* Exempts the directories for data, and guards what the links lead to. */
static int look_into(struct walk *walk, int dir_fd, const char *name, const struct stat *status)
{
	size_t *left = walk->context;
	const char *target =
		S_ISLNK(status->st_mode) ? rules_follow_link(places.guard, walk->path.data) : NULL;

	if (target)
		places_found(target, NULL);
	if (S_ISDIR(status->st_mode) &&
	    !rules_classify(places.guard, walk->path.data).place_length) {
		places_exempt_data(walk->path.data);
		return WALK_SKIP;
	}
	return --*left ? 0 : -1;
}

static void look_for_links(const char *path)
{
	auto_close int parent_fd = file_open_parent(AT_FDCWD, path);
	auto_free char *parent = path_parent(path);
	struct walk walk = { look_into, .context = &(size_t){ LINK_SEARCH_MAX } };

	buffer_add_text(&walk.path, parent);
	walk_tree(&walk, parent_fd, path_name(path));
	free(walk.path.data);
}

void places_cover(struct place *place)
{
	place->lifted = false;
	if (!open_place(place)) {
		schedule(place, MISSING_MS);
		return;
	}
	if (place->covers.count || places.finished)
		return;
	if (covers_add(place->path, place->fd, &place->covers) == 0) {
		if (place->exposed)
			git_view_inherit_locks(place->path);
		return;
	}
	/* With these it was replaced once more, or lies in an exemption that is on its way. */
	if (errno == ENOENT || errno == EINVAL || errno == ENOTDIR || errno == ELOOP ||
	    errno == ESTALE)
		schedule(place, EXAMINE_MS);
	else if (!*places.failure.text)
		error_errno(&places.failure, "the guard cannot cover %s", place->path);
}

/*
 * A cover keeps a file from being removed, with the directory around it. So what is in a
 * subdirectory is only watched where a cover would gain nothing.
 */
static bool needs_cover(const struct place *place)
{
	struct guarded guarded = rules_classify(places.guard, place->path);
	bool directory = S_ISDIR(place->status.st_mode);

	if (has_pending(place->path))
		return !place->exposed || !strings_have(&places.guard->roots, place->path);
	if (place->exposed)
		return directory && !guarded.in_git && is_at_top(place->path);
	return is_at_top(place->path) ||
	       (places.all.count <= COVERS_MAX && (directory || !guarded.in_git));
}

static bool is_in_clone(const struct place *place)
{
	return clones_have(place->path) && !rules_classify(places.guard, place->path).in_git &&
	       !place->covers.count && !place->seen.count;
}

static bool hosts_git_is_busy(const struct place *place)
{
	auto_free char *work_tree = NULL, *git_dir = repository_around(place->path, &work_tree);
	auto_free char *lock = git_dir ? path_join(git_dir, "index.lock") : NULL;
	struct stat status;

	return lock && !git_view_has_locks() && !places.finished &&
	       loop_now_ms() - place->changed_ms < HOSTS_GIT_MS &&
	       !rules_classify(places.guard, place->path).in_git &&
	       file_status(AT_FDCWD, lock, &status) == 0;
}

/* The sandbox sees no marks only where its git directory is covered. */
static void mark(const char *path)
{
	auto_free char *work_tree = NULL, *git_dir = repository_around(path, &work_tree);
	auto_free char *around =
		git_dir ? text_slice(git_dir, rules_classify(places.guard, git_dir).place_length)
			: NULL;
	const struct place *place = find(around);

	if (place && (place->covers.count || places.finished) && !git_view_has_locks())
		marks_add(places.guard, path);
}

static void examine(struct place *place, const struct timespec *since)
{
	struct arrivals found = arrivals_examine(places.guard, place->path, &place->seen, since);
	bool directory = S_ISDIR(place->status.st_mode);

	/* The sandbox goes on seeing what it wrote, so a directory is covered first. */
	if (found.refused.count && directory && !strings_have(&places.guard->roots, place->path))
		places_cover(place);
	list_each (path, &found.refused)
		if (arrivals_take(places.guard, place->path, *path, &place->seen) == 0)
			mark(*path);
	if (found.refused.count && !*places.failure.text && !places.finished)
		guard_say(places.guard,
			  "%s appeared where the host would run it, and is pending now",
			  guard_relative(places.guard->host, found.refused.items[0]));
	/* A single file is a new one by now, to which the sandbox has no other way. */
	if (found.refused.count ? !directory : found.all_the_hosts && !git_view_has_locks())
		place->exposed = false;
	if (found.unfinished || (place->exposed && places.all.count <= COVERS_MAX))
		schedule(place, found.unfinished ? EXAMINE_MS : AGAIN_MS);
	strings_free(&found.refused);
}

/* Brings a place that exists up to date. */
static void update(struct place *place, const struct timespec *since)
{
	bool was_covered = place->covers.count;

	if (place->exposed && S_ISDIR(place->status.st_mode) && !place->searched)
		search_add(place->path, &ARRIVALS_ALL);
	place->searched |= place->exposed;
	if (place->exposed)
		examine(place, since);
	if (open_place(place) && needs_cover(place)) {
		places_cover(place);
	} else if (!place->exposed && !place->covers.count) {
		/* From here on it is watched, and what is there now is the host's. */
		place->exposed = true;
		arrivals_examine(places.guard, place->path, &place->seen, NULL);
		if (S_ISDIR(place->status.st_mode))
			search_add(place->path, &ARRIVALS_ALL);
	}
	if (was_covered || !place->covers.count)
		return;
	/* The host's config may come to name more files. */
	if (rules_classify(places.guard, place->path).in_git)
		search_watch(place->path);
	else
		look_for_links(place->path);
}

/* A cover needs something to lie on. */
static bool make_placeholder(const char *path)
{
	auto_free char *kept = shelf_path(places.guard->host, SHELF_PENDING, path);
	struct stat status = { .st_mode = S_IFDIR };

	layer_refresh(places.guard, path);
	if (places.finished || !covers_is_writable(path) ||
	    (file_status(AT_FDCWD, kept, &status) < 0 &&
	     !strings_have(&places.guard->tool_directories, path)) ||
	    (S_ISDIR(status.st_mode) && rules_classify(places.guard, path).in_git))
		return false;
	return records_make_placeholder(places.guard, path, S_ISDIR(status.st_mode)) == 0;
}

/* What happens to the file meanwhile is for that sandbox's guard to judge. */
static bool is_lifted_elsewhere(struct place *place)
{
	guard_lock(places.guard);

	bool lifted = !place->lifted && shelf_has(places.guard->host, SHELF_LIFTED, place->path);

	guard_unlock(places.guard);
	place->lifted_elsewhere |= lifted;
	if (lifted)
		schedule(place, EXAMINE_MS);
	return lifted;
}

static void look_at_locked(struct place *place)
{
	place->due_ms = 0;
	place->rename_cookie = 0;
	if (place->lifted || is_lifted_elsewhere(place))
		return;
	place->lifted_elsewhere = false;
	if (!open_place(place) && make_placeholder(place->path))
		place->exposed = false;
	if (!open_place(place) || (place->exposed && is_in_clone(place))) {
		forget(place);
	} else if (place->exposed && hosts_git_is_busy(place)) {
		schedule(place, EXAMINE_MS);
	} else {
		place->changed_ms = 0;
		update(place, &ARRIVALS_ALL);
	}
}

static void look_at(struct place *place)
{
	guard_lock(places.guard);
	look_at_locked(place);
	guard_unlock(places.guard);
}

static void on_due(struct watch *watch, short ready)
{
	for (size_t i = places.all.count; i-- > 0;)
		if (i < places.all.count && places.all.items[i]->due_ms &&
		    places.all.items[i]->due_ms <= loop_now_ms())
			look_at(places.all.items[i]);
	list_each (place, &places.all)
		if ((*place)->due_ms)
			schedule(*place, AGAIN_MS);
}

/* Its cover has moved with it, and so do its pending versions. */
static bool follow_move(const char *path, const struct stat *status)
{
	list_each (each, &places.all) {
		struct place *place = *each;

		if (place->fd < 0 || !same_file(&place->status, status) || is_still_there(place))
			continue;
		for (int i = 0; i < 2; i++) {
			const char *shelf = i ? SHELF_BASE : SHELF_PENDING;
			auto_free char *old = shelf_path(places.guard->host, shelf, place->path);
			auto_free char *new = shelf_path(places.guard->host, shelf, path),
				       *parent = path_parent(new);
			auto_close int old_fd = has_pending(place->path) || i
							? file_open_parent(AT_FDCWD, old)
							: -1;
			auto_close int new_fd =
				old_fd < 0 ? -1 : file_make_directory(AT_FDCWD, parent, 0777);

			renameat(old_fd, path_name(old), new_fd, path_name(new));
		}
		fs_move(place->path, path);
		arrivals_move(&place->seen, place->path, path);

		auto_free char *old_path = place->path;

		place->path = text_copy(path);
		place->parent_inode = 0;
		place->exposed &= !place->rename_cookie;
		place->rename_cookie = 0;
		if (strings_have(&places.guard->tool_directories, old_path))
			places_found(old_path, NULL);
		return true;
	}
	return false;
}

/* At once, so that what is pending in a share can be accepted while the sandbox runs. */
static void record_if_in_share(const char *path)
{
	if (path_below(path, places.guard->host->project))
		return;

	strings known = records_read_places(places.guard);

	if (strings_have(&known, path))
		return;
	list_add(&known, path);
	records_write_places(places.guard, &known);
}

void places_found(const char *path, const struct timespec *since)
{
	struct place *place = find(path);
	struct stat status;
	bool exists = file_status(AT_FDCWD, path, &status) == 0;

	if (place) {
		if (place->lifted || (place->exposed && is_still_there(place)))
			schedule(place, EXAMINE_MS);
		else if (!is_still_there(place))
			places_changed(path);
		return;
	}
	clones_note(places.guard, path, since);
	if (!covers_is_writable(path) || (exists && follow_move(path, &status)) ||
	    (!exists && (since || !make_placeholder(path))))
		return;
	place = must(calloc(1, sizeof *place));
	*place = (struct place){ text_copy(path), -1, .exposed = since };
	list_add(&places.all, place);
	record_if_in_share(path);
	if (!open_place(place) ||
	    (since && is_in_clone(place) && arrivals_is_new(&place->status, since)))
		forget(place);
	else if (since == &ARRIVALS_ALL)
		schedule(place, examine_delay(place));
	else
		update(place, since);
}

static void doubt(struct place *place)
{
	arrivals_doubt(&place->seen, place->path, &place->replaced, true);
	place->exposed = true;
	place->due_ms = 0;
	schedule(place, 0);
}

/*
 * The host has replaced it, which took the cover off for a moment. An editor is done with a file
 * when it renames it into place, so whoever still has that open, or writes to it, is the sandbox.
 * A file that is created anew is written either way; only a sandbox that was writing is doubted.
 */
static void cover_again(struct place *place, bool renamed)
{
	place->due_ms = 0;
	if (S_ISREG(place->status.st_mode) && !is_lifted_elsewhere(place) &&
	    !place->lifted_elsewhere && !place->exposed) {
		content_free(&place->replaced);
		place->replaced = content_of_fd(place->fd, place->status.st_mode);
	}
	places_cover(place);
	if (place->replaced.mode && renamed &&
	    (place->status.st_nlink > 1 || layer_is_being_written(place->path)))
		doubt(place);
	if (!renamed && !view_was_written_lately(place->path))
		content_free(&place->replaced);
	if (S_ISDIR(place->status.st_mode) && place->exposed)
		search_add(place->path, &ARRIVALS_ALL);
}

void places_gone(const char *path, uint32_t cookie)
{
	struct place *place = find(path);

	if (!place || place->exposed || place->lifted || is_lifted_elsewhere(place) ||
	    place->lifted_elsewhere)
		return;
	place->exposed = true;
	place->rename_cookie = cookie;
	arrivals_forget(&place->seen);
	if (!S_ISREG(place->status.st_mode))
		return;

	struct content earlier = content_of_fd(place->fd, place->status.st_mode);

	/* It may come back, as after `git stash pop`. */
	if (earlier.bytes.length)
		decision_add(places.guard, DECIDED_ACCEPTED, path, &earlier);
	arrivals_doubt(&place->seen, path, &earlier, false);
}

/* Some editors rename a file to their backup, and then write it anew. */
void places_renamed(const char *path, uint32_t cookie)
{
	list_each (each, &places.all)
		if ((*each)->rename_cookie == cookie && S_ISREG((*each)->status.st_mode) &&
		    text_after(path, (*each)->path))
			(*each)->exposed = false;
}

bool places_is_exposed(const char *path)
{
	list_each (place, &places.all)
		if ((*place)->exposed && path_below(path, (*place)->path))
			return true;
	return false;
}

void places_written(const char *path)
{
	struct place *place = find(path);

	if (place && place->replaced.mode)
		doubt(place);
}

void places_caught_up(void)
{
	list_each (place, &places.all)
		content_free(&(*place)->replaced);
}

void places_changed(const char *path)
{
	struct stat status;

	if (text_equal(path_name(path), ".git"))
		clones_forget(path);
	list_each (each, &places.all) {
		struct place *place = *each;

		if (place->lifted ||
		    (!path_below(path, place->path) && !path_below(place->path, path)))
			continue;
		if ((place->covers.count || place->lifted_elsewhere) && !is_still_there(place) &&
		    file_status(AT_FDCWD, place->path, &status) == 0)
			cover_again(place, search_was_rename());
		if (place->exposed || !is_still_there(place))
			schedule(place, is_still_there(place) ? examine_delay(place) : MISSING_MS);
	}
}

static struct place *find_around(const char *path)
{
	auto_free char *around = text_slice(path, rules_classify(places.guard, path).place_length);

	places_found(around, &ARRIVALS_ALL);
	return find(around);
}

void places_examine_now(const char *path)
{
	struct place *place = find_around(path);

	if (place && place->exposed)
		look_at(place);
}

bool places_cover_submodule(const char *path)
{
	struct place *place = find_around(path);

	if (!place || !open_place(place))
		return false;
	if (S_ISDIR(place->status.st_mode))
		places_cover(place);
	if (place->exposed)
		update(place, &ARRIVALS_ALL);
	return !S_ISDIR(place->status.st_mode) || place->covers.count;
}

void places_release_if_empty(const char *path, int64_t listed_ago_ms)
{
	struct place *place = find(path);
	view_entries entries = { 0 };

	if (!place || is_at_top(path) || git_view_has_locks() ||
	    (listed_ago_ms > REMOVING_MS && !rules_classify(places.guard, path).in_git))
		return;
	if (view_list(path, &entries) == 0 && !entries.count) {
		auto_free char *kept = shelf_path(places.guard->host, SHELF_PENDING, path);

		view_settle();
		content_remove(kept, AT_REMOVEDIR);
		covers_remove(&place->covers);
		arrivals_forget(&place->seen);
		place->exposed = true;
		search_add(path, &ARRIVALS_ALL);
	}
	view_entries_free(&entries);
}

void places_exempt_data(const char *path)
{
	auto_free char *parent = path_parent(path);
	const struct place *place = find(parent);

	if (place && place->covers.count && !covers_is_shadowed(path)) {
		covers_exempt(place->path, &place->covers, path);
		search_add(path, search_since());
	}
}

int places_start(struct guard *guard, struct loop *loop, struct error *err)
{
	strings known = records_read_places(guard),
		pending = shelf_list(guard->host, SHELF_PENDING);

	places.guard = guard;
	places.timer = loop_add(loop, (struct watch){ -1, .handle = on_due });
	list_append(&known, &guard->git_dirs);
	list_append(&known, &guard->tool_directories);
	list_append(&known, &guard->targets);
	list_append(&known, &pending);
	list_each (path, &known) {
		auto_free char *around =
			text_slice(*path, rules_classify(guard, *path).place_length);

		if (*around)
			places_found(around, NULL);
	}
	return places_check(err);
}

void places_note_end(void)
{
	places.finished = true;
}

void places_finish(void)
{
	strings paths = { 0 };
	bool index_was_exposed = false;

	search_finish();
	for (size_t i = places.all.count; i-- > 0;)
		if (i < places.all.count && places.all.items[i]->exposed)
			look_at(places.all.items[i]);
	list_each (place, &places.all) {
		list_add(&paths, (*place)->path);
		index_was_exposed |= (*place)->exposed && is_at_top((*place)->path) &&
				     rules_classify(places.guard, (*place)->path).in_git;
	}
	records_write_places(places.guard, &paths);
	/* The places in a new clone were passed over. */
	records_write_searched(places.guard,
			       search_since() && !clones_were_made() ? search_since()->tv_sec : 0);
	paths = index_was_exposed ? shelf_list(places.guard->host, SHELF_PENDING) : (strings){ 0 };
	list_each (path, &paths)
		if (rules_role_by_name(*path) == ROLE_FILE)
			mark(*path);
}
