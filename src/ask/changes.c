/* The guard's pending changes, as questions. */
#include "ask/question.h"
#include "base/path.h"
#include "guard/decide.h"

static int find(const struct host *host, const struct question *question, held_list *found,
		struct error *err)
{
	held_list all = { 0 };

	if (held_find(host, HELD, &all, err) < 0)
		return -1;
	list_each (held, &all)
		if (text_equal(held->directory, question->version))
			list_add(found, *held);
	return found->count
		       ? 0
		       : error_set(err, "%s has changed again; look at it anew", question->shown);
}

question_list questions_of_changes(const struct host *host)
{
	question_list found = { 0 };
	held_list all = { 0 };

	held_find(host, HELD, &all, UNREPORTED);
	list_each (held, &all)
		list_add(&found,
			 (struct question){ question_id(held->directory), ASK_CHANGE, host->project,
					    .subject = held->path, .shown = held->path, .why = "",
					    .warning = "The host would run what this file says.",
					    .version = held->directory });
	return found;
}

char *question_diff(const struct host *host, const struct question *question)
{
	struct host there = host_in(host, question->project);
	held_list found = { 0 };
	struct error err;

	return find(&there, question, &found, &err) < 0 ? text_copy(err.text)
							: held_diff(&there, found.items);
}

int question_decide_change(const struct host *host, const struct question *question, bool accept,
			   struct error *err)
{
	held_list found = { 0 };

	if (find(host, question, &found, err) < 0)
		return -1;
	return accept ? decide_accept(host, &found, err) : decide_reject(host, &found, err);
}
