#include "plan/tools_ask.h"

#include "base/path.h"
#include "base/process.h"

enum {
	ANSWER_SIZE_MAX = 16 << 20
};

/* The program may be a script or a shim, which would look for others in the project's bin. */
static strings environment_without_project(const struct host *host)
{
	strings env = { 0 };

	for (char **variable = environ; *variable; variable++) {
		const char *path = text_after(*variable, "PATH=");
		strings entries = text_split(path ? path : "", ":");
		struct buffer kept = { 0 };

		list_each (entry, &entries)
			if (**entry == '/' && !path_below(*entry, host->project))
				buffer_format(&kept, "%s%s", kept.length ? ":" : "PATH=", *entry);
		if (!path || kept.length)
			list_add(&env, path ? buffer_take(&kept) : *variable);
	}
	return env;
}

char *tools_ask(const struct host *host, const char *const *argv, const char *const *env,
		struct error *err)
{
	auto_free char *program = host_find_program(host, argv[0]);
	struct buffer answer = { 0 };
	strings words = { 0 };

	if (!program) {
		error_set(err, "%s is not on your PATH; install it", argv[0]);
		return NULL;
	}
	for (size_t i = 0; argv[i]; i++)
		list_add(&words, i ? argv[i] : program);

	int status = process_capture(
		&(struct program){ words.items,
				   env ? env : environment_without_project(host).items },
		ANSWER_SIZE_MAX, &answer, err);
	auto_free char *text = buffer_take(&answer);

	free(words.items);
	if (status > 0)
		error_set(err, "%s ended with status %d", program, status);
	return status ? NULL : text_copy(text_trim(text));
}
