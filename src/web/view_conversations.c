/* Past conversations, a card for each directory. */
#include "base/file.h"
#include "web/conversations.h"
#include "web/visit.h"

enum {
	SHOWN_IN_OVERVIEW = 4
};

static void add_conversation(struct visit *visit, const struct conversation *conversation,
			     bool resumable)
{
	struct buffer *out = &visit->content;

	html_add(out, "<li><div><p dir=auto>%s</p><p class=quiet>%s · %s</p></div>",
		 conversation->title ? conversation->title : "(no title)", conversation->agent,
		 visit_age(conversation->updated));
	visit_add_copy(visit, "Copy command", conversation_resume_command(conversation));
	if (resumable && text_equal(conversation->agent, "claude")) {
		visit_add_form(visit, "start", conversation->directory);
		html_add(out,
			 "<button name=id value='%s' title='Detached, with Remote Control'>"
			 "Resume</button></form>",
			 conversation->id);
	}
	html_add(out, "</li>\n");
}

/* Adds at most `limit` of the directory that `first` starts. Returns how many that has. */
static size_t add_directory(struct visit *visit, const conversation_list *all,
			    const struct conversation *first, size_t limit)
{
	const char *directory = first->directory;
	bool resumable = directory && strings_have(&visit->projects, directory);
	size_t count = 0;

	html_add(&visit->content, "<section>");
	visit_add_heading(visit, directory);
	html_add(&visit->content, "<ul>");
	for (; first + count < all->items + all->count &&
	       text_equal(first[count].directory, directory);
	     count++)
		if (count < limit)
			add_conversation(visit, &first[count], resumable);
	if (count > limit)
		html_add(&visit->content,
			 "<li><a href='conversations?in=%s'>All %d conversations</a></li>",
			 http_form_escape(directory ? directory : ""), (int)count);
	html_add(&visit->content, "</ul></section>\n");
	return count;
}

static void add_start_form(struct visit *visit)
{
	struct buffer *out = &visit->content;
	struct stat status;

	html_add(out, "<div class=entry><form method=post action=start>"
		      "<select name=project required aria-label=Project>"
		      "<option value=''>Choose a project</option>");
	list_each (project, &visit->projects)
		if (file_status(AT_FDCWD, *project, &status) == 0)
			html_add(out, "<option value='%s'>%s</option>", http_form_escape(*project),
				 host_shorten_home(visit->host, *project));
	html_add(out,
		 "</select><button class=primary>Start Claude</button></form></div>"
		 "<p class=quiet>Start and Resume run Claude in a detached sandbox with Remote "
		 "Control, so that you can drive it from your phone.</p>\n");
}

void view_add_conversations(struct visit *visit)
{
	conversation_list all = conversations_find(visit->host);

	html_add(&visit->content, "<h2>Conversations</h2>\n");
	if (visit->projects.count)
		add_start_form(visit);
	if (!all.count)
		html_add(&visit->content,
			 "<p class=quiet>There is none with Claude or Codex yet.</p>\n");
	for (size_t i = 0; i < all.count;)
		i += add_directory(visit, &all, &all.items[i], SHOWN_IN_OVERVIEW);
}

int view_conversations(struct visit *visit, struct error *err)
{
	const char *directory = http_form_value(visit->form, "in");
	conversation_list all = conversations_find(visit->host);

	visit->title = "Conversations";
	list_each (conversation, &all) {
		if (text_equal(conversation->directory ? conversation->directory : "", directory)) {
			html_add(&visit->content, "<h2>%s</h2>\n", visit->title);
			add_directory(visit, &all, conversation, SIZE_MAX);
			return 0;
		}
	}
	return error_set(err, "there is no conversation in that directory");
}
