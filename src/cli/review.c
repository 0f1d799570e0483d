/* dev-sandbox review */
#include "base/json.h"
#include "base/path.h"
#include "cli/shared/invocation.h"
#include "guard/decide.h"
#include "guard/guard.h"

enum {
	ACCEPT = 1,
	REJECT = 2,
	REJECTED = 4,
	JSON = 8
};

/* A name is taken from the current directory, or as `review` prints it, from the project. */
static bool is_named(const struct host *host, const struct held *held, const char *base,
		     const char *name)
{
	auto_free char *path = path_absolute(host->project, held->path);
	auto_free char *named = path_absolute(base, name);

	return path_below(path, named);
}

static bool names_any(const struct host *host, const held_list *all, const char *base,
		      const char *name)
{
	list_each (held, all)
		if (is_named(host, held, base, name))
			return true;
	return false;
}

static int choose(const struct host *host, const strings *names, held_list *changes,
		  struct error *err)
{
	const char *here =
		host->cwd && path_below(host->cwd, host->project) ? host->cwd : host->project;
	held_list chosen = { 0 };
	strings paths = { 0 };

	list_each (name, names) {
		const char *base = names_any(host, changes, here, *name) ? here : host->project;

		if (!names_any(host, changes, base, *name))
			return error_set(
				err, "no change to %s is there; 'dev-sandbox review' lists them",
				*name);
		list_add(&paths, path_absolute(base, *name));
	}
	list_each (held, changes) {
		bool named = !paths.count;

		list_each (path, &paths)
			named |= is_named(host, held, "/", *path);
		if (named)
			list_add(&chosen, *held);
	}
	*changes = chosen;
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

int command_run(struct invocation *invocation, struct error *err)
{
	const struct host *host = &invocation->host;
	int flags = invocation_flags(invocation, "--accept --reject --rejected --json", err);
	strings *names = &invocation->request.arguments;
	held_list changes;

	if (flags < 0 || invocation_project(invocation, err) < 0)
		return -1;
	if ((flags & REJECT && flags != REJECT) || (flags & ACCEPT && flags & JSON))
		return invocation_misuse(invocation, err);
	list_each (name, &invocation->request.command)
		list_add(names, *name);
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
