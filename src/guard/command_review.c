/* dev-sandbox review */
#include "base/json.h"
#include "base/path.h"
#include "cli/invocation.h"
#include "guard/decide.h"
#include "guard/guard.h"

enum {
	ACCEPT = 1,
	REJECT = 2,
	REJECTED = 4,
	JSON = 8
};

/* Those of `all` that lie at or below one of the absolute `paths`. */
static held_list below(const struct host *host, const held_list *all, const strings *paths)
{
	held_list found = { 0 };

	list_each (held, all) {
		auto_free char *absolute = path_absolute(host->project, held->path);
		bool named = false;

		list_each (path, paths)
			named = named || path_below(absolute, *path);
		if (named)
			list_add(&found, *held);
	}
	return found;
}

/* A name is taken from the current directory, or as `review` prints it, from the project. */
static int choose(const struct host *host, const strings *names, held_list *changes,
		  struct error *err)
{
	strings paths = { 0 };

	list_each (name, names) {
		const char *path = path_absolute(host->cwd ? host->cwd : host->project, *name);

		if (!below(host, changes, &(strings){ &path, 1 }).count)
			path = path_absolute(host->project, *name);
		if (!below(host, changes, &(strings){ &path, 1 }).count)
			return error_set(
				err, "no change to %s is there; 'dev-sandbox review' lists them",
				*name);
		list_add(&paths, path);
	}
	if (paths.count)
		*changes = below(host, changes, &paths);
	return 0;
}

static void print_json(const struct host *host, const held_list *changes)
{
	json_t *list = json_array();

	list_each (held, changes) {
		auto_free char *diff = held_diff(host, held);
		auto_free char *content = path_join(held->directory, HELD_CONTENT);

		json_array_append_new(list,
				      json_pack("{so sI so so}", "path", json_text(held->path),
						"time", (json_int_t)held->time.tv_sec, "content",
						json_text(content), "diff", json_text(diff)));
	}
	json_print(list);
}

static void show(const struct host *host, const held_list *changes, bool rejected)
{
	list_each (held, changes)
		decide_show(host, held, STDOUT_FILENO);
	if (!changes->count)
		say(rejected ? "nothing was rejected" : "nothing is held");
	else if (rejected)
		say("'dev-sandbox review --rejected --accept PATH' brings one back");
	else
		say("'dev-sandbox review --accept' or '--reject' decides on all, or on the paths "
		    "that follow");
}

int review_command(struct invocation *invocation, struct error *err)
{
	const struct host *host = &invocation->host;
	int flags = invocation_flags(invocation, "--accept --reject --rejected --json", err);
	strings *names = &invocation->request.arguments;
	held_list changes;

	if (flags < 0 || invocation_project(invocation, err) < 0)
		return -1;
	if ((flags & REJECT && flags != REJECT) || (flags & ACCEPT && flags & JSON))
		return invocation_misuse(invocation, err);
	list_append(names, &invocation->request.command);
	/* Only when showing: a decision must not take in what the user has had no chance to see. */
	if ((flags & (ACCEPT | REJECT) ? guard_recover : guard_check_now)(host, err) < 0 ||
	    held_find(host, flags & REJECTED ? HELD_REJECTED : HELD, &changes, err) < 0 ||
	    choose(host, names, &changes, err) < 0)
		return -1;
	if (changes.count && flags & ACCEPT)
		return decide_accept(host, &changes, err);
	if (changes.count && flags & REJECT)
		return decide_reject(host, &changes, err);
	if (flags & JSON)
		print_json(host, &changes);
	else
		show(host, &changes, flags & REJECTED);
	return 0;
}
