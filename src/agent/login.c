/*
 * One login for the host and all sandboxes. Refresh tokens rotate, so only the host's file ever has
 * one. The sandboxes read a published copy without it, and before its access token ends, the
 * agent's own program renews the host's file.
 */
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "agent/document.h"
#include "agent/files.h"
#include "agent/job.h"
#include "agent/outside.h"
#include "agent/stamp.h"
#include "base/path.h"
#include "base/tree.h"

#define SCRATCH "scratch"

static void empty_secrets(const struct settings *rules, json_t *tree)
{
	const char *name;
	json_t *value;
	size_t index;

	json_array_foreach (tree, index, value)
		empty_secrets(rules, value);
	json_object_foreach (tree, name, value) {
		empty_secrets(rules, value);
		settings_each (secret, rules, KEY_AGENT_SECRET)
			if (fnmatch(secret->second, name, 0) == 0)
				json_string_set(value, "");
	}
}

static json_t *claims_of(const char *token)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
	const char *at = strchr(token, '.'), *digit;
	struct buffer claims = { 0 };
	unsigned bits = 0, count = 0;

	while (at && *++at && (digit = strchr(digits, *at))) {
		bits = bits << 6 | (unsigned)(digit - digits);
		if ((count += 6) >= 8)
			buffer_add(&claims, &(unsigned char){ (bits >> (count -= 8)) & 0xff }, 1);
	}

	auto_free char *text = buffer_take(&claims);

	return json_loads(text, 0, NULL);
}

/* In seconds since 1970; 0 when it is not known. */
static int64_t find_expiry(const struct settings *rules, json_t *tree)
{
	const struct setting *key = settings_last(rules, KEY_AGENT_EXPIRY);
	json_auto_t *found = key ? document_select(tree, key->second) : NULL;
	json_t *value = json_array_get(found, 0);
	json_auto_t *claims = json_is_string(value) ? claims_of(json_string_value(value)) : NULL;
	double time = json_number_value(claims ? json_object_get(claims, "exp") : value);

	/* As seconds, that would be three thousand years from now. */
	time = time > 1e11 ? time / 1000 : time;
	return time > 0 && time < 1e11 ? (int64_t)time : 0;
}

static int publish(struct work *work, int64_t *expiry, struct error *err)
{
	const struct setting *file = settings_last(&work->rules, KEY_AGENT_CREDENTIALS);
	const char *name = path_name(file->second);
	strings stamp = { 0 };

	list_add(&stamp, stamp_entry(file->value));

	auto_free char *real = files_resolve(&work->host, file->value);
	auto_free char *text = real ? files_read(AT_FDCWD, real).data : NULL;
	json_auto_t *tree = text && *text ? document_read(".json", text, UNREPORTED) : NULL;

	/* A file that cannot be parsed is being written, and the earlier copy serves meanwhile. */
	if (!text)
		unlinkat(work->files_fd, name, 0);
	*expiry = find_expiry(&work->rules, tree);
	if (tree) {
		empty_secrets(&work->rules, tree);

		struct buffer copy = document_write(".json", tree);

		if (files_write(&copy, work->files_fd, name, 0600) < 0)
			return error_errno(err, "cannot publish the login in %s",
					   work->job.directory);
	}
	list_add(&stamp,
		 stamp_entry(text_format("%s/" AGENT_FILES "/%s", work->job.directory, name)));
	list_add(&stamp, stamp_note("expiry", text_format("%" PRId64, *expiry)));
	return stamp_write(&work->job, &stamp, err);
}

int job_publish(struct work *work, struct error *err)
{
	int64_t expiry;

	return stamp_is_current(&work->job, NULL) ? 0 : publish(work, &expiry, err);
}

static const char *fill_in(const char *word, const char *name, const char *value)
{
	const char *at = strstr(word, name);

	return at ? text_format("%.*s%s%s", (int)(at - word), word, value, at + strlen(name))
		  : word;
}

/* The agent gets a scratch home in which the credentials are a link, so it has no hooks to run. */
static pid_t start_refresh(struct work *work, const char *link, struct error *err)
{
	const struct setting *file = settings_last(&work->rules, KEY_AGENT_CREDENTIALS);
	const char *scratch = path_join(work->job.directory, SCRATCH);
	strings words = { 0 }, removed = { 0 };

	if (tree_remove(work->dir_fd, SCRATCH) < 0 ||
	    files_link(file->value, work->dir_fd, link) < 0)
		return error_errno(err, "cannot make %s", scratch);
	settings_each (word, &work->rules, KEY_AGENT_REFRESH)
		list_add(&words, fill_in(fill_in(word->second, "{scratch}", scratch), "{login}",
					 path_parent(file->value)));
	/* With a key, the agent would leave its login alone. */
	settings_each (name, &work->rules, KEY_AGENT_LOGGED_IN)
		list_add(&removed, name->second);
	return outside_start(&work->host, &words, &removed, false, err);
}

/* The old access token may be void from the moment of the refresh, well before the program ends. */
static void publish_early(void *work)
{
	job_publish(work, UNREPORTED);
}

/* An agent that replaces the link has put the only good refresh token in the scratch home. */
static int save_rotated(struct work *work, const char *link, struct error *err)
{
	const char *path = settings_text(&work->rules, KEY_AGENT_CREDENTIALS, NULL);
	struct buffer rotated = files_read(work->dir_fd, link);
	const char *real = rotated.length ? files_resolve(&work->host, path) : NULL;

	if (real && files_write(&rotated, AT_FDCWD, real, 0600) < 0)
		return error_errno(err, "cannot save the renewed login in %s", real);
	return 0;
}

int job_refresh(struct work *work, struct error *err)
{
	const struct setting *file = settings_last(&work->rules, KEY_AGENT_CREDENTIALS);
	const char *link = path_join(SCRATCH, path_below(file->second, work->host.home));
	int64_t expiry;

	/* Another sandbox, or the host's agent, may have been first. */
	if (publish(work, &expiry, err) < 0)
		return -1;
	if (!expiry || expiry - time(NULL) > JOB_REFRESH_LEAD_SECONDS)
		return 0;

	pid_t pid = start_refresh(work, link, err);

	if (pid < 0)
		return error_context(err, "cannot renew the login");
	outside_await(pid, publish_early, work);
	if (save_rotated(work, link, err) < 0)
		return -1;
	tree_remove(work->dir_fd, SCRATCH);
	return job_publish(work, err);
}
