#include "agent/outside.h"

#include <poll.h>
#include <signal.h>
#include <string.h>

#include "base/file.h"
#include "base/process.h"
#include "config/value.h"
#include "plan/outside_env.h"

enum {
	PATIENCE_MS = 45000
};

static bool is_assignment(const char *word)
{
	return value_name_length(word) && word[value_name_length(word)] == '=';
}

pid_t outside_start(const struct host *host, const struct outside *outside, struct error *err)
{
	strings env = { 0 }, argv = { 0 }, skipped = { 0 };

	list_append(&skipped, &outside->removed);
	list_each (word, &outside->words) {
		if (argv.count || !is_assignment(*word)) {
			list_add(&argv, *word);
			continue;
		}
		list_add(&env, *word);
		list_add(&skipped, text_slice(*word, value_name_length(*word)));
	}
	if (!argv.count)
		return error_set(err, "the profile names no program to log in with");
	outside_inherit(host, &skipped, &env);

	const char *name = argv.items[0];

	argv.items[0] = !strchr(name, '/')	    ? host_find_program(host, name)
			: outside_holds(host, name) ? name
						    : NULL;
	if (!argv.items[0])
		return error_set(err, "%s is not installed outside the project", name);

	const int streams[] = { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO };
	const int silent[] = { -1, outside->output_fd ? outside->output_fd : -1, -1 };

	return process_start(&(struct program){ .argv = argv.items,
						.env = env.items,
						.fds = outside->interactive ? streams : silent,
						.fd_count = COUNT(streams),
						.background = !outside->interactive },
			     err);
}

int outside_run(const struct host *host, const struct outside *outside, struct error *err)
{
	pid_t pid = outside_start(host, outside, err);

	if (pid < 0)
		return -1;

	auto_close int pid_fd = process_open(pid);

	if (pid_fd >= 0 && !file_is_ready(pid_fd, POLLIN, PATIENCE_MS))
		kill(-pid, SIGKILL);
	return process_wait(pid);
}
