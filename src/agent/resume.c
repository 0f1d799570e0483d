#include "agent/resume.h"

#include <string.h>

#include "agent/plan.h"
#include "base/file.h"
#include "base/path.h"
#include "config/quote.h"
#include "copy/plan.h"

#define ID_CHARACTERS "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-"

enum {
	ID_LENGTH_MIN = 30,
	ID_LENGTH_MAX = 64,
	COMMAND_LINE_MAX = 64 << 20
};

/*
 * The agent's own hint is the only thing that tells which conversation was this terminal's. It is
 * the sandbox's text, so only a plain word is taken from it. A hint that has a quoted title gives
 * "".
 */
static const char *find_id(const char *output, const char *word)
{
	auto_free char *before = text_format(" %s ", word);
	const char *id = NULL;

	while ((output = strstr(output, before))) {
		output += strlen(before);

		size_t length = strspn(output, ID_CHARACTERS);

		if (length >= ID_LENGTH_MIN && length <= ID_LENGTH_MAX && *output != '-')
			id = text_slice(output, length);
		else if (*output == '"')
			id = "";
	}
	return id;
}

/* This launch's command line, without the arguments for the agent. */
static strings own_words(const struct plan *plan)
{
	auto_close int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
	struct buffer line = { 0 };
	strings words =
		file_read(fd, COMMAND_LINE_MAX, &line) == 0 ? buffer_fields(&line) : (strings){ 0 };
	size_t arguments = plan->agent->arguments.count;

	words.count = words.count > arguments ? words.count - arguments : 0;
	return words;
}

/* After `dev-sandbox --profile claude`, arguments can follow only a profile's name. */
static bool lacks_profile_word(const struct plan *plan, const strings *words)
{
	const char *const *last = words->items + words->count - 1;
	bool has_option = false;

	list_each (word, words)
		has_option |= text_after(*word, "--profile") != NULL;
	return has_option && !plan->agent->arguments.count &&
	       (!text_equal(*last, plan->agent->running->name) || text_after(last[-1], "--"));
}

const char *resume_command(const struct plan *plan, const char *output)
{
	const struct agent *agent = plan->agent->running;
	const char *resume = agent ? settings_text(&agent->rules, KEY_AGENT_RESUME, NULL) : NULL;
	const char *id = resume ? find_id(output, resume) : NULL;
	strings words = id ? own_words(plan) : (strings){ 0 };
	struct buffer command = { 0 };

	if (!words.count)
		return NULL;

	const char *dashes =
		text_after(path_name(*words.items), "dev-sandbox-") ? "--sandbox-" : "--";
	auto_free char *naming = text_format("%scopy-name", dashes);

	/* A wrapper that has changed our name, as Nix makes one, gives its own. */
	if (getenv("DEV_SANDBOX_COMMAND"))
		*words.items = getenv("DEV_SANDBOX_COMMAND");
	list_each (word, &words) {
		buffer_format(&command, "%s ", quote_for_shell(*word));
		if (word == words.items && plan->copy->name && !strings_have(&words, naming))
			buffer_format(&command, "%s %s ", naming, plan->copy->name);
	}
	if (lacks_profile_word(plan, &words))
		buffer_format(&command, "%s ", agent->name);
	buffer_format(&command, "%s%s%s", resume, *id ? " " : "", id);
	list_each (word, &plan->agent->lasting)
		buffer_format(&command, " %s", quote_for_shell(*word));
	return command.data;
}
