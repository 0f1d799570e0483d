#include "web/visit.h"

#include <sys/mman.h>
#include <time.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "plan/outside_env.h"
#include "store/store.h"

enum {
	OUTPUT_SIZE_MAX = 8 << 20
};

/*
 * A command passes over what lies in its own project only. But the server may have been started
 * with one project's virtualenv or libraries in its variables, and acts for all the others.
 */
static void clean_environment(const struct visit *visit)
{
	/* These hold the user's settings, whichever paths they name. */
	static const char *const kept[] = { "DEV_SANDBOX_ARGS", "XDG_CONFIG_HOME",
					    "XDG_STATE_HOME" };
	const char *values[COUNT(kept)];

	for (size_t i = 0; i < COUNT(kept); i++)
		values[i] = getenv(kept[i]);
	list_each (project, &visit->projects) {
		struct host host = host_in(visit->host, *project);
		strings env = { 0 };

		outside_inherit(&host, &(strings){ 0 }, &env);
		list_add(&env, NULL);
		environ = (char **)env.items;
	}
	for (size_t i = 0; i < COUNT(kept); i++)
		if (values[i])
			setenv(kept[i], values[i], true);
}

void visit_begin(struct visit *visit)
{
	visit->projects = store_projects(visit->host);
	clean_environment(visit);
}

int visit_run(const struct visit *visit, const char *const *arguments, struct buffer *output,
	      struct error *err)
{
	const char *project = visit->chosen.project;
	/* The sandbox of an enclosing project could have put a link in its place. */
	auto_close int project_fd = file_open(AT_FDCWD, project, O_PATH | O_DIRECTORY);
	auto_close int said_fd = memfd_create("said", MFD_CLOEXEC);
	strings argv = { 0 };

	if (project_fd < 0 || said_fd < 0)
		return error_errno(err, "cannot open %s", project);
	strings_add(&argv, visit->host->executable, "--project", project);
	strings_add_argv(&argv, arguments);

	struct program program = { argv.items, .fds = (int[]){ -1, -1, said_fd }, .fd_count = 3 };
	int status = process_capture(&program, OUTPUT_SIZE_MAX, output, err);

	if (status < 0)
		return -1;
	*err = (struct error){ "" };
	if (pread(said_fd, err->text, sizeof err->text - 1, 0) <= 0 && status)
		error_set(err, "dev-sandbox ended with status %d", status);
	return status;
}

int visit_act(const struct visit *visit, const char *const *arguments, struct error *err)
{
	struct buffer output = { 0 };
	int status = visit_run(visit, arguments, &output, err);

	if (status > 0 && output.length)
		return error_set(err, "%s%s", output.data, text_copy(err->text));
	return status == 0 ? 0 : -1;
}

char *visit_age(time_t moment)
{
	long minutes = (time(NULL) - moment) / 60;

	if (minutes < 60)
		return minutes < 1 ? text_copy("just now") : text_format("%ld min ago", minutes);
	if (minutes < 24 * 60)
		return text_format("%ld h ago", minutes / 60);
	return clock_local("%F", moment);
}

void visit_add_heading(struct visit *visit, const char *directory)
{
	html_add(&visit->content, "<h3>%s <span class=path>%s</span></h3>\n", path_name(directory),
		 host_shorten_home(visit->host, directory));
}

void visit_add_form(struct visit *visit, const char *action, const char *project)
{
	/* Escaped once more, so that a path that is not UTF-8 comes back as it is. */
	html_add(&visit->content,
		 "<form method=post action=%s><input type=hidden name=project value='%s'>", action,
		 http_form_escape(project));
}

void visit_add_copy(struct visit *visit, const char *label, const char *command)
{
	if (command)
		html_add(&visit->content,
			 "<button type=button data-copy='%s' title='%s'>%s</button>", command,
			 command, label);
}
