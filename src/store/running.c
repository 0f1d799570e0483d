#include "store/running.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/file.h"
#include "base/path.h"
#include "base/tree.h"

#define RUNS "run"
#define RECORD "sandbox"
#define RECORD_START "dev-sandbox run 1\n"

enum {
	RECORD_SIZE_MAX = 4096
};

static struct sockaddr_un address_in(int dir_fd, const char *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	auto_free char *directory = file_fd_path(dir_fd);

	snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", directory, name);
	return address;
}

int running_listen(int dir_fd, const char *name, int socket_fd)
{
	struct sockaddr_un address = address_in(dir_fd, name);

	return bind(socket_fd, (struct sockaddr *)&address, sizeof address) < 0
		       ? -1
		       : listen(socket_fd, SOMAXCONN);
}

int running_connect(int dir_fd, const char *name, int socket_fd)
{
	struct sockaddr_un address = address_in(dir_fd, name);

	return connect(socket_fd, (struct sockaddr *)&address, sizeof address);
}

static int write_record(struct running *running)
{
	auto_free char *text = text_format(
		RECORD_START "init=%d\nstarted=%jd\nplan=%" PRIx64 "\nkind=%s\nprofile=%s\n",
		running->init_pid, (intmax_t)time(NULL), running->fingerprint,
		running->kind ? running->kind : "foreground", running->profile);
	auto_close int fd = file_open(running->dir_fd, RECORD, O_WRONLY | O_CREAT | O_EXCL);

	return fd < 0 ? -1 : file_write(fd, text, strlen(text));
}

int running_add(const struct store *store, struct running *running, int listener_fd,
		struct error *err)
{
	uint64_t id = 0;

	if (getrandom(&id, sizeof id, 0) < 0)
		return error_errno(err, "cannot get random bytes");

	auto_free char *name = text_format(RUNS "/%016" PRIx64, id);
	auto_close int path_fd = store_directory(store, name, err);

	if (path_fd < 0)
		return -1;
	running->directory = path_join(store->path, name);
	running->dir_fd = file_open(path_fd, ".", O_RDONLY);
	/* The lock comes last, so that a locked record is a whole one. */
	if (running->dir_fd < 0 ||
	    running_listen(running->dir_fd, RUNNING_INIT_SOCKET, listener_fd) < 0 ||
	    write_record(running) < 0 || flock(running->dir_fd, LOCK_EX) < 0)
		return error_errno(err, "cannot write to %s", running->directory);
	return 0;
}

void running_remove(const struct store *store, struct running *running)
{
	if (!running->directory)
		return;
	tree_remove(store->dir_fd, path_below(running->directory, store->path));
	close(take_fd(&running->dir_fd));
}

void running_sweep(const struct store *store)
{
	auto_close int fd = file_open(store->dir_fd, RUNS, O_PATH);
	strings names = { 0 };

	file_list(fd, &names);
	list_each (name, &names)
		tree_remove(fd, *name);
}

static const char *field(const strings *lines, const char *start)
{
	list_each (line, lines)
		if (text_after(*line, start))
			return *line + strlen(start);
	return "";
}

static void add_if_alive(const char *directory, const char *project, running_list *found)
{
	auto_close int fd = file_open(AT_FDCWD, directory, O_RDONLY | O_DIRECTORY);

	if (fd < 0 || flock(fd, LOCK_SH | LOCK_NB) == 0)
		return;

	auto_free char *text = file_read_text(fd, RECORD, RECORD_SIZE_MAX);

	if (!text || !text_after(text, RECORD_START))
		return;

	strings lines = text_split(text, "\n");

	list_add(found, (struct running){
				.project = project,
				.profile = field(&lines, "profile="),
				.init_pid = (pid_t)strtol(field(&lines, "init="), NULL, 10),
				.started = strtol(field(&lines, "started="), NULL, 10),
				.kind = field(&lines, "kind="),
				.fingerprint = strtoull(field(&lines, "plan="), NULL, 16),
				.directory = text_copy(directory),
				.dir_fd = take_fd(&fd),
			});
}

static void find_in(const char *state, running_list *found)
{
	auto_close int state_fd = file_open(AT_FDCWD, state, O_PATH);
	auto_close int runs_fd = state_fd < 0 ? -1 : file_open(state_fd, RUNS, O_PATH);
	strings names = { 0 };
	struct error ignored;

	if (runs_fd < 0 || file_list(runs_fd, &names) < 0 || !names.count)
		return;

	const char *project = store_project(state_fd, &ignored);

	list_each (name, &names) {
		auto_free char *directory = text_format("%s/" RUNS "/%s", state, *name);

		if (project)
			add_if_alive(directory, project, found);
	}
}

static int compare_ages(const void *first, const void *second)
{
	const struct running *a = first, *b = second;

	return a->started != b->started ? (a->started < b->started ? -1 : 1)
					: a->init_pid - b->init_pid;
}

running_list running_find(const struct host *host, bool everywhere)
{
	running_list found = { 0 };
	strings states = { 0 };

	if (everywhere)
		states = store_all(host);
	else
		list_add(&states, store_path(host, ""));
	list_each (state, &states)
		find_in(*state, &found);
	if (found.count)
		qsort(found.items, found.count, sizeof *found.items, compare_ages);
	return found;
}
