/* Past conversations in one list, the latest first; and starting Claude. */
#include <string.h>

#include "base/file.h"
#include "web/held_in.h"
#include "web/visit.h"

enum {
	SHOWN_IN_OVERVIEW = 20,
	SHOWN_IN_SEARCH = 500,
	COMMAND_LINE_SIZE_MAX = 1 << 20,
};

static void add_conversation(struct visit *visit, const struct conversation *conversation)
{
	const char *directory = conversation->directory;
	struct buffer *out = &visit->content;

	html_add(out, "<li><div><p dir=auto>%s</p><p class=quiet>%s · %s · %s",
		 conversation->title ? conversation->title : "(no title)",
		 directory ? host_shorten_home(visit->host, directory) : "directory unknown",
		 conversation->agent, visit_age(conversation->updated));
	if (conversation->copy)
		html_add(out, " <span class=tag>in the copy %s%s</span>", conversation->copy,
			 conversation->copy_gone ? ", which is gone" : "");
	html_add(out, "</p></div>");
	visit_add_copy(visit, "Copy command",
		       conversation_resume_command(visit->host, conversation));
	if (directory && strings_have(&visit->projects, directory) && !conversation->copy_gone &&
	    text_equal(conversation->agent, "claude")) {
		visit_add_form(visit, "start", directory);
		html_add(out,
			 "<button name=id value='%s' title='Detached, with Remote Control'>"
			 "Resume</button></form>",
			 conversation->id);
	}
	html_add(out, "</li>\n");
}

static int compare_dates(const void *first, const void *second)
{
	const struct conversation *a = first, *b = second;

	return a->updated != b->updated ? (a->updated < b->updated ? 1 : -1) : strcmp(a->id, b->id);
}

static bool matches(const struct conversation *conversation, const strings *words)
{
	const char *texts[] = { conversation->title, conversation->directory, conversation->agent,
				conversation->id, conversation->copy };

	list_each (word, words) {
		bool found = false;

		for (size_t i = 0; i < COUNT(texts); i++)
			found = found || (texts[i] && strcasestr(texts[i], *word));
		if (!found)
			return false;
	}
	return true;
}

static void add_list(struct visit *visit, const char *query, int limit)
{
	conversation_list all = conversations_find(visit->host);
	strings words = text_split(query, " ");
	struct buffer *out = &visit->content;
	int count = 0;

	html_add(out,
		 "<div class=entry><form action=conversations><input type=search name=q value='%s' "
		 "placeholder='Title or directory' aria-label='Search the conversations'>"
		 "<button>Search</button></form></div><section id=conversations><ul>",
		 query);
	list_sort(&all, compare_dates);
	list_each (conversation, &all)
		if (matches(conversation, &words) && count++ < limit)
			add_conversation(visit, conversation);
	if (!count)
		html_add(out, "<li class=quiet>%s</li>",
			 all.count ? "None has those words."
				   : "There is none with Claude or Codex yet.");
	else if (count > limit && limit == SHOWN_IN_OVERVIEW)
		html_add(out, "<li><a href='conversations?q='>All %d conversations</a></li>",
			 count);
	else if (count > limit)
		html_add(out, "<li class=quiet>There are %d more; search to find them.</li>",
			 count - limit);
	html_add(out, "</ul></section>\n");
}

static void add_project_form(struct visit *visit)
{
	struct buffer *out = &visit->content;
	struct stat status;

	html_add(out, "<h2>Projects</h2><div class=entry><form method=post action=start>"
		      "<select name=project required aria-label=Project>"
		      "<option value=''>Choose a project</option>");
	list_each (project, &visit->projects)
		if (file_status(AT_FDCWD, *project, &status) == 0)
			html_add(out, "<option value='%s'>%s</option>", http_form_escape(*project),
				 host_shorten_home(visit->host, *project));
	html_add(
		out,
		"</select><button class=primary>Start Claude</button>"
		"<button formmethod=get formaction=last-run>Show the last run</button></form></div>"
		"<p class=quiet>Start and Resume run Claude in a detached sandbox with Remote "
		"Control, so that you can drive it from your phone.</p>\n");
}

void view_add_conversations(struct visit *visit)
{
	if (visit->projects.count)
		add_project_form(visit);
	html_add(&visit->content, "<h2>Conversations</h2>\n");
	add_list(visit, "", SHOWN_IN_OVERVIEW);
}

int view_conversations(struct visit *visit, struct error *err)
{
	const char *query = http_form_value(visit->form, "q");

	visit->title = "Conversations";
	html_add(&visit->content, "<h2>%s</h2>\n", visit->title);
	add_list(visit, query ? query : "", SHOWN_IN_SEARCH);
	return 0;
}

/* Whether some process was started to resume it, here or in a terminal. */
static bool is_being_resumed(const char *id)
{
	strings pids = file_names_trusted("/proc");

	list_each (pid, &pids) {
		auto_close int fd =
			open(text_format("/proc/%s/cmdline", *pid), O_RDONLY | O_CLOEXEC);
		struct buffer line = { 0 };

		file_read(fd, COMMAND_LINE_SIZE_MAX, &line);

		strings words = buffer_fields(&line);

		if (strings_have(&words, id) &&
		    (strings_have(&words, "--resume") || strings_have(&words, "-r")))
			return true;
	}
	return false;
}

/* Adds the options that lead into the copy that the conversation was held in, if any. */
static int prepare_resume(const struct visit *visit, const char *id, strings *arguments,
			  struct error *err)
{
	const char *project = visit->chosen.project;
	conversation_list one = { &(struct conversation){ .id = id, .directory = project }, 1 };

	if (!conversation_belongs_to(visit->host, id, project, &visit->projects))
		return error_set(err, "Claude keeps no such conversation for %s alone", project);
	if (is_being_resumed(id))
		return error_set(
			err, "that conversation is already open; attach to it, or stop it first");
	held_in_look_up(visit->host, &one);
	if (one.items->copy_gone ||
	    (one.items->copy && !text_equal(one.items->copy_project, project)))
		return error_set(err, "that conversation was held in the copy %s, which is gone",
				 one.items->copy);
	if (one.items->copy)
		strings_add(arguments, "--copy-name", one.items->copy);
	return 0;
}

int action_start(struct visit *visit, struct error *err)
{
	const char *id = http_form_value(visit->form, "id");
	/* Of two requests at once, the second sees what the first has started. */
	auto_close int turn_fd = file_lock_directory(AT_FDCWD, visit->host->state_dir);
	strings states = store_all(visit->host), arguments = { 0 };

	if (id && prepare_resume(visit, id, &arguments, err) < 0)
		return -1;
	/* Without the prefix, the app would call every project's session after the host name. */
	strings_add(&arguments, "--detach", "claude", "--remote-control",
		    "--remote-control-session-name-prefix",
		    web_name(visit->host, &states, visit->chosen.project), id ? "--resume" : NULL,
		    id);
	return visit_act(visit, arguments.items, err);
}
