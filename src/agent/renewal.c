/*
 * Before the access token ends, the agent's own program renews the host's file. It gets a scratch
 * home in which the credentials are a link, so it has no hooks to run. A refresh token works only
 * once: from the moment it is spent, its successor must not be lost.
 */
#include <string.h>
#include <time.h>

#include "agent/files.h"
#include "agent/login.h"
#include "agent/outside.h"
#include "base/clock.h"
#include "base/path.h"
#include "base/tree.h"
#include "config/value.h"

#define SCRATCH "scratch"

struct renewal {
	struct helper *helper;
	/* The host's file, as the agent spells it and as a real path. */
	const char *source, *real;
	/* The link to it, beneath the job's directory. */
	const char *link;
	struct outside command;
	/* The index of the program among the command's words. */
	size_t program;
};

static const char *fill_in(const char *word, const char *name, const char *value)
{
	const char *at = strstr(word, name);

	return at ? text_format("%.*s%s%s", (int)(at - word), word, value, at + strlen(name))
		  : word;
}

static void make_command(struct renewal *renewal)
{
	const struct derived_job *job = &renewal->helper->derived.job;
	const char *scratch = path_join(job->directory, SCRATCH);
	const char *login = path_parent(renewal->source);
	strings words = derived_find_all(&job->inputs, "word"), *command = &renewal->command.words;

	list_each (word, &words) {
		if (renewal->program == command->count && (*word)[value_name_length(*word)] == '=')
			renewal->program++;
		list_add(command, fill_in(fill_in(*word, "{scratch}", scratch), "{login}", login));
	}
	/* With a key, the agent would leave its login alone. */
	renewal->command.removed = settings_words(&renewal->helper->rules, KEY_AGENT_LOGGED_IN);
}

/* Some versions spend the refresh token and save no new one, which logs the user out everywhere. */
static int check_version(const struct renewal *renewal, struct error *err)
{
	const char *oldest = settings_text(&renewal->helper->rules, KEY_AGENT_REFRESH_SINCE, NULL);
	struct buffer output = { 0 };

	if (!oldest || renewal->program >= renewal->command.words.count)
		return 0;

	const char *program = renewal->command.words.items[renewal->program];
	auto_close int fd = file_in_memory("", 0);
	struct outside query = { .removed = renewal->command.removed, .output_fd = fd };

	for (size_t i = 0; i <= renewal->program; i++)
		list_add(&query.words, renewal->command.words.items[i]);
	list_add(&query.words, "--version");

	int status = outside_run(renewal->helper->host, &query, err);

	if (status < 0)
		return -1;
	lseek(fd, 0, SEEK_SET);
	file_read(fd, 4096, &output);

	const char *text = buffer_take(&output), *digits = text + strcspn(text, "0123456789");
	const char *version = text_slice(digits, strspn(digits, "0123456789."));

	if (status == 0 && strverscmp(version, oldest) >= 0)
		return 0;
	return error_set(err,
			 "%s is version %s, and only %s or later is known to keep it; update that, "
			 "or start it once on the host",
			 program, *version ? version : "unknown", oldest);
}

/* An agent that replaces the link has put the only good refresh token in the scratch home. */
static int save_and_clear(const struct renewal *renewal, struct error *err)
{
	int dir_fd = renewal->helper->derived.dir_fd;
	struct stat scratch, host;

	/* If the host's file is newer, the user has logged in again since. */
	if (login_parse(dir_fd, renewal->link) &&
	    file_status(dir_fd, renewal->link, &scratch) == 0 && stat(renewal->real, &host) == 0 &&
	    clock_ns(scratch.st_mtim) >= clock_ns(host.st_mtim)) {
		struct buffer rotated = files_read(dir_fd, renewal->link);

		if (files_write(&rotated, AT_FDCWD, renewal->real, 0600) < 0)
			return error_errno(
				err, "cannot save the renewed login in %s, so it stays in %s/%s",
				renewal->real, renewal->helper->derived.job.directory,
				renewal->link);
	}
	return tree_remove(dir_fd, SCRATCH) < 0 ? error_errno(err, "cannot clear its scratch home")
						: 0;
}

/* The agents do not wait for the disk when they write the file themselves. */
static void make_durable(const char *path)
{
	auto_close int fd = file_open(AT_FDCWD, path, O_RDONLY);
	auto_close int dir_fd = file_open_parent(AT_FDCWD, path);

	fsync(fd);
	file_sync_directory(dir_fd);
}

static int renew(struct renewal *renewal, struct error *err)
{
	struct helper *helper = renewal->helper;

	/* An earlier renewal may have been killed. */
	if (save_and_clear(renewal, err) < 0)
		return -1;

	int64_t expiry = login_expiry(helper, login_parse(AT_FDCWD, renewal->real));

	/* Another sandbox, or the host's agent, may have been first. */
	if (!expiry || expiry - time(NULL) > JOB_RENEWAL_LEAD_SECONDS)
		return 0;
	make_command(renewal);
	if (files_link(renewal->source, helper->derived.dir_fd, renewal->link) < 0)
		return error_errno(err, "cannot write in %s", helper->derived.job.directory);
	if (check_version(renewal, err) < 0 ||
	    outside_run(helper->host, &renewal->command, err) < 0)
		return -1;
	make_durable(renewal->real);
	return save_and_clear(renewal, err);
}

int renewal_run(struct helper *helper, struct error *err)
{
	const char *inside = settings_text(&helper->rules, KEY_AGENT_CREDENTIALS, "");
	struct renewal renewal = { helper, derived_find(&helper->derived.job.inputs, "source") };

	renewal.real = files_resolve(helper->host, renewal.source);
	renewal.link = path_join(SCRATCH, path_below(inside, helper->host->home));
	if (renewal.real && renew(&renewal, err) < 0)
		return error_context(err, "the login is not renewed");
	return 0;
}
