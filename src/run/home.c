#include "run/home.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/walk.h"
#include "sandbox/point.h"

enum {
	/* For each visible directory of the home, so that a huge one does not slow every exit. */
	ENTRIES_MAX = 5000,
	LINES_MAX = 10
};

/* The search of one entry at the top of the home. */
struct home_search {
	struct timespec since;
	size_t entries;
	/* The deepest path in the home that has all the written files; NULL while there is none. */
	char *written;
};

const char *home_directory(const struct plan *plan)
{
	const struct mount *home = mount_find(&plan->mounts, plan->host->home);

	return home && home->kind == MOUNT_STATE ? home->source : NULL;
}

struct timespec home_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	return now;
}

static bool is_before(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

static int note_if_written(struct walk *walk, int dir_fd, const char *name,
			   const struct stat *status)
{
	struct home_search *search = walk->context;
	const char *path = walk->path.data;

	if (++search->entries > ENTRIES_MAX)
		return -1;
	if (!S_ISREG(status->st_mode) || is_before(status->st_ctim, search->since) ||
	    (!status->st_size && status->st_mode & POINT_MARK))
		return 0;
	if (!search->written)
		search->written = text_copy(path);
	while (!path_below(path, search->written))
		*strrchr(search->written, '/') = '\0';
	return 0;
}

void home_report(const struct plan *plan, struct timespec since)
{
	const char *home = home_directory(plan);
	auto_close int home_fd = home ? file_open(AT_FDCWD, home, O_PATH) : -1;
	strings names = file_names(home_fd, ".");
	size_t found = 0;

	strings_sort(&names);
	list_each (name, &names) {
		struct home_search search = { since };
		struct walk walk = { note_if_written, .context = &search };

		/* Go keeps in sight what other tools keep in a hidden directory. */
		if (**name != '.' && !text_equal(*name, "go"))
			walk_tree(&walk, home_fd, *name);
		if (search.written && ++found <= LINES_MAX)
			say("~/%s was written in the sandbox's home, not in yours; on the host it is %s/%s",
			    search.written, home, search.written);
		free(search.written);
		free(walk.path.data);
	}
	if (found > LINES_MAX)
		say("%zu more were written in %s", found - LINES_MAX, home);
	strings_free(&names);
}
