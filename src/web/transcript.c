/*
 * Lines run to megabytes and there are thousands of files, so keys are searched for and only their
 * strings are parsed. That is sound because a quote inside a JSON string is always escaped.
 */
#include "web/transcript.h"

#include <jansson.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

enum {
	FIRST_READ_SIZE = 8 << 10,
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

struct findings {
	struct transcript transcript;
	char *titles[COUNT(title_keys)];
	char *prompt;
};

/* Where the value of `key`, which is given with its quotes, starts. */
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

static void note_directory(struct transcript *transcript, const char *line)
{
	const char *value = transcript->directory ? NULL : find_value(line, "\"cwd\"");

	if (!value || *value != '"')
		return;
	transcript->directory = parse_string(value, strnlen(value, PATH_MAX));
	transcript->delegated = has_value(line, "\"source\"", "{\"subagent\"");
}

/* A title has a short line to itself, and a later one replaces an earlier one. */
static void note_title(struct findings *findings, const char *line, size_t length)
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

/* Reads no further than the first prompt. */
static void read_start(int fd, struct findings *findings)
{
	auto_free char *bytes = must(malloc(START_SIZE_MAX + 1));
	size_t filled = 0, done = 0;

	for (bool more = true; more;) {
		size_t wanted = MIN(MAX(filled, FIRST_READ_SIZE), START_SIZE_MAX - filled);
		ssize_t length = pread(fd, bytes + filled, wanted, (off_t)filled);

		filled += (size_t)MAX(length, 0);
		more = length == (ssize_t)wanted && filled < START_SIZE_MAX;
		bytes[filled] = '\n';
		while (done < filled) {
			char *line = bytes + done, *end = rawmemchr(line, '\n');

			if (more && end == bytes + filled)
				break;
			*end = '\0';
			done = (size_t)(end + 1 - bytes);
			note_directory(&findings->transcript, line);
			note_title(findings, line, (size_t)(end - line));
			if ((findings->prompt = find_prompt(line)))
				return;
		}
	}
}

static void read_end(int fd, off_t size, struct findings *findings)
{
	char bytes[END_SIZE + 1];
	ssize_t length = pread(fd, bytes, END_SIZE, MAX(size - END_SIZE, 0));

	bytes[MAX(length, 0)] = '\n';
	for (char *line = bytes, *end; line < bytes + length; line = end + 1) {
		*(end = rawmemchr(line, '\n')) = '\0';
		note_directory(&findings->transcript, line);
		note_title(findings, line, (size_t)(end - line));
	}
}

struct transcript transcript_read(int fd, off_t size, enum transcript_ends ends)
{
	struct findings findings = { 0 };
	char **title = &findings.transcript.title;

	read_start(fd, &findings);
	if (ends == TRANSCRIPT_BOTH_ENDS)
		read_end(fd, size, &findings);
	*title = findings.prompt;
	for (size_t i = COUNT(title_keys); i--;) {
		if (findings.titles[i]) {
			free(*title);
			*title = findings.titles[i];
		}
	}
	return findings.transcript;
}
