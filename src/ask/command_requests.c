/* dev-sandbox requests [--json] [--grant ID [--save] | --deny ID] */
#include "ask/question.h"
#include "base/json.h"
#include "cli/choose.h"

enum {
	FLAG_JSON = 1,
	FLAG_GRANT = 2,
	FLAG_DENY = 4,
	FLAG_SAVE = 8
};

static void print_json(const question_list *questions)
{
	json_t *all = must(json_array());

	list_each (question, questions)
		json_array_append_new(
			all, must(json_pack("{ss ss so so so so so}", "id", question->id, "kind",
					    question_kinds[question->kind].word, "subject",
					    json_text(question->shown), "why",
					    json_text(*question->why ? question->why : NULL),
					    "warning", json_text(question->warning), "project",
					    json_text(question->project), "profile",
					    json_text(question->running ? question->running->profile
									: NULL))));
	json_print(all);
}

static void print_list(const struct host *host, const question_list *questions)
{
	list_each (question, questions) {
		print_line("%s  %s %s", question->id, question_kinds[question->kind].verb,
			   question->shown);
		print_line("          in %s", host_shorten_home(host, question->project));
		if (question->warning)
			print_line("          Warning: %s", question->warning);
		if (*question->why)
			print_line("          The sandbox says: \"%s\"", question->why);
	}
	say(questions->count ? "answer with 'dev-sandbox requests --grant ID' or '--deny ID'"
			     : "no request is waiting");
}

static int answer(const struct host *host, const question_list *questions, const char *id,
		  enum ask_verdict verdict, struct error *err)
{
	list_each (question, questions)
		if (text_equal(question->id, id))
			return question_answer(host, question, verdict, err);
	return error_set(err,
			 "there is no request %s; it may have been answered, or what it names has "
			 "changed. 'dev-sandbox requests' lists them",
			 id);
}

int requests_command(struct invocation *invocation, struct error *err)
{
	int flags = invocation_flags(invocation, "--json --grant --deny --save", err);
	bool everywhere = !settings_last(&invocation->options, KEY_PROJECT);
	const strings *ids = &invocation->request.arguments;
	const struct host *host = &invocation->host;
	bool answers = flags == FLAG_DENY || (flags & ~FLAG_SAVE) == FLAG_GRANT;
	strings projects = { 0 };
	running_list sandboxes;

	if (flags < 0 || choose_running(invocation, everywhere, &sandboxes, err) < 0)
		return -1;
	if (answers != (ids->count > 0) || (!answers && flags & ~FLAG_JSON))
		return invocation_misuse(invocation, err);
	if (everywhere)
		projects = store_projects(host);
	else
		list_add(&projects, host->project);

	question_list questions = questions_find(host, &sandboxes, &projects);
	enum ask_verdict verdict = flags & FLAG_DENY   ? ASK_DENY
				   : flags & FLAG_SAVE ? ASK_ALWAYS
						       : ASK_ONCE;

	list_each (id, ids)
		if (answer(host, &questions, *id, verdict, err) < 0)
			return -1;
	if (flags & FLAG_JSON)
		print_json(&questions);
	else if (!answers)
		print_list(host, &questions);
	return 0;
}
