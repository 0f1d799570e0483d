#include "guard/search.h"

#include <dirent.h>
#include <limits.h>
#include <linux/openat2.h>
#include <poll.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/path.h"
#include "guard/places.h"
#include "guard/records.h"
#include "guard/repository.h"
#include "guard/rules.h"

enum {
	/* A request of the sandbox's waits for at most so many directories. */
	STEP = 16,
	READS_AT_ONCE = 4,
	/* The search goes on after this pause, in which the command starts. */
	PAUSE_MS = 5,
	/* Without enough of the user's inotify watches, the search repeats after this pause. */
	REPEAT_MS = 300,
	EVENTS = IN_CREATE | IN_MOVED_TO | IN_MOVED_FROM | IN_DELETE | IN_CLOSE_WRITE | IN_MODIFY |
		 IN_ONLYDIR | IN_DONT_FOLLOW
};

struct directory {
	char *path;
	const struct timespec *since;
	/* No directory between it and the root has changed, and so none has been moved. */
	bool unmoved;
};

static struct {
	struct guard *guard;
	strings place_names;
	struct watch *events, *stepper;
	LIST(struct directory) queue;
	size_t searched;
	/* By inotify's number. */
	LIST(char *) watched;
	struct timespec start;
	/* A directory is not watched, or events were lost. */
	bool blind, finishing;
	uint32_t event_mask;
	/* When an earlier run began whose search found the places that this one started with. */
	time_t earlier;
} search;

const struct timespec *search_since(void)
{
	return search.start.tv_sec ? &search.start : NULL;
}

void search_note_start(void)
{
	/* The clock from which files get their times. */
	clock_gettime(CLOCK_REALTIME_COARSE, &search.start);
}

void search_add(const char *directory, const struct timespec *since)
{
	list_add(&search.queue, (struct directory){ text_copy(directory), since });
	if (search.stepper)
		search.stepper->deadline_ms = 1;
}

bool search_enters(const struct guard *guard, const char *directory)
{
	struct guarded guarded = rules_classify(guard, directory);
	const char *name = path_name(directory);
	auto_free char *parent = path_parent(directory);

	if (!guarded.in_git)
		return guarded.place_length;
	return !guarded.among_refs && !text_equal(name, "lfs") &&
	       !(text_equal(path_name(parent), "objects") && strlen(name) == 2);
}

bool search_was_rename(void)
{
	return search.event_mask & IN_MOVED_TO;
}

void search_watch(const char *path)
{
	int number = search.finishing ? 0 : inotify_add_watch(search.events->fd, path, EVENTS);

	search.blind |= number < 0 && errno != ENOENT && errno != ENOTDIR;
	if (number <= 0)
		return;
	while (search.watched.count <= (size_t)number)
		list_add(&search.watched, NULL);
	free(search.watched.items[number]);
	search.watched.items[number] = text_copy(path);
}

/* Git takes any directory with the right entries for a repository, when it is run there. */
static void note_bare_repository(const char *directory, const struct timespec *since)
{
	if (!rules_classify(search.guard, directory).place_length &&
	    repository_looks_like_one(directory, "")) {
		list_add(&search.guard->git_dirs, text_copy(directory));
		places_found(directory, since);
	}
}

/* Returns whether it is a place. */
static bool note_name(const char *path, const struct timespec *since)
{
	struct stat status;

	if (!rules_may_name_place(search.guard, &search.place_names, path_name(path)))
		return false;
	if (!rules_classify(search.guard, path).place_length && rules_diverts(search.guard, path) &&
	    file_status(AT_FDCWD, path, &status) == 0 && S_ISLNK(status.st_mode))
		list_add(&search.guard->targets, text_copy(path));
	if (rules_classify(search.guard, path).place_length != strlen(path))
		return false;
	places_found(path, since);
	return true;
}

/* The search stays on the file system of its root. */
static DIR *open_directory(int root_fd, const char *below)
{
	struct open_how how = { O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0,
				RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV };
	int fd = (int)syscall(SYS_openat2, root_fd, *below ? below : ".", &how, sizeof how);

	return fd < 0 ? NULL : fdopendir(fd);
}

static bool is_directory(DIR *listing, const struct dirent *entry)
{
	struct stat status;

	if (entry->d_type != DT_UNKNOWN)
		return entry->d_type == DT_DIR;
	return fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
	       S_ISDIR(status.st_mode);
}

static bool is_older_than_earlier_search(time_t changed)
{
	return changed < search.earlier - 1;
}

/* Takes over `listing`. Returns whether that has not changed since the earlier search. */
static bool search_directory(DIR *listing, const char *directory, const struct timespec *since)
{
	strings named = { 0 };
	bool has_head = false;
	struct stat status;
	struct guarded around = rules_classify(search.guard, directory);
	/* A bare repository is an ordinary directory as well. */
	bool in_place = around.place_length && !strings_have(&search.guard->git_dirs, directory);

	search_watch(directory);
	for (const struct dirent *entry; (entry = readdir(listing));) {
		const char *name = entry->d_name;

		has_head |= text_equal(name, "HEAD");
		if (text_equal(name, ".") || text_equal(name, ".."))
			continue;
		if (!in_place && rules_may_name_place(search.guard, &search.place_names, name)) {
			list_add(&named, path_join(directory, name));
		} else if (is_directory(listing, entry)) {
			auto_free char *path = path_join(directory, name);

			if (!in_place || search_enters(search.guard, path))
				search_add(path, since);
		}
	}

	bool unchanged = fstat(dirfd(listing), &status) == 0 &&
			 is_older_than_earlier_search(status.st_ctime);

	closedir(listing);
	since = since ? since : search_since();
	/* A .git comes first, since it decides about the others. */
	for (int git = 1; git >= 0; git--)
		list_each (path, &named)
			if (text_ends_with(*path, "/.git") == git && !note_name(*path, since))
				search_add(*path, since);
	if (has_head)
		note_bare_repository(directory, since);
	if (around.place_length && since)
		places_changed(directory);
	strings_free(&named);
	return unchanged;
}

/*
 * The exit waits for the rest of the search. A directory with no other in it has two links, and if
 * it has not changed since an earlier search, its places are known.
 */
static bool is_known_leaf(const char *path)
{
	struct statx status;

	return search.finishing &&
	       statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC,
		     STATX_NLINK | STATX_CTIME, &status) == 0 &&
	       status.stx_nlink == 2 && is_older_than_earlier_search(status.stx_ctime.tv_sec);
}

static void search_some(size_t count)
{
	auto_free char *root = NULL;
	auto_close int root_fd = -1;

	for (; count && search.searched < search.queue.count; count--) {
		struct directory next = search.queue.items[search.searched++];
		const char *around = rules_around(&search.guard->roots, next.path);

		if (!text_equal(root, around ? around : next.path)) {
			free(root);
			root = text_copy(around ? around : next.path);
			release_fd(&root_fd);
			root_fd = file_open(AT_FDCWD, root, O_PATH | O_DIRECTORY);
		}

		bool wanted = !(next.unmoved && is_known_leaf(next.path)) &&
			      rules_search(search.guard, next.path);
		DIR *listing = wanted ? open_directory(root_fd, path_below(next.path, root)) : NULL;
		size_t children = search.queue.count;
		bool unchanged = listing && search_directory(listing, next.path, next.since);

		for (; children < search.queue.count; children++)
			search.queue.items[children].unmoved =
				search.queue.items[children].since != &ARRIVALS_ALL &&
				((next.unmoved && unchanged) ||
				 strings_have(&search.guard->roots, next.path));
		free(next.path);
	}
	if (search.searched == search.queue.count) {
		free(search.queue.items);
		search.queue = (__typeof__(search.queue)){ 0 };
		search.searched = 0;
	}
}

static void search_again(void)
{
	search.blind = false;
	list_each (root, &search.guard->roots)
		search_add(*root, search_since());
	places_changed("/");
}

static void on_step(struct watch *watch, short ready)
{
	if (!search.queue.count && search.blind)
		search_again();
	search_some(STEP);
	watch->deadline_ms = search.queue.count ? 1 : search.blind ? loop_now_ms() + REPEAT_MS : 0;
}

static void note_config(const char *git_dir)
{
	size_t known = search.guard->targets.count;

	if (rules_classify(search.guard, git_dir).in_git)
		rules_read_config(search.guard, git_dir);
	for (; known < search.guard->targets.count; known++)
		places_found(search.guard->targets.items[known], NULL);
}

static void on_event(const char *directory, const struct inotify_event *event)
{
	const char *name = event->name;
	auto_free char *path = path_join(directory, name);
	bool appeared = event->mask & (IN_CREATE | IN_MOVED_TO);

	if (event->mask & (IN_MODIFY | IN_CLOSE_WRITE))
		places_written(path);
	if (event->mask & (IN_DELETE | IN_MOVED_FROM))
		places_gone(path, event->cookie);
	if (event->mask & IN_MOVED_TO)
		places_renamed(path, event->cookie);
	search.event_mask = event->mask;
	places_changed(path);
	search.event_mask = 0;
	if (!(event->mask & IN_MODIFY) && text_equal(name, "config"))
		note_config(directory);
	if (event->mask & (IN_DELETE | IN_MOVED_FROM) || note_name(path, &ARRIVALS_ALL))
		return;
	if (appeared && event->mask & IN_ISDIR &&
	    (!rules_classify(search.guard, path).place_length ||
	     (places_is_exposed(path) && search_enters(search.guard, path))))
		search_add(path, &ARRIVALS_ALL);
	if (appeared && (text_equal(name, "HEAD") || text_equal(name, "objects") ||
			 text_equal(name, "refs") || text_equal(name, "commondir")))
		note_bare_repository(directory, &ARRIVALS_ALL);
}

/* Returns whether there were any. */
static bool read_events(void)
{
	char events[16 << 10] __attribute__((aligned(__alignof__(struct inotify_event))));
	ssize_t length = read(search.events->fd, events, sizeof events);
	const struct inotify_event *event;

	for (const char *at = events; at < events + length; at += sizeof *event + event->len) {
		event = (const void *)at;

		char **directory = (size_t)event->wd < search.watched.count
					   ? &search.watched.items[event->wd]
					   : NULL;

		if (event->mask & IN_Q_OVERFLOW) {
			search.blind = true;
			search.stepper->deadline_ms = 1;
		} else if (directory && event->mask & IN_IGNORED) {
			free(take_text(directory));
		} else if (directory && *directory && event->len) {
			on_event(*directory, event);
		}
	}
	return length > 0;
}

static void on_events(struct watch *watch, short ready)
{
	for (int round = 0; round < READS_AT_ONCE; round++)
		if (!read_events()) {
			places_caught_up();
			return;
		}
}

void search_start(struct guard *guard, struct loop *loop)
{
	search.guard = guard;
	search.place_names = rules_place_names(guard);
	search.earlier = records_read_searched(guard);
	search.events = loop_add(loop, (struct watch){ inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
						       POLLIN, 0, on_events });
	search.stepper = loop_add(loop, (struct watch){ -1, 0, 1, on_step });
}

void search_begin(size_t directories)
{
	list_each (root, &search.guard->roots)
		if (!strings_have(&search.guard->git_dirs, *root))
			search_add(*root, NULL);
	while (search.queue.count && search.queue.count < directories)
		search_some(1);
	search.stepper->deadline_ms = loop_now_ms() + PAUSE_MS;
}

void search_finish(void)
{
	search.finishing = true;
	/* The host may never stop making events, and the queue holds 16,384. */
	for (int round = 0; round < 200 && read_events(); round++)
		continue;
	/* Closing inotify waits until the kernel has freed the watches, so that starts now. */
	for (size_t number = 0; number < search.watched.count; number++)
		if (search.watched.items[number])
			inotify_rm_watch(search.events->fd, (int)number);
	if (search.blind)
		search_again();
	search_some(SIZE_MAX);
}
