#include "agent/outside.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/loop.h"
#include "base/process.h"
#include "config/value.h"
#include "plan/outside_env.h"

enum {
	PATIENCE_MS = 45000,
	LOOK_INTERVAL_MS = 10
};

static bool is_assignment(const char *word)
{
	return value_name_length(word) && word[value_name_length(word)] == '=';
}

pid_t outside_start(const struct host *host, const strings *words, const strings *removed,
		    bool interactive, struct error *err)
{
	strings env = { 0 }, argv = { 0 }, skipped = { 0 };

	list_append(&skipped, removed);
	list_each (word, words) {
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
	return process_start(&(struct program){ .argv = argv.items,
						.env = env.items,
						.fds = (int[]){ 0, 1, 2 },
						.fd_count = interactive ? 3 : 0,
						.background = !interactive },
			     err);
}

void outside_await(pid_t pid, void (*meanwhile)(void *context), void *context)
{
	int64_t deadline_ms = loop_now_ms() + PATIENCE_MS;

	while (pid > 0 && waitpid(pid, NULL, WNOHANG) == 0) {
		if (loop_now_ms() > deadline_ms)
			kill(-pid, SIGKILL);
		usleep(LOOK_INTERVAL_MS * 1000);
		if (meanwhile)
			meanwhile(context);
	}
}
