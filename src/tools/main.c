/* libexec/dev-sandbox/tools: the helper that reads the user's settings and runs their programs. */
#include <stdio.h>
#include <stdio_ext.h>

#include "tools/helper/credentials.h"
#include "tools/helper/jobs.h"

static int derive_settings(struct derived *derived, struct error *err)
{
	derive_git(derived);
	derive_ssh(derived);
	derive_package_settings(derived);
	derive_programs(derived);
	derive_direnv_permissions(derived);
	return 0;
}

/* See store/derived.h. */
static const struct {
	const char *verb;
	int (*run)(struct derived *derived, struct error *err);
} jobs[] = {
	{ "settings", derive_settings },
	{ "tracked", find_tracked },
	{ "dev-shell", find_dev_shell_variables },
};

static int run_job(const char *verb, struct error *err)
{
	static struct derived derived;

	for (size_t i = 0; i < COUNT(jobs); i++) {
		if (!text_equal(verb, jobs[i].verb))
			continue;
		if (derived_open(&derived, err) < 0)
			return -1;
		/* Another launch may have done it meanwhile. */
		if (derived_is_current(&derived.job, NULL))
			return 0;
		return jobs[i].run(&derived, err) < 0 ? -1 : derived_save(&derived, err);
	}
	return error_set(err, "this program is started by dev-sandbox");
}

int main(int argc, char **argv)
{
	struct error err;
	int result =
		argc > 2 ? credentials_answer(argv[1], argv[2], (const char *const *)argv + 3, &err)
			 : run_job(argv[argc - 1], &err);

	/* The reason takes the place of a half-written answer. */
	if (result < 0 && argc > 2) {
		__fpurge(stdout);
		fputs(err.text, stdout);
	} else if (result < 0) {
		say("%s", err.text);
	}
	return fflush(stdout) || result < 0 ? STATUS_FAILED : 0;
}
