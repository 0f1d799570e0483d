/* What waits for the user: the list of ask/question.h and the copies, a card for each project. */
#include "ask/question.h"
#include "web/visit.h"

enum {
	/* Of each kind, for each project. */
	SHOWN_MAX = 20
};

static void add_answer(struct buffer *out, const char *verdict, const char *label)
{
	if (label)
		html_add(out, "<button name=verdict value=%s>%s</button>", verdict, label);
}

static void add_answers(struct visit *visit, const struct question *question)
{
	const struct question_kind *kind = &question_kinds[question->kind];
	struct buffer *out = &visit->content;

	visit_add_form(visit, "answer", question->project);
	html_add(out, "<input type=hidden name=id value='%s'>", question->id);
	add_answer(out, "once", kind->once);
	add_answer(out, "always", kind->always);
	add_answer(out, "deny", kind->deny);
	html_add(out, "</form>");
}

static void add_question(struct visit *visit, const struct question *question)
{
	struct buffer *out = &visit->content;

	html_add(out, "<li><div><p><span class='tag %s'>%s</span> <code>%s</code></p>",
		 question_kinds[question->kind].word, question_kinds[question->kind].verb,
		 question->shown);
	if (question->warning)
		html_add(out, "<p class=warning>%s</p>", question->warning);
	if (*question->why)
		html_add(out, "<p class=quiet>The sandbox says: <q dir=auto>%s</q></p>",
			 question->why);
	html_add(out, "</div>");
	if (question->kind == ASK_CHANGE)
		html_add(out, "<a class=button href='change?project=%s&amp;id=%s'>Show diff</a>",
			 http_form_escape(question->project), question->id);
	add_answers(visit, question);
	html_add(out, "</li>\n");
}

static void add_questions(struct visit *visit, const question_list *all, const char *project)
{
	int counts[ASK_CHANGE + 1] = { 0 }, left_out = 0;

	list_each (question, all) {
		if (!text_equal(question->project, project))
			continue;
		if (counts[question->kind]++ < SHOWN_MAX)
			add_question(visit, question);
		else
			left_out++;
	}
	if (left_out)
		html_add(
			&visit->content,
			"<li class=quiet><p><code>dev-sandbox requests</code> has %d more.</p></li>",
			left_out);
}

void view_add_waiting(struct visit *visit, const running_list *sandboxes)
{
	question_list all = questions_find(visit->host, sandboxes, &visit->projects);
	struct buffer *out = &visit->content;
	int shown = 0;

	list_each (project, &visit->projects) {
		size_t before = out->length;

		html_add(out, shown ? "<section>" : "<h2>Waiting for you</h2>\n<section>");
		visit_add_heading(visit, *project);
		html_add(out, "<ul>");

		size_t empty = out->length;

		add_questions(visit, &all, *project);
		view_add_copies(visit, *project);
		if (out->length == empty) {
			out->data[out->length = before] = '\0';
			continue;
		}
		html_add(out, "</ul></section>\n");
		shown++;
	}
}

static const struct question *find_question(const struct visit *visit, struct error *err)
{
	const char *id = http_form_value(visit->form, "id"), *project = visit->chosen.project;
	static running_list sandboxes;

	sandboxes = running_find(&visit->chosen, false);

	question_list all = questions_find(visit->host, &sandboxes, &(strings){ &project, 1 });

	list_each (question, &all)
		if (text_equal(question->id, id))
			return question;
	error_set(err, "that has been answered, or has changed since the page showed it");
	return NULL;
}

int view_change(struct visit *visit, struct error *err)
{
	const struct question *question = find_question(visit, err);
	struct buffer *out = &visit->content;

	if (!question || question->kind != ASK_CHANGE)
		return error_set(err, "that change has been decided, or has changed again");
	visit->title = "Pending change";
	html_add(out, "<h2>%s</h2>", visit->title);
	visit_add_heading(visit, question->project);
	html_add(out, "<p class=warning>%s</p><div class=command>", question->warning);
	add_answers(visit, question);
	html_add(out, "</div><section><h3>%s</h3>", question->shown);
	html_add_patch(out, question_diff(visit->host, question));
	html_add(out, "</section>\n");
	return 0;
}

int action_answer(struct visit *visit, struct error *err)
{
	const struct question *question = find_question(visit, err);
	const char *word = http_form_value(visit->form, "verdict");

	if (!question)
		return -1;
	return question_answer(visit->host, question,
			       text_equal(word, "once")	    ? ASK_ONCE
			       : text_equal(word, "always") ? ASK_ALWAYS
							    : ASK_DENY,
			       err);
}
