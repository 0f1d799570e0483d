#include "git/config.h"

#include <string.h>

#include "base/file.h"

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

int git_parse_config(const struct host *host, const char *text, size_t limit, git_entries *entries,
		     struct error *err)
{
	static const char *const arguments[] = { "config", "--file", "-", "--no-includes",
						 "--null", "--list", NULL };
	auto_close int fd = file_in_memory(text, strlen(text));
	struct program git = { .fds = &fd, .fd_count = 1 };
	struct buffer listing = { 0 };

	if (fd < 0)
		return error_errno(err, "cannot pass it to git");
	if (git_prepare(host, GIT_NO_REPOSITORY, arguments, &git, err) < 0)
		return -1;

	int status = process_capture(&git, limit, &listing, err);

	if (status > 0)
		return error_set(err, "git cannot read it; 'git config -l' says why");
	if (status < 0)
		return -1;

	strings fields = buffer_fields(&listing);

	list_each (field, &fields) {
		char *value = (char *)*field;
		const char *name = strsep(&value, "\n");

		list_add(entries, (struct git_entry){ name, value ? value : "true" });
	}
	return 0;
}
