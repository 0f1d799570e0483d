#include "cli/shared/trial.h"

#include <netinet/in.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/tree.h"
#include "run/probe.h"
#include "sandbox/overlay.h"
#include "store/store.h"

int trial_begin(const struct host *host, struct host *trial, struct error *err)
{
	const char *chosen = getenv("TMPDIR"), *parent = chosen && *chosen == '/' ? chosen : "/tmp";
	auto_free char *project = path_join(parent, "dev-sandbox-doctor-XXXXXX");

	*trial = *host;
	if (!mkdtemp(project))
		return error_errno(err, "cannot make a directory in %s (TMPDIR)", parent);
	return host_find_project(trial, project, err);
}

static void remove_tree(const char *path)
{
	auto_free char *parent = path_parent(path);
	auto_close int fd = file_open(AT_FDCWD, parent, O_PATH);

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

	list_add(&argv, trial->executable);
	list_add(&argv, "--project");
	list_add(&argv, trial->project);
	while (*arguments)
		list_add(&argv, *arguments++);

	pid_t pid = process_start(&(struct program){ .argv = argv.items,
						     .directory = trial->project,
						     .fds = (int[]){ -1, -1, said_fd },
						     .fd_count = 3 },
				  err);

	free(argv.items);
	if (pid < 0)
		return -1;

	int status = process_wait(pid);

	if (status == 0)
		return 0;
	if (pread(said_fd, said, sizeof said - 1, 0) <= 0)
		return error_set(err, "it ended with status %d", status);
	*strchrnul(said, '\n') = '\0';

	const char *message = text_after(said, "dev-sandbox: ");

	return error_set(err, "%s", message ? message : said);
}

static struct sockaddr_in loopback(uint16_t port)
{
	return (struct sockaddr_in){ AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
}

int trial_connect(const char *port, struct error *err)
{
	struct sockaddr_in address = loopback((uint16_t)strtoul(port, NULL, 10));
	auto_close int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){ .tv_sec = 20 },
		   sizeof(struct timeval));
	if (connect(fd, (struct sockaddr *)&address, sizeof address) < 0)
		return error_errno(err, "cannot connect through the gateway");
	return 0;
}

int trial_gateway(const struct host *trial, struct error *err)
{
	auto_close int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	struct sockaddr_in address = loopback(0);
	socklen_t length = sizeof address;

	if (bind(fd, (struct sockaddr *)&address, length) < 0 || listen(fd, 1) < 0 ||
	    getsockname(fd, (struct sockaddr *)&address, &length) < 0)
		return error_errno(err, "cannot listen on this machine's loopback");

	auto_free char *port = text_format("%u", ntohs(address.sin_port));
	auto_free char *self = host_libexec(trial, "doctor");

	if (trial_launch(trial,
			 (const char *[]){ "--net", "allowlist", "--host-port", port, "--ro", self,
					   "--", self, "doctor", TRIAL_CONNECT, port, NULL },
			 err) < 0)
		return -1;

	auto_close int accepted_fd = accept4(fd, NULL, NULL, SOCK_CLOEXEC);

	return accepted_fd < 0 ? error_set(err, "a connection from inside did not arrive") : 0;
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
