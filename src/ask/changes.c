/* The guard's pending changes, as questions. */
#include "ask/question.h"
#include "base/path.h"
#include "guard/pending.h"

/* With what the host has written since merged in, so that accepting one loses none of that. */
static pending_list current_changes(const struct host *host)
{
	if (pending_find(host).count)
		pending_refresh(host, UNREPORTED);
	return pending_find(host);
}

static int find(const struct host *host, const struct question *question, pending_list *found,
		struct error *err)
{
	pending_list all = current_changes(host);

	list_each (pending, &all)
		if (text_equal(pending->version, question->version))
			list_add(found, *pending);
	return found->count
		       ? 0
		       : error_set(err, "%s has changed again; look at it anew", question->shown);
}

question_list questions_of_changes(const struct host *host)
{
	question_list found = { 0 };
	pending_list all = current_changes(host);

	list_each (pending, &all)
		list_add(&found,
			 (struct question){ question_id(pending->version), ASK_CHANGE,
					    host->project, .subject = pending->path,
					    .shown = pending->path, .why = "",
					    .warning = "The host would run what this file says.",
					    .version = pending->version });
	return found;
}

char *question_diff(const struct host *host, const struct question *question)
{
	struct host there = host_in(host, question->project);
	pending_list found = { 0 };
	struct error err;

	return find(&there, question, &found, &err) < 0 ? text_copy(err.text)
							: pending_diff(&there, found.items);
}

int question_decide_change(const struct host *host, const struct question *question, bool accept,
			   struct error *err)
{
	pending_list found = { 0 };

	if (find(host, question, &found, err) < 0)
		return -1;
	return accept ? pending_accept(host, found.items, err)
		      : pending_reject(host, found.items, err);
}
