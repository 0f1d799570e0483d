#include "store/running.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/file.h"
#include "base/path.h"
#include "base/tree.h"

#define RUNS "run"
#define TURNS "up"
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

/* A live socket of another type gives EPROTOTYPE, and all else ECONNREFUSED. */
bool running_is_served(int dir_fd, const char *name)
{
	auto_close int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	return running_connect(dir_fd, name, fd) < 0 && errno == EPROTOTYPE;
}

static void remove_all_but(int dir_fd, const char *path, const char *kept)
{
	tree_remove_others(dir_fd, path, &(strings){ &kept, 1 });
}

/* Takes the first directory that no supervisor has locked. */
static int claim(const struct store *store, struct running *running)
{
	for (unsigned number = 0;; number++) {
		auto_free char *name = text_format(RUNS "/%u", number);
		auto_close int path_fd = file_make_directory(store->dir_fd, name, 0700);
		auto_close int fd = path_fd < 0 ? -1 : file_open(path_fd, ".", O_RDONLY);

		if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0) {
			running->directory = path_join(store->path, name);
			running->dir_fd = take_fd(&fd);
			running->record_fd = -1;
			return 0;
		}
		if (errno != EWOULDBLOCK)
			return -1;
	}
}

static int write_record(struct running *running)
{
	auto_free char *text = text_format(RECORD_START "init=%d\nstarted=%jd\nplan=%" PRIx64
							"\nkind=%s\nprofile=%s\n",
					   running->init_pid, (intmax_t)time(NULL),
					   running->fingerprint, running->kind, running->profile);

	running->record_fd = file_open(running->dir_fd, RECORD, O_WRONLY | O_CREAT);
	/* Its NUL ends it, whatever a longer record left behind. */
	if (running->record_fd < 0 || file_write(running->record_fd, text, strlen(text) + 1) < 0)
		return -1;
	return flock(running->record_fd, LOCK_EX);
}

int running_add(const struct store *store, struct running *running, int listener_fd,
		struct error *err)
{
	if (claim(store, running) < 0)
		return error_errno(err, "cannot write to %s/" RUNS, store->path);
	remove_all_but(running->dir_fd, ".", RECORD);
	if (running_listen(running->dir_fd, RUNNING_INIT_SOCKET, listener_fd) < 0 ||
	    write_record(running) < 0)
		return error_errno(err, "cannot write to %s", running->directory);
	return 0;
}

void running_remove(struct running *running)
{
	if (running->directory)
		remove_all_but(running->dir_fd, ".", RECORD);
}

int running_take_turn(const struct host *host, const char *profile, struct error *err)
{
	auto_free char *name = path_join(TURNS, profile);
	struct store store;

	if (store_open(host, &store, err) < 0)
		return -1;

	int fd = store_lock(&store, name, err);

	store_close(&store);
	return fd;
}

void running_await_setup(const struct running *running)
{
	auto_free char *name = text_format("../../" TURNS "/%s", running->profile);
	auto_close int fd = text_equal(running->kind, RUNNING_UP)
				    ? openat(running->dir_fd, name, O_RDONLY | O_CLOEXEC)
				    : -1;

	flock(fd, LOCK_SH);
}

void running_sweep(const struct store *store)
{
	remove_all_but(store->dir_fd, RUNS, "0");
}

static const char *field(const strings *lines, const char *start)
{
	list_each (line, lines)
		if (text_after(*line, start))
			return *line + strlen(start);
	return "";
}

bool running_is_alive(int dir_fd)
{
	auto_close int fd = file_open(dir_fd, RECORD, O_RDONLY);

	return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0;
}

static void add_if_alive(const char *directory, int state_fd, running_list *found)
{
	auto_close int fd = file_open(AT_FDCWD, directory, O_RDONLY | O_DIRECTORY);

	if (fd < 0 || !running_is_alive(fd))
		return;

	auto_free char *text = file_read_text(fd, RECORD, RECORD_SIZE_MAX);
	const char *project = store_project(state_fd, UNREPORTED);

	if (!project || !text || !text_after(text, RECORD_START))
		return;

	strings lines = text_split(text, "\n");
	const char *kind = field(&lines, "kind=");

	if (text_equal(kind, RUNNING_UP) && !running_is_served(fd, RUNNING_INIT_SOCKET))
		kind = RUNNING_ENDING;
	list_add(found, (struct running){
				.project = project,
				.profile = field(&lines, "profile="),
				.init_pid = (pid_t)strtol(field(&lines, "init="), NULL, 10),
				.started = strtol(field(&lines, "started="), NULL, 10),
				.kind = kind,
				.fingerprint = strtoull(field(&lines, "plan="), NULL, 16),
				.directory = text_copy(directory),
				.dir_fd = take_fd(&fd),
			});
}

static void find_in(const char *state, running_list *found)
{
	auto_close int state_fd = file_open(AT_FDCWD, state, O_PATH);
	strings names = file_names(state_fd, RUNS);

	list_each (name, &names) {
		auto_free char *directory = text_format("%s/" RUNS "/%s", state, *name);

		add_if_alive(directory, state_fd, found);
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

	if (everywhere) {
		file_raise_limit();
		states = store_all(host);
	} else {
		list_add(&states, store_path(host, ""));
	}
	list_each (state, &states)
		find_in(*state, &found);
	list_sort(&found, compare_ages);
	return found;
}
