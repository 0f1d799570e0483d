/* dev-sandbox backup [--all] [--force] [FILE] */
#include "backup/backup.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/walk.h"
#include "cli/invocation.h"
#include "plan/resolve.h"
#include "store/store.h"

enum {
	FLAG_ALL = 1,
	FLAG_FORCE = 2
};

/* The file gets its name only when it is whole. */
static struct {
	int dir_fd;
	const char *name;
} draft;

static void on_signal(int number)
{
	unlinkat(draft.dir_fd, draft.name, 0);
	signal(number, SIG_DFL);
	raise(number);
}

/* A name in `directory` that is not taken. */
static char *default_path(const char *directory, const char *subject)
{
	auto_free char *date = clock_local("%Y%m%d-%H%M%S", time(NULL));

	for (int number = 1;; number++) {
		auto_free char *suffix = number > 1 ? text_format("-%d", number) : text_copy("");
		auto_free char *path =
			text_format("%s/%.100s-%s%s.tar.zst", directory, subject, date, suffix);

		if (faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) < 0)
			return take_text(&path);
	}
}

/* The real path to write to. Its last name may be a link, which is then replaced or refused. */
static char *choose_path(const struct host *host, const char *given, const char *subject,
			 struct error *err)
{
	auto_free char *states = path_join(host->state_dir, "projects");
	struct stat status;

	if (!given) {
		auto_free char *directory = path_join(host->state_dir, "backups");
		auto_close int fd = file_make_directory(AT_FDCWD, directory, 0700);

		if (fd < 0)
			error_errno(err, "cannot create %s", directory);
		return fd < 0 ? NULL : default_path(directory, subject);
	}

	auto_free char *path = host_typed_path(host, given);
	bool into = text_ends_with(given, "/") || (!stat(path, &status) && S_ISDIR(status.st_mode));
	struct resolved directory = resolve_path(into ? path : path_parent(path));

	list_each (link, &directory.links) {
		if (store_project_around(host, link->target)) {
			error_set(err,
				  "%s is a link that a sandbox can change; name the real place",
				  link->target);
			return NULL;
		}
	}
	if (path_below(directory.path, states)) {
		error_set(err, "%s lies in the state that is being saved; choose another place",
			  given);
		return NULL;
	}
	return into ? default_path(directory.path, subject)
		    : path_join(directory.path, path_name(path));
}

static int open_draft(const char *path, int flags, struct error *err)
{
	auto_free char *directory = path_parent(path);
	struct stat status;

	draft.dir_fd = file_open(AT_FDCWD, directory, O_PATH | O_DIRECTORY);
	draft.name = text_format(".%.200s.%d.part", path_name(path), getpid());
	if (draft.dir_fd < 0)
		return error_errno(err, "cannot write to %s", directory);
	if (file_status(draft.dir_fd, path_name(path), &status) == 0) {
		if (!S_ISREG(status.st_mode))
			return error_set(err, "%s is not a regular file; choose another name",
					 path);
		if (!(flags & FLAG_FORCE))
			return error_set(err, "%s exists; choose another name, or pass --force",
					 path);
	}

	int fd = file_open(draft.dir_fd, draft.name, O_WRONLY | O_CREAT | O_EXCL);

	if (fd < 0)
		return error_errno(err, "cannot write to %s", directory);
	signal(SIGINT, on_signal);
	signal(SIGTERM, on_signal);
	if (signal(SIGHUP, on_signal) == SIG_IGN)
		signal(SIGHUP, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	return fd;
}

static int write_file(struct backup *backup, const char *path, int flags, struct error *err)
{
	auto_close int fd = open_draft(path, flags, err);

	if (fd < 0)
		return -1;
	walk_prepare();

	int result = backup_write(backup, fd, err);

	if (result == 0 && (fdatasync(fd) < 0 ||
			    renameat(draft.dir_fd, draft.name, draft.dir_fd, path_name(path))))
		result = error_set(err, "%s", strerror(errno));
	if (result == 0)
		return 0;
	unlinkat(draft.dir_fd, draft.name, 0);
	return error_context(err, "cannot write %s", path);
}

static int find_states(struct invocation *invocation, struct backup *backup, struct error *err)
{
	const struct host *host = &invocation->host;

	/* With --all there need be no project. */
	if (invocation_project(invocation, err) < 0 && !backup->all)
		return -1;
	if (backup->all) {
		backup->states = store_all(host);
		strings_sort(&backup->states);
		return backup->states.count ? 0
					    : error_set(err, "no project has sandbox state yet");
	}
	list_add(&backup->states, store_path(host, ""));

	auto_close int fd = store_look(host, "");

	if (fd < 0)
		return error_set(err, "%s has no sandbox state; see 'dev-sandbox destroy --list'",
				 host->project);
	return store_project(fd, err) ? 0 : error_context(err, "%s", *backup->states.items);
}

int backup_command(struct invocation *invocation, struct error *err)
{
	const struct host *host = &invocation->host;
	const strings *arguments = &invocation->request.arguments;
	int flags = invocation_flags(invocation, "--all --force", err);
	struct backup backup = { .all = flags & FLAG_ALL };
	const char *given = arguments->count ? *arguments->items : NULL;

	if (flags < 0)
		return -1;
	if (arguments->count > 1 || invocation->request.command.count)
		return invocation_misuse(invocation, err);
	if (find_states(invocation, &backup, err) < 0)
		return -1;
	if (text_equal(given, "-")) {
		if (isatty(STDOUT_FILENO))
			return error_set(err, "standard output is a terminal; redirect it");
		walk_prepare();
		return backup_write(&backup, STDOUT_FILENO, err) < 0 ? -1 : backup.missed > 0;
	}

	auto_free char *path =
		choose_path(host, given, backup.all ? "all" : path_name(host->project), err);

	if (!path || write_file(&backup, path, flags, err) < 0)
		return -1;
	if (isatty(STDERR_FILENO))
		say("saved %" PRIu64 " files, %s", backup.files, text_size(backup.bytes));
	if (store_project_around(host, path))
		say("the backup lies in a project, where sandboxes can read and change it; move it");
	print_line("%s", path);
	return backup.missed > 0;
}
