/* dev-sandbox exec */
#include "cli/choose.h"
#include "config/options.h"
#include "plan/command.h"
#include "plan/env.h"
#include "run/join.h"

/* These describe the terminal, which need not be the one that the sandbox was started in. */
static const char *const terminal_variables[] = { "TERM", "COLORTERM", "TERM_PROGRAM" };

/* How many of `words` are options, with their values. */
static size_t count_options(const struct host *host, const strings *words)
{
	struct value_place place = { host, "/" };
	setting_list unused = { 0 };
	size_t count = 0;

	while (count < words->count && text_after(words->items[count], "--")) {
		const char *const *word = words->items + count;
		int taken = option_read(*word + 2, word + 1, &place, &unused, UNREPORTED);

		if (taken < 0)
			return words->count;
		count += 1 + (size_t)taken;
	}
	return count;
}

static int read_request(struct invocation *invocation, struct error *err)
{
	struct request *request = &invocation->request;
	strings *words = &request->arguments;
	size_t options = count_options(&invocation->host, words);

	/* A command needs no "--" before it, and then all that follows is its own. */
	if (options < words->count && *words->items[options] != '-') {
		strings separated = { 0 };

		for (size_t i = 0; i < words->count; i++) {
			if (i == options)
				list_add(&separated, "--");
			list_add(&separated, words->items[i]);
		}
		*words = separated;
	}
	if (invocation_flags(invocation, "", err) < 0)
		return -1;
	if (words->count == 2 && text_equal(words->items[0], "-c") && !request->command.count)
		*request = (struct request){ .script = words->items[1] };
	return words->count ? invocation_misuse(invocation, err) : 0;
}

static int add_options(const struct invocation *invocation, struct plan *plan, struct error *err)
{
	const setting_list *options = &invocation->options.all;

	for (size_t i = invocation->standing_options; i < options->count; i++) {
		const struct setting *option = &options->items[i];

		if (option->key == KEY_ENV)
			plan_setenv(plan, option->name, option->value, option->origin);
		else if (option->key == KEY_PASS_ENV)
			plan_pass_env(plan, option);
		else if (option->key == KEY_CHDIR)
			plan->directory = option->value;
		else if (option->key != KEY_PROFILE && option->key != KEY_PROJECT)
			return error_set(
				err, "%s cannot change a running sandbox; give it to 'up' instead",
				option->origin);
	}
	return 0;
}

int exec_command(struct invocation *invocation, struct error *err)
{
	const struct host *host = &invocation->host;
	const struct settings none = { 0 };
	running_list candidates;

	if (read_request(invocation, err) < 0 ||
	    choose_running(invocation, false, &candidates, err) < 0)
		return -1;

	const struct running *running = choose_one(&candidates, err);
	/* Only the command's part of a plan: the sandbox has the rest. */
	struct plan plan = { host, .directory = host_place_in_project(host) };

	for (size_t i = 0; i < COUNT(terminal_variables); i++)
		plan_setenv(&plan, terminal_variables[i], getenv(terminal_variables[i]), NULL);
	if (!running || add_options(invocation, &plan, err) < 0)
		return -1;
	if (candidates.count > 1 && isatty(STDERR_FILENO))
		say("several sandboxes run here; this is %s",
		    text_equal(running->kind, RUNNING_UP) ? "the one that is up" : "the newest");
	plan.profile = running->profile;
	plan_command(&plan, &none, &invocation->request);
	if (plan_env_settle(&plan, &none, err) < 0)
		return -1;

	struct command command = { plan.argv, plan_environment(&plan), plan.directory,
				   .streams.interactive = plan.interactive };

	return join_sandbox(host, running, &command, err);
}
