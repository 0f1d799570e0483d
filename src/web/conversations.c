#include "web/conversations.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

#include "agent/slug.h"
#include "base/file.h"
#include "base/path.h"
#include "web/paste.h"
#include "web/transcript.h"

#define SUFFIX ".jsonl"
#define UUID "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"

enum {
	NAMES_SIZE_MAX = 64 << 20
};

struct agent {
	const char *name;
	/* The variable that moves its directory, and where that is otherwise. */
	const char *variable, *usual;
	const char *transcripts;
	/* How many directories lie between there and a transcript. */
	int depth;
	/* What a transcript's name starts with. It ends with the id and SUFFIX. */
	const char *prefix;
	enum transcript_ends ends;
};

static const struct agent claude = { "claude", "CLAUDE_CONFIG_DIR", ".claude", "projects", 1,
				     "",       TRANSCRIPT_BOTH_ENDS };
static const struct agent codex = { "codex", "CODEX_HOME", ".codex",	    "sessions",
				    3,	     "rollout-",   TRANSCRIPT_START };

static char *agent_path(const struct host *host, const struct agent *agent, const char *name)
{
	const char *chosen = getenv(agent->variable);
	auto_free char *base =
		path_absolute(host->home, chosen && *chosen == '/' ? chosen : agent->usual);

	return path_join(base, name);
}

/* The user may have moved it with a link. Below it, no link is followed. */
static int open_transcripts(const char *path)
{
	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static bool is_uuid(const char *text, size_t length)
{
	for (size_t i = 0; i < length && i < strlen(UUID); i++)
		if (UUID[i] == '-' ? text[i] != '-' : !isxdigit((unsigned char)text[i]))
			return false;
	return length == strlen(UUID);
}

static const char *find_id(const struct agent *agent, const char *name)
{
	size_t length = strlen(name), tail = strlen(UUID SUFFIX);

	if (length < tail || (length > tail && !*agent->prefix) ||
	    !text_after(name, agent->prefix) || !text_ends_with(name, SUFFIX))
		return NULL;
	return is_uuid(name + length - tail, strlen(UUID)) ? name + length - tail : NULL;
}

/* Claude files a transcript under its directory, which checks what the transcript claims. */
static bool is_credible(const struct agent *agent, const char *directory, const char *folder)
{
	if (!directory || *directory != '/')
		return false;

	auto_free char *slug = agent == &claude ? slug_of(directory) : NULL;

	return !slug || strcmp(slug, path_name(folder)) == 0;
}

static void add(const struct agent *agent, int dir_fd, const char *folder, const char *name,
		conversation_list *found)
{
	const char *id = find_id(agent, name);
	auto_close int fd = id ? file_open(dir_fd, name, O_RDONLY) : -1;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
		return;

	struct transcript transcript = transcript_read(fd, status.st_size, agent->ends);

	if (transcript.delegated || (!transcript.directory && !transcript.title))
		return;
	list_add(found, (struct conversation){
				.agent = agent->name,
				.id = text_slice(id, strlen(UUID)),
				.directory = is_credible(agent, transcript.directory, folder)
						     ? transcript.directory
						     : NULL,
				.title = transcript.title,
				.file = path_join(folder, name),
				.updated = status.st_mtime,
			});
}

static void walk(const struct agent *agent, int opened_fd, const char *path, int depth,
		 conversation_list *found)
{
	auto_close int fd = opened_fd;
	strings names = { 0 };

	if (fd >= 0)
		file_list(fd, &names);
	list_each (name, &names) {
		auto_free char *below = depth ? path_join(path, *name) : NULL;

		if (below)
			walk(agent, file_open(fd, *name, O_PATH | O_DIRECTORY), below, depth - 1,
			     found);
		else
			add(agent, fd, path, *name, found);
	}
}

static void find(const struct host *host, const struct agent *agent, conversation_list *found)
{
	auto_free char *path = agent_path(host, agent, agent->transcripts);

	walk(agent, open_transcripts(path), path, agent->depth, found);
}

/* Codex keeps the names of conversations in one file, where the last line for an id counts. */
static void name_codex_conversations(const struct host *host, conversation_list *found)
{
	auto_free char *path = agent_path(host, &codex, "session_index.jsonl");
	auto_free char *lines = file_read_trusted(path, NAMES_SIZE_MAX);
	json_t *names = must(json_object());

	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
		auto_free char *id = transcript_title(line, "\"id\"");
		auto_free char *name = transcript_title(line, "\"thread_name\"");

		if (id && name)
			json_object_set_new(names, id, json_string(name));
	}
	list_each (conversation, found) {
		const char *name = json_string_value(json_object_get(names, conversation->id));

		if (name)
			conversation->title = text_copy(name);
	}
	json_decref(names);
}

struct ranked {
	/* When anything last happened in its directory. */
	time_t latest;
	struct conversation conversation;
};

static int compare(const void *first, const void *second)
{
	const struct ranked *a = first, *b = second;
	const struct conversation *x = &a->conversation, *y = &b->conversation;
	int order = (a->latest < b->latest) - (a->latest > b->latest);

	order = order ? order
		      : strcmp(x->directory ? x->directory : "", y->directory ? y->directory : "");
	order = order ? order : (x->updated < y->updated) - (x->updated > y->updated);
	return order ? order : strcmp(x->id, y->id);
}

static void sort(conversation_list *list)
{
	auto_free struct ranked *all = must(calloc(list->count + 1, sizeof *all));

	for (size_t i = 0; i < list->count; i++)
		all[i].conversation = list->items[i];
	qsort(all, list->count, sizeof *all, compare);
	for (size_t i = 0; i < list->count; i++)
		all[i].latest = i && text_equal(all[i].conversation.directory,
						all[i - 1].conversation.directory)
					? all[i - 1].latest
					: all[i].conversation.updated;
	qsort(all, list->count, sizeof *all, compare);
	for (size_t i = 0; i < list->count; i++)
		list->items[i] = all[i].conversation;
}

conversation_list conversations_find(const struct host *host)
{
	conversation_list found = { 0 };

	find(host, &codex, &found);
	name_codex_conversations(host, &found);
	find(host, &claude, &found);
	sort(&found);
	return found;
}

char *conversation_resume_command(const struct conversation *conversation)
{
	auto_free char *arguments = text_format(
		"%s %s %s", conversation->agent,
		conversation->agent == claude.name ? "--resume" : "resume", conversation->id);

	return conversation->directory ? paste_command(conversation->directory, arguments) : NULL;
}

bool conversation_belongs_to(const struct host *host, const char *id, const char *project,
			     const strings *projects)
{
	auto_free char *slug = slug_of(project);

	list_each (other, projects) {
		auto_free char *other_slug = slug_of(*other);

		if (strcmp(other_slug, slug) == 0 && strcmp(*other, project) != 0)
			return false;
	}

	auto_free char *transcripts = agent_path(host, &claude, claude.transcripts);
	auto_free char *name = text_format("%s/%s" SUFFIX, slug, id);
	auto_close int fd = open_transcripts(transcripts);
	struct stat status;

	return is_uuid(id, strlen(id)) && file_status(fd, name, &status) == 0 &&
	       S_ISREG(status.st_mode);
}
