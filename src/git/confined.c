#include "git/confined.h"

#include <sys/mman.h>

#include "base/file.h"
#include "base/path.h"
#include "plan/resolve.h"
#include "plan/settle.h"
#include "plan/share.h"
#include "plan/system.h"
#include "sandbox/bare.h"

#define ORIGIN "git's own sandbox"

static const char *const system_paths[] = { "/usr", "/bin", "/lib", "/lib64", "/nix/store" };

static const char *const variables[] = {
	"GIT_CONFIG_COUNT=2",
	"GIT_CONFIG_KEY_0=core.hooksPath",
	"GIT_CONFIG_VALUE_0=/dev/null",
	"GIT_CONFIG_KEY_1=core.fsmonitor",
	"GIT_CONFIG_VALUE_1=",
	"GIT_ALLOW_PROTOCOL=none",
	"GIT_NO_REPLACE_OBJECTS=1",
	"GIT_WORK_TREE=/tmp",
	NULL,
};

static int make_plan(const struct confined_git *confined, const char *git, struct plan *plan,
		     struct error *err)
{
	struct settings settings = { .profile = "git" };

	*plan = plan_empty(confined->host, settings.profile);
	settings_add(&settings, &(struct setting){ KEY_HOME, .value = "ephemeral" });
	if (plan_system(plan, &settings, err) < 0 ||
	    plan_share_read_only(plan, git, ORIGIN, err) < 0 ||
	    plan_share_read_only(plan, path_absolute(git, "../../lib"), ORIGIN, err) < 0)
		return -1;
	for (size_t i = 0; i < COUNT(system_paths); i++)
		if (plan_share_read_only(plan, system_paths[i], ORIGIN, err) < 0)
			return -1;
	list_each (row, &confined->rows) {
		row->origin = ORIGIN;
		plan_add(plan, *row);
	}
	return plan_settle(plan, err);
}

static void make_command(const struct confined_git *confined, const char *git,
			 struct command *command)
{
	if (confined->script)
		strings_add(&command->argv, "/bin/sh", "-ec", confined->script, "sh");
	else
		list_add(&command->argv, git);
	list_append(&command->argv, &confined->arguments);
	strings_add_argv(&command->env, variables);
	list_add(&command->env, text_format("GIT=%s", git));
	command->directory = "/tmp";
}

int git_confined(const struct confined_git *confined, struct error *err)
{
	auto_free char *found = host_find_program(confined->host, "git");
	auto_close int messages_fd = memfd_create("messages", MFD_CLOEXEC);
	struct plan plan;
	struct command command = {
		.streams.fds = { confined->in_fd, confined->out_fd, messages_fd }, .whole_env = true
	};
	char said[512] = "";

	if (!found)
		return error_set(err, "git is not on PATH");

	const char *git = resolve_path(found).path;

	lseek(confined->in_fd, 0, SEEK_SET);
	make_command(confined, git, &command);
	if (make_plan(confined, git, &plan, err) < 0)
		return -1;
	if (messages_fd < 0)
		return error_errno(err, "cannot start " ORIGIN);

	int status = bare_run(&plan, &command, confined->timeout_s, err);

	if (status <= 0)
		return status ? error_context(err, "git") : 0;
	if (pread(messages_fd, said, sizeof said - 1, 0) > 0)
		error_set(err, "git says: %s", text_trim(said));
	else
		error_set(err, "git failed with status %d", status);
	return status;
}
