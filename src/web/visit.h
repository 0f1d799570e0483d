/* One request for the page, after it has been let in. */
#pragma once

#include "store/running.h"
#include "web/html.h"
#include "web/plan.h"

struct visit {
	const struct host *host;
	const struct web_server *server;
	/* The query, or a form's body. */
	const char *form;
	/*
	 * The projects that the user has run a sandbox in, from dev-sandbox's own state. The page
	 * starts programs for no other directory, whatever a request or a transcript says.
	 */
	strings projects;
	/* The host, with the one of those that the form names. */
	struct host chosen;

	const char *title;
	struct buffer content;
};

/* Each fills in the title and the content, or fails. */
typedef int visit_handler(struct visit *visit, struct error *err);

visit_handler view_overview, view_conversations, view_change, view_copy, view_last_run;
/* What the buttons do. */
visit_handler action_stop, action_allow, action_answer, action_start, action_apply, action_discard,
	action_undo;

/* Parts of the overview. */
void view_add_waiting(struct visit *visit, const running_list *sandboxes);
void view_add_copies(struct visit *visit, const char *project);
void view_add_conversations(struct visit *visit);

/* Finds the projects, and drops from the variables what points into them. */
void visit_begin(struct visit *visit);

/* Runs dev-sandbox for the chosen project. Returns its status; what it said is in `err`. */
int visit_run(const struct visit *visit, const char *const *arguments, struct buffer *output,
	      struct error *err);

/* The same for a button. It fails unless the command succeeds, with all that this printed. */
int visit_act(const struct visit *visit, const char *const *arguments, struct error *err);

/* A time as "5 min ago". Allocated. */
char *visit_age(time_t moment);

/* A heading with a directory's name and path. */
void visit_add_heading(struct visit *visit, const char *directory);
/* Opens a form that posts to `action` for `project`. */
void visit_add_form(struct visit *visit, const char *action, const char *project);
/* A button that copies `command`; nothing for NULL. */
void visit_add_copy(struct visit *visit, const char *label, const char *command);
