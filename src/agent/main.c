/* The helper program for whatever needs JSON or more than a stat. See job.h. */
#include "agent/job.h"

static const struct {
	const char *name;
	int (*run)(struct work *work, struct error *err);
} verbs[] = {
	{ "export", job_export },
	{ "publish", job_publish },
	{ "refresh", job_refresh },
	{ "transcripts", job_transcripts },
};

static int run(int argc, char **argv, struct error *err)
{
	static struct work work;

	if (argc == 4 && text_equal(argv[1], "import"))
		return job_import(argv[2], argv[3], err);
	for (size_t i = 0; argc == 2 && i < COUNT(verbs); i++)
		if (text_equal(argv[1], verbs[i].name))
			return job_receive(&work, err) < 0 ? -1 : verbs[i].run(&work, err);
	return error_set(err, "this program is started by dev-sandbox");
}

int main(int argc, char **argv)
{
	struct error err;
	bool failed = run(argc, argv, &err) < 0;

	if (failed)
		say("%s", err.text);
	_exit(failed ? STATUS_FAILED : 0);
}
