#include "plan/command.h"

#include <string.h>

#include "base/path.h"
#include "plan/share.h"
#include "plan/system.h"

static bool is_shell(const char *program)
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
		list_append(&plan->argv, &request->command);
		plan->interactive =
			request->command.count == 1 && is_shell(*request->command.items);
	} else if (request->script) {
		strings_add(&plan->argv, plan->host->shell, "-c", request->script);
	} else if (command) {
		list_append(&plan->argv, &command->words);
		plan->runs_profile = true;
	} else if (request->arguments.count) {
		list_add(&plan->argv, plan->host->shell);
	} else {
		/* The script makes the shell show the sandbox's prompt. */
		strings_add(&plan->argv, "/bin/sh", PLAN_OWN_DIR "/shell/start", plan->host->shell);
		plan->interactive = true;
	}
	list_append(&plan->argv, &request->arguments);
}

int plan_setup(struct plan *plan, const struct settings *settings, struct error *err)
{
	const char *shell = plan->host->shell;

	settings_each (setup, settings, KEY_SETUP) {
		struct step step = { .failure = text_format("%s: setup failed: %s", setup->origin,
							    setup->value) };

		strings_add(&step.argv, "/bin/sh", "-c", setup->value);
		list_add(&plan->steps, step);
	}
	if (*shell != '/' || path_below(shell, plan->host->project))
		return 0;
	return plan_share_read_only(plan, shell, "your shell", err);
}
