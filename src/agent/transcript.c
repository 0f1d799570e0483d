/*
 * Lines run to megabytes and there are thousands of files, so keys are searched for and only their
 * strings are parsed. That is sound because a quote inside a JSON string is always escaped.
 */
#include "agent/transcript.h"

#include <jansson.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "base/path.h"

enum {
	FIRST_READ_SIZE = 8 << 10,
	READ_SIZE_MAX = 1 << 20,
	START_SIZE_MAX = 1 << 20,
	END_SIZE = 32 << 10,
	TITLE_LINE_MAX = 2048,
	TITLE_SIZE_MAX = 200,
	/* The longest spelling of one character: a pair of \uXXXX. */
	ESCAPE_SIZE_MAX = 12,
};

/* What the agents send in the user's name. */
static const char *const not_prompts[] = {
	"<command-",	 "<local-command",	 "<system-reminder",   "<ide_",		 "<bash-",
	"<turn_aborted", "<environment_context", "<user_instructions", "# AGENTS.md in", "<image",
	"</image",	 "[Request interrupted",
};

/* The best first. */
static const char *const title_keys[] = { "\"customTitle\"", "\"aiTitle\"", "\"summary\"" };

struct transcript_findings {
	struct transcript transcript;
	char *titles[COUNT(title_keys)];
	char *prompt;
};

char *transcript_next_line(struct transcript_lines *lines)
{
	struct buffer *held = &lines->held;
	size_t searched = 0;
	char *end;

	for (lines->taken += lines->length + lines->complete;;) {
		size_t have = held->length - lines->taken;

		end = have > searched
			      ? memchr(held->data + lines->taken + searched, '\n', have - searched)
			      : NULL;
		searched = have;
		if (end || have >= TRANSCRIPT_LINE_MAX || lines->offset >= lines->end)
			break;

		/* Most callers want only the first lines, so reads start small. */
		size_t wanted = MIN(MIN(MAX(held->capacity, FIRST_READ_SIZE), READ_SIZE_MAX),
				    (size_t)(lines->end - lines->offset));

		if (have)
			memmove(held->data, held->data + lines->taken, have);
		lines->taken = 0;
		if (have + wanted >= held->capacity)
			held->data = must(realloc(
				held->data, held->capacity = MAX(2 * have, have + wanted) + 1));

		ssize_t length = pread(lines->fd, held->data + have, wanted, lines->offset);

		held->length = have + (size_t)MAX(length, 0);
		lines->offset += MAX(length, 0);
		if (length <= 0)
			lines->end = lines->offset;
	}
	lines->complete = end != NULL;
	lines->length = end ? (size_t)(end - held->data) - lines->taken : searched;
	if (!end && !searched)
		return NULL;
	held->data[lines->taken + lines->length] = '\0';
	return held->data + lines->taken;
}

static const char *skip_string(const char *at)
{
	for (at++; *(at += strcspn(at, "\"\\")) == '\\' && at[1];)
		at += 2;
	return *at ? at + 1 : at;
}

/* Where the value of `key`, with its quotes, starts in this very object and not one within it. */
static const char *find_member(const char *object, const char *key)
{
	int depth = 0;

	for (const char *at = object; *(at += strcspn(at, "\"{}"));) {
		const char *rest = depth == 1 ? text_after(at, key) : NULL;

		if (rest && *(rest += strspn(rest, " ")) == ':')
			return rest + 1 + strspn(rest + 1, " ");
		if (*at == '"')
			at = skip_string(at);
		else if ((depth += *at++ == '{' ? 1 : -1) < 1)
			break;
	}
	return NULL;
}

/* Where the value of `key`, which is given with its quotes, starts at any depth. */
static const char *find_value(const char *text, const char *key)
{
	while ((text = strstr(text, key))) {
		text += strlen(key);
		if (*text == ':')
			return text + 1 + strspn(text + 1, " ");
	}
	return NULL;
}

static bool has_value(const char *line, const char *key, const char *start)
{
	const char *value = find_value(line, key);

	return value && text_after(value, start);
}

static char *parse_string(const char *value, size_t length)
{
	json_t *string = json_loadb(value, length, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
	char *text = json_is_string(string) ? text_copy(json_string_value(string)) : NULL;

	json_decref(string);
	return text;
}

/* The string at `value` as one line; the start of it and an ellipsis, if it is long. */
static char *parse_title(const char *value)
{
	char copy[TITLE_SIZE_MAX + sizeof "…\""];
	size_t length = 1;
	char *text = NULL;

	if (!value || *value != '"')
		return NULL;
	while (length < TITLE_SIZE_MAX - 1 && value[length] && value[length] != '"')
		length += value[length] == '\\' && value[length + 1] ? 2 : 1;
	if (value[length] == '"')
		text = parse_string(value, length + 1);
	/* The cut may fall inside a character. */
	for (size_t back = 0; !text && back < MIN(length, ESCAPE_SIZE_MAX); back++) {
		memcpy(mempcpy(copy, value, length - back), "…\"", sizeof "…\"");
		text = parse_string(copy, strlen(copy));
	}
	if (!text)
		return NULL;

	char *to = text;

	for (const char *from = text; *from; from++)
		if (!strchr(" \t\r\n", *from))
			*to++ = *from;
		else if (to > text && to[-1] != ' ')
			*to++ = ' ';
	*to = '\0';
	if (!*text_trim(text))
		free(take_text(&text));
	return text;
}

char *transcript_title(const char *line, const char *key)
{
	return parse_title(find_value(line, key));
}

static char *parse_prompt(const char *value)
{
	auto_free char *text = parse_title(value);

	for (size_t i = 0; text && i < COUNT(not_prompts); i++)
		if (text_after(text, not_prompts[i]))
			return NULL;
	return take_text(&text);
}

/* A message's content is a string, or a list of parts. */
static char *find_prompt(const char *line)
{
	if (has_value(line, "\"type\"", "\"session_meta\""))
		return NULL;
	if (!has_value(line, "\"role\"", "\"user\""))
		return strstr(line, "\"user_message\"")
			       ? parse_prompt(find_value(line, "\"message\""))
			       : NULL;
	if (has_value(line, "\"isMeta\"", "true") || strstr(line, "\"tool_result\""))
		return NULL;

	char *prompt = parse_prompt(find_value(line, "\"content\""));

	while (!prompt && (line = find_value(line, "\"text\"")))
		prompt = parse_prompt(line);
	return prompt;
}

/* Allocated, or NULL. An event's directory is that of one command, and does not count. */
static char *directory_in(const char *line)
{
	const char *payload = strstr(line, "\"cwd\"") ? find_member(line, "\"payload\"") : line;
	const char *value =
		payload == line ? NULL : find_member(payload ? payload : line, "\"cwd\"");
	const char *type = value && payload ? find_member(line, "\"type\"") : NULL;

	if (!value || (type && text_after(type, "\"event_msg\"")))
		return NULL;
	return parse_string(value, strnlen(value, PATH_MAX));
}

char *transcript_directory(int fd, off_t size, const char *project)
{
	struct transcript_lines lines = { fd, 0, size };
	char *found = NULL;

	for (const char *line; (line = transcript_next_line(&lines));) {
		auto_free char *cwd = directory_in(line);

		if (cwd) {
			free(found);
			found = path_absolute("/", cwd);
		}
		/* A first prompt may hold images. */
		if (found ? !project || !path_below(found, project)
			  : lines.offset > TRANSCRIPT_LINE_MAX)
			break;
	}
	free(lines.held.data);
	return found;
}

static void note_directory(struct transcript *transcript, const char *line)
{
	if (!transcript->directory && (transcript->directory = directory_in(line)))
		transcript->delegated = has_value(line, "\"source\"", "{\"subagent\"");
}

/* A title has a short line to itself, and a later one replaces an earlier one. */
static void note_title(struct transcript_findings *findings, const char *line, size_t length)
{
	const char *type = length < TITLE_LINE_MAX ? text_after(line, "{\"type\":") : NULL;

	if (!type || !(strstr(type, "-title\"") || has_value(line, "\"type\"", "\"summary\"")))
		return;
	for (size_t i = 0; i < COUNT(title_keys); i++) {
		char *title = transcript_title(line, title_keys[i]);

		if (title) {
			free(findings->titles[i]);
			findings->titles[i] = title;
		}
	}
}

/* With `to_prompt`, reads no further than the first prompt. */
static void read_part(struct transcript_lines lines, bool to_prompt,
		      struct transcript_findings *findings)
{
	for (const char *line; (line = transcript_next_line(&lines));) {
		note_directory(&findings->transcript, line);
		note_title(findings, line, lines.length);
		if (to_prompt && (findings->prompt = find_prompt(line)))
			break;
	}
	free(lines.held.data);
}

struct transcript transcript_read(int fd, off_t size, enum transcript_ends ends)
{
	struct transcript_findings findings = { 0 };
	char **title = &findings.transcript.title;

	read_part((struct transcript_lines){ fd, 0, MIN(size, START_SIZE_MAX) }, true, &findings);
	if (ends == TRANSCRIPT_BOTH_ENDS)
		read_part((struct transcript_lines){ fd, MAX(size - END_SIZE, 0), size }, false,
			  &findings);
	*title = findings.prompt;
	for (size_t i = COUNT(title_keys); i--;) {
		if (findings.titles[i]) {
			free(*title);
			*title = findings.titles[i];
		}
	}
	return findings.transcript;
}
