/* dev-sandbox sessions [--json] */
#include <stdio.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/path.h"
#include "cli/invocation.h"
#include "web/conversations.h"

static void print_as_json(const struct host *host, const conversation_list *conversations)
{
	json_t *all = must(json_array());

	list_each (conversation, conversations) {
		auto_free char *resume = conversation_resume_command(host, conversation);

		json_array_append_new(
			all,
			must(json_pack("{ss ss so so so so so so sb}", "agent", conversation->agent,
				       "id", conversation->id, "project",
				       json_text(conversation->directory), "title",
				       json_text(conversation->title), "updated",
				       json_time(conversation->updated), "file",
				       json_text(conversation->file), "resume", json_text(resume),
				       "copy", json_text(conversation->copy), "copy_gone",
				       conversation->copy_gone)));
	}
	json_print(all);
}

static void print_table(const conversation_list *conversations)
{
	list_each (conversation, conversations) {
		const char *directory = conversation->directory;
		bool first = conversation == conversations->items;
		auto_free char *updated = clock_local("%F %R", conversation->updated);

		if (first || !text_equal(directory, conversation[-1].directory)) {
			fputs(first ? "" : "\n", stdout);
			print_line("%s", directory ? directory : "(directory unknown)");
		}
		print_line("  %s  %-6s  %s  %s", updated, conversation->agent, conversation->id,
			   conversation->title ? conversation->title : "(no title)");
		if (conversation->copy)
			print_line("%18sin the copy %s%s", "", conversation->copy,
				   conversation->copy_gone ? ", which is gone" : "");
	}
}

int sessions_command(struct invocation *invocation, struct error *err)
{
	int json = invocation_flags(invocation, "--json", err);
	conversation_list shown = { 0 };

	if (json < 0 || (settings_last(&invocation->options, KEY_PROJECT) &&
			 invocation_project(invocation, err) < 0))
		return -1;
	if (invocation->request.arguments.count)
		return invocation_misuse(invocation, err);

	conversation_list all = conversations_find(&invocation->host);
	const char *project = invocation->host.project;

	list_each (conversation, &all)
		if (!project ||
		    (conversation->directory && path_below(conversation->directory, project)))
			list_add(&shown, *conversation);
	if (json)
		print_as_json(&invocation->host, &shown);
	else if (shown.count)
		print_table(&shown);
	else
		say("there is no conversation with Claude or Codex%s%s", project ? " in " : "",
		    project ? project : "");
	return 0;
}
