#include "cli/shared/trial.h"

#include <arpa/inet.h>
#include <arpa/nameser.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/tree.h"
#include "net/socket.h"
#include "plan/net.h"
#include "run/probe.h"
#include "sandbox/overlay.h"
#include "store/store.h"

enum {
	PATIENCE_S = 20
};

int trial_begin(const struct host *host, struct host *trial, struct error *err)
{
	/* A launch does without TMPDIR, so a stale one must not fail the trial. */
	const char *chosen = getenv("TMPDIR");
	const char *parent = chosen && *chosen == '/' && !access(chosen, W_OK) ? chosen : "/tmp";
	auto_free char *project = path_join(parent, "dev-sandbox-doctor-XXXXXX");

	*trial = *host;
	if (!mkdtemp(project))
		return error_errno(err, "cannot make a directory in %s (TMPDIR)", parent);
	return host_find_project(trial, project, err);
}

static void remove_tree(const char *path)
{
	auto_close int fd = file_open_parent(AT_FDCWD, path);

	tree_remove(fd, path_name(path));
}

void trial_end(const struct host *trial)
{
	auto_free char *state = store_path(trial, "");

	remove_tree(state);
	remove_tree(trial->project);
}

int trial_launch(const struct host *trial, const char *const *arguments, struct error *err)
{
	auto_close int said_fd = memfd_create("messages", MFD_CLOEXEC);
	char said[sizeof err->text] = "";
	strings argv = { 0 };

	strings_add(&argv, trial->executable, "--project", trial->project);
	strings_add_argv(&argv, arguments);

	struct program program = { argv.items, .directory = trial->project,
				   .fds = (int[]){ -1, -1, said_fd }, .fd_count = 3 };
	int status = process_run(&program, err);

	free(argv.items);
	if (status <= 0)
		return status;
	if (pread(said_fd, said, sizeof said - 1, 0) <= 0)
		return error_set(err, "it ended with status %d", status);
	/* A note may come before the failure, so every line is kept. */
	for (char *end; (end = strchr(said, '\n'));)
		*end = ' ';

	const char *text = text_trim(said), *message = text_after(text, "dev-sandbox: ");

	return error_set(err, "%s", message ? message : text);
}

static int dial(const char *host, uint16_t port)
{
	struct sockaddr_in address = { AF_INET, htons(port), { inet_addr(host) } };
	auto_close int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	socket_set_timeout(fd, SO_SNDTIMEO, PATIENCE_S);
	socket_set_timeout(fd, SO_RCVTIMEO, PATIENCE_S);
	return connect(fd, (struct sockaddr *)&address, sizeof address) < 0 ? -1 : take_fd(&fd);
}

static bool gateway_answers(void)
{
	/* This handshake completes only once the gateway has seen it. */
	auto_close int fd = dial(NET_NAME_SERVER, NS_DEFAULTPORT);
	char byte;

	if (fd >= 0 || errno != ENETUNREACH)
		return fd >= 0;
	/* Without traffic diversion it is an HTTP proxy, which replies to a bad request too. */
	fd = dial("127.0.0.1", NET_GATEWAY_PORT);
	return fd >= 0 && send(fd, "?\r\n\r\n", 5, MSG_NOSIGNAL) > 0 && read(fd, &byte, 1) == 1;
}

void trial_connect(void)
{
	/* Without exit handlers: a sanitizer's would lack its options, which stay outside. */
	if (gateway_answers())
		_exit(0);
	say("the gateway does not answer");
	_exit(1);
}

int trial_gateway(const struct host *trial, struct error *err)
{
	auto_free char *self = host_libexec(trial, "doctor");

	return trial_launch(trial,
			    (const char *[]){ "--net", "allowlist", "--ro", self, "--", self,
					      "doctor", TRIAL_CONNECT, NULL },
			    err);
}

static int mount_overlay(const void *mount)
{
	auto_close int fd = file_open(AT_FDCWD, ((const struct mount *)mount)->source, O_PATH);

	return overlay_mount(mount, fd);
}

int trial_overlay(const struct host *trial)
{
	auto_free char *layer = store_path(trial, "doctor");
	struct mount mount = { MOUNT_OVERLAY, .source = trial->project, .layer = layer };

	return probe_run(CLONE_NEWNS, mount_overlay, &mount);
}
