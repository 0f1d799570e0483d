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
#define NOTES "notes"
#define PLANS "plans"
#define RECORD "sandbox"
#define RECORD_START "dev-sandbox run 2\n"

enum {
	RECORD_SIZE_MAX = 4096,
	NOTES_SIZE_MAX = 16 << 20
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
static int claim_directory(const struct store *store, struct running *running)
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

/* Its NUL ends it, whatever a longer record left behind. */
static int write_record(const struct running *running)
{
	auto_free char *text =
		text_format(RECORD_START "init=%d\nstarted=%jd\nplan=%" PRIx64
					 "\nhome=%d\nprofile=%s\nkind=%s\n",
			    running->init_pid, (intmax_t)running->started, running->fingerprint,
			    running->has_home, running->profile, running->kind);

	lseek(running->record_fd, 0, SEEK_SET);
	return file_write(running->record_fd, text, strlen(text) + 1);
}

int running_add(const struct store *store, struct running *running, int listener_fd,
		struct error *err)
{
	if (claim_directory(store, running) < 0)
		return error_errno(err, "cannot write to %s/" RUNS, store->path);
	remove_all_but(running->dir_fd, ".", RECORD);
	running->started = time(NULL);
	running->record_fd = file_open(running->dir_fd, RECORD, O_WRONLY | O_CREAT);
	if (running->record_fd < 0 ||
	    running_listen(running->dir_fd, RUNNING_SOCKET, listener_fd) < 0 ||
	    write_record(running) < 0 || flock(running->record_fd, LOCK_EX) < 0)
		return error_errno(err, "cannot write to %s", running->directory);
	return 0;
}

void running_set_kind(struct running *running, const char *kind)
{
	if (!running->directory || text_equal(running->kind, kind))
		return;
	running->kind = kind;
	write_record(running);
}

void running_remove(struct running *running)
{
	if (!running->directory)
		return;
	remove_all_but(running->dir_fd, ".", RECORD);
	release_fd(&running->record_fd);
	release_fd(&running->dir_fd);
}

/* Such a lock passes to a child with its descriptor. A `length` of 0 means all bytes. */
static int lock_bytes(int fd, short type, off_t start, off_t length)
{
	return fcntl(fd, F_OFD_SETLK,
		     &(struct flock){ .l_type = type, .l_start = start, .l_len = length });
}

int running_claim(const struct store *store, uint64_t fingerprint, struct error *err)
{
	auto_close int runs_fd = store_directory(store, RUNS, err);

	if (runs_fd < 0)
		return -1;

	auto_close int fd = file_open(runs_fd, PLANS, O_WRONLY | O_CREAT);

	if (fd < 0 || lock_bytes(fd, F_WRLCK, (off_t)(fingerprint % INT64_MAX), 1) < 0)
		return error_errno(err, "cannot lock %s/" RUNS "/" PLANS, store->path);
	return take_fd(&fd);
}

bool running_release(const struct store *store, int claim_fd)
{
	lock_bytes(claim_fd, F_UNLCK, 0, 0);
	if (lock_bytes(claim_fd, F_WRLCK, 0, 0) < 0)
		return false;
	tree_remove_others(store->dir_fd, RUNS, &(strings){ (const char *[]){ "0", PLANS }, 2 });
	return true;
}

void running_note(int dir_fd, const char *line)
{
	auto_close int fd = file_open(dir_fd, NOTES, O_WRONLY | O_CREAT | O_APPEND);
	auto_free char *printable = text_printable(line);

	dprintf(fd, "%s\n", printable);
}

void running_say_notes(const char *directory)
{
	auto_free char *path = path_join(directory, NOTES);
	auto_free char *text = file_read_text(AT_FDCWD, path, NOTES_SIZE_MAX);
	strings lines = text_split(text ? text : "", "\n");

	list_each (line, &lines)
		say("since this sandbox started: %s", *line);
}

static const char *field(const strings *lines, const char *start)
{
	list_each (line, lines)
		if (text_after(*line, start))
			return *line + strlen(start);
	return "";
}

static bool is_alive(int dir_fd)
{
	auto_close int fd = file_open(dir_fd, RECORD, O_RDONLY);

	return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0;
}

static void add_if_alive(const char *directory, int state_fd, running_list *found)
{
	auto_close int fd = file_open(AT_FDCWD, directory, O_RDONLY | O_DIRECTORY);

	if (fd < 0 || !is_alive(fd))
		return;

	auto_free char *text = file_read_text(fd, RECORD, RECORD_SIZE_MAX);
	const char *project = store_project(state_fd, UNREPORTED);

	if (!project || !text || !text_after(text, RECORD_START))
		return;

	strings lines = text_split(text, "\n");

	list_add(found, (struct running){
				.project = project,
				.profile = field(&lines, "profile="),
				.init_pid = (pid_t)strtol(field(&lines, "init="), NULL, 10),
				.started = strtol(field(&lines, "started="), NULL, 10),
				.kind = field(&lines, "kind="),
				.has_home = text_equal(field(&lines, "home="), "1"),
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

void running_free(running_list *list)
{
	list_each (running, list)
		close(running->dir_fd);
	free(list->items);
}
