#include "cli/invocation.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include "base/path.h"
#include "config/layers.h"
#include "config/options.h"
#include "config/quote.h"

#define ARGS_VARIABLE "DEV_SANDBOX_ARGS"

static struct value_place place_of(const struct invocation *invocation, bool expand)
{
	const struct host *host = &invocation->host;

	return (struct value_place){ host, host->cwd ? host->cwd : "/", expand };
}

static void add_options(struct invocation *invocation, const setting_list *list)
{
	list_each (setting, list)
		settings_add(&invocation->options, setting);
	free(list->items);
}

static int read_variable(struct invocation *invocation, struct error *err)
{
	struct value_place place = place_of(invocation, true);
	const char *text = getenv(ARGS_VARIABLE);
	setting_list list = { 0 };
	strings words = { 0 };

	if (text &&
	    (quote_split(text, &words, err) < 0 || options_read(&words, &place, &list, err) < 0))
		return error_context(err, ARGS_VARIABLE);
	add_options(invocation, &list);
	invocation->standing_options = invocation->options.all.count;
	return 0;
}

/* Returns how many words after the option's own it took. */
static int read_option(struct invocation *invocation, const char *name, const char *const *rest,
		       struct error *err)
{
	struct value_place place = place_of(invocation, false);
	setting_list list = { 0 };

	if (strcmp(name, "help") == 0 || strcmp(name, "version") == 0) {
		invocation->about = name;
		return 0;
	}

	int taken = option_read(name, rest, &place, &list, err);

	add_options(invocation, &list);
	return taken;
}

/* Reads the leading options that start with `dashes`. Returns the first other word. */
static const char *const *read_options(struct invocation *invocation, const char *const *word,
				       const char *dashes, struct error *err)
{
	for (const char *name; *word && (name = text_after(*word, dashes)) && *name; word++) {
		int taken = read_option(invocation, name, word + 1, err);

		if (taken < 0)
			return NULL;
		word += taken;
	}
	return word;
}

static int refuse_word(const char *word, strings *profiles, struct error *err)
{
	verbs_each (verb)
		list_add(profiles, verb->name);

	const char *nearest = strings_nearest(profiles, word);
	auto_free char *guess =
		nearest ? text_format("did you mean '%s'? ", nearest) : text_copy("");

	if (*word == '-')
		return error_set(err, "unknown option %s; see dev-sandbox --help", word);
	return error_set(
		err,
		"'%s' is neither a command nor a profile; %s%co run that program, use 'dev-sandbox -- %s'",
		word, guess, nearest ? 'T' : 't', word);
}

/* What follows the options: -c, --, a command or a profile. */
static int read_form(struct invocation *invocation, const char *const *word, struct error *err)
{
	struct request *request = &invocation->request;

	if (!*word || invocation->about)
		return 0;
	if (strcmp(*word, "--") == 0) {
		strings_add_argv(&request->command, word + 1);
		return request->command.count ? 0 : error_set(err, "-- needs a command after it");
	}
	if (strcmp(*word, "-h") == 0 || strcmp(*word, "help") == 0) {
		invocation->about = "help";
	} else if (strcmp(*word, "-c") == 0) {
		request->script = *++word;
		if (!request->script)
			return error_set(err, "-c needs a script");
	} else if (!(invocation->verb = verb_find(*word))) {
		strings profiles = layers_list(&invocation->host, "profiles");

		if (profiles.count && !strings_have(&profiles, *word))
			return refuse_word(*word, &profiles, err);
		invocation->profile = *word;
	}
	strings_add_argv(&request->arguments, word + 1);
	return 0;
}

int invocation_read(char **argv, struct invocation *invocation, struct error *err)
{
	const char *const *word = (const char *const *)argv + (*argv != NULL);
	const char *profile = *argv ? text_after(path_name(*argv), "dev-sandbox-") : NULL;

	/* Nothing that we open may be taken for a standard stream. */
	for (int fd = 0; fd < 3; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
	signal(SIGCHLD, SIG_DFL);
	*invocation = (struct invocation){ .profile = profile };
	if (host_probe(&invocation->host, err) < 0 || read_variable(invocation, err) < 0)
		return -1;
	word = read_options(invocation, word, profile ? "--sandbox-" : "--", err);
	if (!word)
		return -1;
	if (profile)
		strings_add_argv(&invocation->request.arguments, word);
	return profile ? 0 : read_form(invocation, word, err);
}

int invocation_flags(struct invocation *invocation, const char *flags, struct error *err)
{
	strings known = text_split(flags, " "), words = invocation->request.arguments;
	int given = 0;

	invocation->request.arguments = (strings){ 0 };
	for (const char *const *word = words.items; word && *word; word++) {
		size_t index = 0;
		int taken = 0;

		while (index < known.count && strcmp(known.items[index], *word) != 0)
			index++;
		if (strcmp(*word, "--") == 0) {
			strings_add_argv(&invocation->request.command, word + 1);
			break;
		}
		if (index < known.count)
			given |= 1 << index;
		else if (text_after(*word, "--"))
			taken = read_option(invocation, *word + 2, word + 1, err);
		else
			list_add(&invocation->request.arguments, *word);
		if (taken < 0)
			return -1;
		word += taken;
	}
	return given;
}

int invocation_misuse(const struct invocation *invocation, struct error *err)
{
	return error_set(err, "usage: dev-sandbox %s %s", invocation->verb->name,
			 invocation->verb->arguments);
}

int invocation_project(struct invocation *invocation, struct error *err)
{
	if (invocation->host.project)
		return 0;
	return host_find_project(&invocation->host,
				 settings_text(&invocation->options, KEY_PROJECT, NULL), err);
}

int invocation_plan(struct invocation *invocation, struct plan *plan, struct error *err)
{
	const char *profile = settings_text(&invocation->options, KEY_PROFILE,
					    invocation->profile ? invocation->profile : "shell");

	if (invocation_project(invocation, err) < 0 ||
	    layers_load(&invocation->host, profile, &invocation->options, &invocation->settings,
			err) < 0)
		return -1;
	return plan_make(&invocation->host, &invocation->settings, &invocation->request, plan, err);
}
