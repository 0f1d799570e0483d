#include "plan/command.h"

#include <string.h>

#include "base/path.h"
#include "plan/share.h"
#include "plan/system.h"

#define SHELL_DIR PLAN_OWN_DIR "/shell"

static void add_all(strings *argv, const strings *words)
{
	list_each (word, words)
		list_add(argv, *word);
}

strings plan_shell(const struct host *host)
{
	strings argv = { 0 };

	list_add(&argv, "/bin/sh");
	list_add(&argv, SHELL_DIR "/start");
	list_add(&argv, host->shell);
	return argv;
}

bool plan_is_shell(const char *program)
{
	static const char *const shells[] = { "sh", "bash", "dash", "zsh", "fish", "ksh" };

	for (size_t i = 0; i < COUNT(shells); i++)
		if (strcmp(path_name(program), shells[i]) == 0)
			return true;
	return false;
}

void plan_command(struct plan *plan, const struct settings *settings, const struct request *request)
{
	const struct setting *command = settings_last(settings, KEY_COMMAND);

	if (request->command.count) {
		add_all(&plan->argv, &request->command);
		plan->interactive =
			request->command.count == 1 && plan_is_shell(*request->command.items);
	} else if (request->script) {
		list_add(&plan->argv, plan->host->shell);
		list_add(&plan->argv, "-c");
		list_add(&plan->argv, request->script);
	} else if (command) {
		add_all(&plan->argv, &command->words);
		plan->runs_profile = true;
	} else if (request->arguments.count) {
		list_add(&plan->argv, plan->host->shell);
	} else {
		plan->argv = plan_shell(plan->host);
		plan->interactive = true;
	}
	add_all(&plan->argv, &request->arguments);
}

int plan_setup(struct plan *plan, const struct settings *settings, struct error *err)
{
	const char *shell = plan->host->shell;

	settings_each (setup, settings, KEY_SETUP) {
		struct step step = { .failure = text_format("%s: setup failed: %s", setup->origin,
							    setup->value) };

		list_add(&step.argv, "/bin/sh");
		list_add(&step.argv, "-c");
		list_add(&step.argv, setup->value);
		list_add(&plan->steps, step);
	}
	if (*shell != '/' || path_below(shell, plan->host->project))
		return 0;
	return plan_share(
		plan, (struct mount){ MOUNT_READ_ONLY, .source = shell, .origin = "your shell" },
		false, err);
}
