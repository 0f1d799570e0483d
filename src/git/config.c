#include "git/config.h"

int git_prepare(const struct host *host, const char *repository, const char *const *arguments,
		struct program *program, struct error *err)
{
	const char *git = host_find_program(host, "git");
	strings argv = { 0 }, env = { 0 };

	if (!git)
		return error_set(err, "this needs git, which is not on PATH; install it");
	list_add(&argv, git);
	strings_add_argv(&argv, arguments);
	strings_add(&env, text_format("GIT_DIR=%s", repository), "GIT_CONFIG_NOSYSTEM=1",
		    "GIT_ATTR_NOSYSTEM=1", "LC_ALL=C");
	program->argv = argv.items;
	program->env = env.items;
	return 0;
}
