/* Held changes and copies: what waits for the user's decision, which is made in a terminal. */
#include "config/quote.h"
#include "copy/copies.h"
#include "guard/held.h"
#include "web/visit.h"

enum {
	HELD_NAMED = 3,
	/* Each diff takes a program's run. */
	HELD_SHOWN = 100,
};

static copy_list find_copies(const struct host *host)
{
	auto_close int state_fd = store_look(host, "");

	return copies_list(state_fd);
}

static void add_held(struct buffer *out, const char *project, const held_list *held)
{
	html_add(out, "<li><div><p><b>%d held change%s</b></p><p class=quiet>", (int)held->count,
		 held->count == 1 ? "" : "s");
	for (size_t i = 0; i < held->count && i < HELD_NAMED; i++)
		html_add(out, "%s%s", i ? ", " : "", held->items[i].path);
	html_add(out, "%s</p></div><a class=button href='held?project=%s'>Show diff</a></li>\n",
		 held->count > HELD_NAMED ? ", …" : "", http_form_escape(project));
}

static void add_copy(struct buffer *out, const char *project, const struct listed_copy *copy)
{
	html_add(
		out,
		"<li><div><p><b>%s</b> <span class=tag>%s</span></p><p class=quiet>%s · %s</p></div>"
		"<a class=button href='copy?project=%s&amp;name=%s'>Show diff</a></li>\n",
		copy->name, copy->in_use ? "copy in use" : "copy", copy->summary,
		visit_age(copy->changed), http_form_escape(project), http_form_escape(copy->name));
}

void view_add_changes(struct visit *visit)
{
	struct buffer *out = &visit->content;
	int shown = 0;

	list_each (project, &visit->projects) {
		struct host host = host_in(visit->host, *project);
		copy_list copies = find_copies(&host);
		held_list held = { 0 };
		struct error err;
		bool failed = held_find(&host, HELD, &held, &err) < 0;

		if (!failed && !held.count && !copies.count)
			continue;
		if (!shown++)
			html_add(out, "<h2>Waiting for you</h2>\n");
		html_add(out, "<section>");
		visit_add_heading(visit, *project);
		html_add(out, "<ul>");
		if (failed)
			html_add(out, "<li class=quiet>%s</li>", err.text);
		else if (held.count)
			add_held(out, *project, &held);
		list_each (copy, &copies)
			add_copy(out, *project, copy);
		html_add(out, "</ul></section>\n");
	}
}

int view_held(struct visit *visit, struct error *err)
{
	struct buffer *out = &visit->content;
	held_list held = { 0 };

	if (held_find(&visit->chosen, HELD, &held, err) < 0)
		return -1;
	visit->title = "Held changes";
	html_add(out, "<h2>%s</h2>", visit->title);
	visit_add_heading(visit, visit->chosen.project);
	html_add(out, "<p class=quiet>%s</p>",
		 held.count ? "The host would run these files, so their changes were set aside."
			    : "Nothing is held.");
	visit_add_command(visit, "review");
	for (size_t i = 0; i < held.count && i < HELD_SHOWN; i++) {
		html_add(out, "<section><h3>%s</h3>", held.items[i].path);
		html_add_patch(out, held_diff(&visit->chosen, &held.items[i]));
		html_add(out, "</section>\n");
	}
	if (held.count > HELD_SHOWN)
		html_add(out, "<p>The command above shows %d more.</p>",
			 (int)held.count - HELD_SHOWN);
	return 0;
}

static int add_copy_diff(struct visit *visit, const char *name, struct error *err)
{
	struct buffer *out = &visit->content, patch = { 0 };
	int status = visit_run(visit, (const char *[]){ "diff", name, NULL }, &patch, err);

	/* With status 1 a part was left out, and it has said which. */
	if (status < 0 || status > 1)
		return error_context(err, "cannot show the copy here; try 'dev-sandbox diff %s'",
				     name);
	visit->title = text_format("Changes in the copy %s", name);
	html_add(out, "<h2>%s</h2>", visit->title);
	visit_add_heading(visit, visit->chosen.project);
	visit_add_command(visit, text_format("apply %s", quote_for_shell(name)));
	if (*err->text)
		html_add_output(out, err->text);
	if (!patch.length) {
		html_add(out, "<p class=quiet>No file has changed.</p>");
		return 0;
	}
	/* Git takes a file for text if it starts as text. Nothing after a NUL may go unseen. */
	for (size_t i = 0; i < patch.length; i++)
		if (!patch.data[i])
			patch.data[i] = '?';
	html_add(out, "<section>");
	html_add_patch(out, patch.data);
	html_add(out, "</section>");
	return 0;
}

int view_copy(struct visit *visit, struct error *err)
{
	const char *name = http_form_value(visit->form, "name");
	copy_list copies = find_copies(&visit->chosen);

	list_each (copy, &copies)
		if (text_equal(copy->name, name))
			return add_copy_diff(visit, name, err);
	return error_set(err, "there is no such copy; it may have been applied or discarded");
}
