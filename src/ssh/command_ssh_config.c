/* dev-sandbox ssh-config, and with --connect the ProxyCommand that it prints. */
#include <stdio.h>

#include "base/process.h"
#include "cli/choose.h"
#include "copy/copies.h"
#include "run/join.h"
#include "ssh/ssh.h"
#include "web/plan.h"

static int start_sandbox(const struct host *host, const char *profile, struct error *err)
{
	struct program program = { (const char *[]){ host->executable, "--project", host->project,
						     "--profile", profile, "up", NULL },
				   .fds = (int[]){ -1, -1, STDERR_FILENO }, .fd_count = 3 };
	int status = process_run(&program, err);

	return status > 0 ? error_set(err, "the sandbox of %s did not start", host->project)
			  : status;
}

/* An editor must not be led into an agent's copy unawares, so only `--copy up` counts. */
static int find_candidates(struct invocation *invocation, running_list *found, struct error *err)
{
	running_list all;

	if (choose_running(invocation, false, &all, err) < 0)
		return -1;
	*found = (running_list){ 0 };
	list_each (running, &all)
		if (text_equal(running->kind, RUNNING_UP) || !copies_in_sandbox(running->dir_fd))
			list_add(found, *running);
	return 0;
}

/* The one that `exec` would join. Failing that, the shell's, which is started if need be. */
static const struct running *find_sandbox(struct invocation *invocation, struct error *err)
{
	struct setting profile = { KEY_PROFILE, .value = settings_text(&invocation->options,
								       KEY_PROFILE, "shell") };
	running_list found;

	if (find_candidates(invocation, &found, err) < 0)
		return NULL;
	if (choose_one(&found, err))
		return choose_one(&found, err);
	settings_add(&invocation->options, &profile);
	if (find_candidates(invocation, &found, err) < 0 ||
	    (!found.count && start_sandbox(&invocation->host, profile.value, err) < 0) ||
	    find_candidates(invocation, &found, err) < 0)
		return NULL;
	return choose_one(&found, err);
}

static int connect_sandbox(struct invocation *invocation, struct error *err)
{
	/* An editor connects several times at once, and the lock lets only one start a sandbox. */
	auto_close int keys_fd = ssh_open_keys(&invocation->host, err);
	const struct running *running = keys_fd < 0 ? NULL : find_sandbox(invocation, err);
	struct command command;

	if (!running || ssh_server_command(&invocation->host, keys_fd, &command, err) < 0)
		return -1;
	close(take_fd(&keys_fd));
	return join_sandbox(&invocation->host, running, &command, err);
}

static int print_block(struct invocation *invocation, struct error *err)
{
	const char *profile = settings_text(&invocation->options, KEY_PROFILE, NULL);
	const struct host *host = &invocation->host;
	struct store store;
	struct plan plan;

	/* Faults in the settings show now, and with its state the project's name is settled. */
	if (invocation_plan(invocation, &plan, err) < 0 || store_open(host, &store, err) < 0)
		return -1;

	auto_close int keys_fd = ssh_open_keys(host, err);
	strings states = store_all(host);
	const char *alias = text_format("%s.sandbox", web_name(host, &states, host->project));

	if (profile) {
		alias = text_format("%s.%s", web_label(plan.profile), alias);
		if (!text_equal(profile, plan.profile))
			profile = host_typed_path(host, profile);
	}

	const char *block = keys_fd < 0 ? NULL : ssh_host_block(host, alias, profile, err);

	if (!block)
		return -1;
	fputs(block, stdout);
	if (isatty(STDOUT_FILENO))
		say("put this in ~/.ssh/config, above any 'Host *'; then 'ssh %s' works, and an editor opens %s there",
		    alias, host->project);
	return 0;
}

int ssh_config_command(struct invocation *invocation, struct error *err)
{
	int connecting = invocation_flags(invocation, "--connect", err);
	const setting_list *options = &invocation->options.all;

	if (connecting < 0 || invocation_project(invocation, err) < 0)
		return -1;
	if (invocation->request.arguments.count)
		return invocation_misuse(invocation, err);
	for (size_t i = invocation->standing_options; i < options->count; i++)
		if (options->items[i].key != KEY_PROFILE && options->items[i].key != KEY_PROJECT)
			return error_set(
				err,
				"the Host block cannot carry %s; put it in a profile, or give it to 'up' before you connect",
				options->items[i].origin);
	if (invocation->host.uid == 0)
		return error_set(
			err,
			"sshd started by root needs privileges that no sandbox has; use an ordinary user");
	return connecting ? connect_sandbox(invocation, err) : print_block(invocation, err);
}
