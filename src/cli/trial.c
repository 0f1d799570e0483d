#include "cli/trial.h"

#include <string.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/tree.h"
#include "store/store.h"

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
