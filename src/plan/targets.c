#include "plan/targets.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"

enum {
	/* The kernel's limit for "#!". */
	FIRST_LINE_MAX = 256
};

/* After one of these words comes another program. */
static bool runs_next_word(const char *word)
{
	auto_free char *key = text_format(" %s ", path_name(word));

	return strstr(" ! { command do elif else env exec if nice nohup then time ", key);
}

/* Reads one word into `word`, and returns what follows it. */
static const char *read_word(const struct host *host, const char *text, struct buffer *word)
{
	char quote = 0;

	while (*text && (quote || !strchr(" \t\n;&|()`<>", *text))) {
		const char *after_home = text_after(text, "$HOME");

		if (!after_home)
			after_home = text_after(text, "${HOME}");
		if (after_home) {
			buffer_add_text(word, host->home);
			text = after_home;
		} else if (quote ? *text == quote : *text == '"' || *text == '\'') {
			quote = (char)(quote ? 0 : *text);
			text++;
		} else {
			text += *text == '\\' && text[1] &&
				(!quote || (quote == '"' && text[1] == '"'));
			buffer_add(word, text++, 1);
		}
	}
	return text;
}

command_words targets_split(const struct host *host, const char *line)
{
	command_words words = { 0 };
	bool first = true, output = false;

	while (*line) {
		struct buffer buffer = { 0 };
		const char *end = read_word(host, line, &buffer);
		auto_free char *word = buffer_take(&buffer);
		const char *equals = word + strcspn(word, "=/ ");

		if (end == line) {
			first |= !output && strchr("\n;&|(`", *line);
			output |= *line++ == '>';
			continue;
		}
		if (!output) {
			const char *text =
				host_expand_home(host, *equals == '=' ? equals + 1 : word);

			list_add(&words, (struct command_word){ text, first && *equals != '=' });
			first &= *equals == '=' || *word == '-' || runs_next_word(word);
		}
		output = false;
		line = end;
	}
	return words;
}

const char *targets_interpreter(const char *real)
{
	auto_close int fd = file_open(AT_FDCWD, real, O_RDONLY);
	char line[FIRST_LINE_MAX + 1] = "";

	if (fd < 0 || read(fd, line, FIRST_LINE_MAX) < 2 || !text_after(line, "#!"))
		return NULL;
	line[strcspn(line, "\n")] = '\0';

	strings words = text_split(line + 2, " \t\r");

	list_each (word, &words)
		if (strcmp(path_name(*word), "env") != 0 && **word != '-' && !strchr(*word, '='))
			return **word != '/' || access(*word, X_OK) == 0 ? *word : NULL;
	return NULL;
}

static bool has(const char *directory, const char *name)
{
	auto_free char *path = path_join(directory, name);

	return access(path, F_OK) == 0;
}

struct installation targets_installation(const char *path)
{
	static const char *const libraries[] = { "lib", "lib64", "libexec", "share" };
	const char *packages = strstr(path, "/node_modules/");
	auto_free char *directory = path_parent(path);
	struct installation found = { path_parent(directory) };

	if (packages) {
		found.root = text_slice(path, (size_t)(packages - path) + strlen("/node_modules"));
		list_add(&found.parts, found.root);
	} else if (!text_equal(path_name(directory), "bin") || has(found.root, ".git")) {
		/* Beside a script in a repository lies another project's source. */
		found.root = NULL;
	} else if (has(found.root, "pyvenv.cfg")) {
		list_add(&found.parts, found.root);
	} else {
		for (size_t i = 0; i < COUNT(libraries); i++)
			list_add(&found.parts, path_join(found.root, libraries[i]));
	}
	return found;
}
