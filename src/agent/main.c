/* The helper program, for whatever needs JSON or more than a stat. See job.h. */
#include "agent/helper.h"
#include "agent/outside.h"
#include "base/process.h"

static const struct {
	const char *name;
	int (*run)(struct helper *helper, struct error *err);
} verbs[] = {
	/* clang-format off */
	{ "export", export_settings },
	{ "arguments", arguments_note },
	{ "resume", resume_note },
	{ "publish", login_publish },
	{ "renew", renewal_run },
	{ "transcripts", transcripts_share },
	/* clang-format on */
};

/* The agent's own login, which a launch has offered. It needs standard input for itself. */
static int log_in(const char *project, const char *const *words, struct error *err)
{
	struct outside login = { .interactive = true };
	struct host host;

	if (host_probe(&host, err) < 0)
		return -1;
	host.project = project;
	strings_add_argv(&login.words, words);

	pid_t pid = outside_start(&host, &login, err);

	return pid < 0 ? -1 : process_wait(pid);
}

static int run(int argc, const char *const *argv, struct error *err)
{
	static struct helper helper;

	if (argc > 5 && text_equal(argv[1], "import"))
		return import_settings(argv + 2, err);
	if (argc > 3 && text_equal(argv[1], "login"))
		return log_in(argv[2], argv + 3, err);
	for (size_t i = 0; argc == 2 && i < COUNT(verbs); i++)
		if (text_equal(argv[1], verbs[i].name))
			return helper_open(&helper, err) < 0 ? -1 : verbs[i].run(&helper, err);
	return error_set(err, "this program is started by dev-sandbox");
}

int main(int argc, char **argv)
{
	struct error err;
	int status = run(argc, (const char *const *)argv, &err);

	if (status < 0)
		say("%s", err.text);
	_exit(status < 0 ? STATUS_FAILED : status);
}
