#include "web/held_in.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "cli/invocation.h"
#include "copy/copies.h"

#define VERSION_LINE "dev-sandbox conversation 1\n"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

enum {
	RECORD_SIZE_MAX = 4096
};

static char *marks_of(const char *copy)
{
	return text_format(COPIES "/%s/" HELD_IN_DIR, copy);
}

void held_in_record(const struct host *host, const char *id, const char *copy)
{
	auto_close int state_fd = store_look(host, "");
	auto_free char *record = text_format(VERSION_LINE "%s", copy ? copy : "");
	struct stat status;

	/* A project that has never had a copy needs no records. */
	if (!conversation_is_id(id) || file_status(state_fd, COPIES, &status) < 0)
		return;

	auto_close int dir_fd = file_make_directory(state_fd, HELD_IN_DIR, 0700);

	file_replace(dir_fd, id, record, strlen(record) + 1, 0600);
	/* A copy in which nothing changed has gone by the end of its run, and must stay so. */
	if (copy && file_status(state_fd, path_parent(marks_of(copy)), &status) == 0) {
		auto_close int marks_fd = file_make_directory(state_fd, marks_of(copy), 0700);

		mknodat(marks_fd, id, S_IFREG | 0600, 0);
	}
}

static void look_up(int state_fd, const char *project, struct conversation *conversation)
{
	auto_free char *name = path_join(HELD_IN_DIR, conversation->id);
	const char *record = file_read_text(state_fd, name, RECORD_SIZE_MAX);
	const char *copy = record ? text_after(record, VERSION_LINE) : NULL;
	struct stat status;

	/* The name goes into commands, and the record may have come from a backup. */
	if (!copy || !*copy || *copy == '-' || copy[strspn(copy, NAME_CHARACTERS)])
		return;
	conversation->copy = copy;
	conversation->copy_project = project;
	conversation->copy_gone =
		file_status(state_fd, path_join(marks_of(copy), conversation->id), &status) < 0;
}

void held_in_look_up(const struct host *host, conversation_list *conversations)
{
	strings projects = store_projects(host);

	list_each (project, &projects) {
		struct host there = host_in(host, *project);
		auto_close int state_fd = store_look(&there, "");
		struct stat status;

		if (file_status(state_fd, HELD_IN_DIR, &status) < 0)
			continue;
		list_each (conversation, conversations)
			if (conversation->directory &&
			    path_below(conversation->directory, *project))
				look_up(state_fd, *project, conversation);
	}
}

static bool is_recorded_since(int state_fd, const char *id, time_t since)
{
	struct stat status;

	return file_status(state_fd, path_join(HELD_IN_DIR, id), &status) == 0 &&
	       status.st_mtime >= since;
}

/*
 * dev-sandbox held-in PROJECT COPY SINCE, after an agent's run in a copy. Normally the agent's hook
 * has named its conversation. If it has not, each one that changed meanwhile and that no other
 * sandbox has named is taken for the copy's, since the opposite mistake is the one that does harm.
 */
int held_in_command(struct invocation *invocation, struct error *err)
{
	const strings *words = &invocation->request.arguments;

	if (words->count != 3)
		return error_set(err, "this command is started by dev-sandbox");

	struct host host = host_in(&invocation->host, words->items[0]);
	const char *copy = words->items[1];
	time_t since = strtoll(words->items[2], NULL, 10);
	auto_close int state_fd = store_look(&host, "");
	conversation_list all = conversations_find(&host);
	strings unnamed = { 0 };

	list_each (conversation, &all) {
		if (conversation->updated < since || !conversation->directory ||
		    !path_below(conversation->directory, host.project))
			continue;
		if (!is_recorded_since(state_fd, conversation->id, since))
			list_add(&unnamed, conversation->id);
		else if (text_equal(conversation->copy, copy))
			return 0;
	}
	list_each (id, &unnamed)
		held_in_record(&host, *id, copy);
	return 0;
}
