#include "agent/outside.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/loop.h"
#include "base/path.h"
#include "base/process.h"
#include "config/value.h"
#include "plan/share.h"

enum {
	PATIENCE_MS = 45000,
	LOOK_INTERVAL_MS = 10
};

static bool is_outside(const struct host *host, const char *path)
{
	if (*path != '/')
		return false;

	struct resolved resolved = share_resolve(path);

	list_each (link, &resolved.links)
		if (path_below(link->target, host->project))
			return false;
	return !path_below(resolved.path, host->project);
}

/* "#!/usr/bin/env node" must not find node_modules/.bin/node. */
static char *path_outside(const struct host *host, const char *path)
{
	strings directories = text_split(path, ":");
	struct buffer kept = { 0 };

	list_each (directory, &directories)
		if (is_outside(host, *directory))
			buffer_format(&kept, "%s%s", kept.length ? ":" : "PATH=", *directory);
	return kept.data;
}

/* As NODE_OPTIONS or LD_LIBRARY_PATH may, by way of direnv. */
static bool mentions(const char *value, const char *project)
{
	for (const char *at = value; (at = strstr(at, project)); at++)
		if (strchr("/: '\"", at[strlen(project)]))
			return true;
	return false;
}

static bool is_assignment(const char *word)
{
	return value_name_length(word) && word[value_name_length(word)] == '=';
}

static void inherit(const struct host *host, const strings *removed, strings *env)
{
	for (char **entry = environ; *entry; entry++) {
		auto_free char *name = text_slice(*entry, strcspn(*entry, "="));
		const char *path = text_after(*entry, "PATH=");
		const char *kept = path				     ? path_outside(host, path)
				   : mentions(*entry, host->project) ? NULL
								     : *entry;

		if (kept && !strings_have(removed, name))
			list_add(env, kept);
	}
}

pid_t outside_start(const struct host *host, const strings *words, const strings *removed,
		    bool interactive, struct error *err)
{
	strings env = { 0 }, argv = { 0 }, skipped = { 0 };

	list_each (name, removed)
		list_add(&skipped, *name);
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
	inherit(host, &skipped, &env);

	const char *name = argv.items[0];

	argv.items[0] = !strchr(name, '/')	 ? host_find_program(host, name)
			: is_outside(host, name) ? name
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
