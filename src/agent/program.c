#include "agent/program.h"

#include <fnmatch.h>
#include <string.h>

#include "agent/plan.h"
#include "base/file.h"
#include "base/path.h"
#include "plan/resolve.h"
#include "plan/share.h"

#define ORIGIN "the profile's command"

enum {
	/* The kernel's limits for "#!". */
	INTERPRETERS_MAX = 4,
	FIRST_LINE_MAX = 256
};

/* The sandbox may have installed the agent for itself, so only there is it known to be missing. */
static const char if_installed[] = "command -v \"$1\" >/dev/null && exec \"$@\"; "
				   "printf '%s\\n' \"$0\" >&2; exit 127";

/* The tree that a program needs: its npm packages, or its Python environment. NULL for none. */
static char *find_tree(const char *spelled, const char *real)
{
	const char *packages = strstr(real, "/node_modules/");
	char *environment = path_absolute(spelled, "../..");
	auto_free char *marker = path_join(environment, "pyvenv.cfg");

	if (packages)
		return text_slice(real, (size_t)(packages - real) + strlen("/node_modules"));
	return access(marker, F_OK) == 0 ? environment : NULL;
}

/* What "#!" names, looking past env and its options. NULL for a program that is no script. */
static const char *find_interpreter(const char *real)
{
	auto_close int fd = file_open(AT_FDCWD, real, O_RDONLY);
	char line[FIRST_LINE_MAX + 1] = "";

	if (fd < 0 || read(fd, line, FIRST_LINE_MAX) < 2 || !text_after(line, "#!"))
		return NULL;
	line[strcspn(line, "\n")] = '\0';

	strings words = text_split(line + 2, " \t\r");

	list_each (word, &words)
		if (strcmp(path_name(*word), "env") != 0 && **word != '-' && !strchr(*word, '='))
			return *word;
	return NULL;
}

/* The program's path if it is in the profile's own `path`, as Nix brings it; otherwise `name`. */
static const char *in_profile_path(const struct host *host, const struct settings *settings,
				   const char *name)
{
	const char *found = name;

	settings_each (directory, settings, KEY_PATH) {
		const char *path = path_join(directory->value, name);

		if (!strchr(name, '/') && access(path, X_OK) == 0 &&
		    !path_below(resolve_path(directory->value).path, host->project))
			found = path;
	}
	return found;
}

/* Sets `found` to where the host has the program, if it has, and shares it with what runs it. */
static int share_program(struct plan *plan, const struct settings *settings, const char *name,
			 int depth, const char **found, struct error *err)
{
	const struct host *host = plan->host;
	const char *path = in_profile_path(host, settings, name);

	path = strchr(path, '/') ? path : host_find_program(host, name);
	if (!path || *path != '/' || path_below(path, host->project) || depth > INTERPRETERS_MAX)
		return 0;

	struct resolved resolved = resolve_path(path);

	if (resolved.failure || !resolved.file)
		return 0;
	if (plan_share_read_only(plan, path, ORIGIN, err) < 0)
		return -1;
	/* The sandbox could have written that, and its first line. */
	if (path_below(resolved.path, host->project))
		return 0;
	*found = path;

	const char *tree = find_tree(path, resolved.path), *ignored;
	const char *interpreter = find_interpreter(resolved.path);

	if (tree && !path_below(host->home, tree) &&
	    plan_share_read_only(plan, tree, ORIGIN, err) < 0)
		return -1;
	return interpreter ? share_program(plan, settings, interpreter, depth + 1, &ignored, err)
			   : 0;
}

static bool was_given(const char *const *arguments, const char *pattern)
{
	auto_free char *with_value = text_format("%s=*", pattern);

	for (; *arguments && strcmp(*arguments, "--") != 0; arguments++)
		if (fnmatch(pattern, *arguments, 0) == 0 || fnmatch(with_value, *arguments, 0) == 0)
			return true;
	return false;
}

static void add_flags(strings *argv, const struct setting *flags, const char *const *arguments)
{
	bool patterns = false;

	list_each (word, &flags->words) {
		if ((patterns || **word == '-') && was_given(arguments, *word))
			return;
		patterns |= strcmp(*word, "unless") == 0;
	}
	for (const char *const *word = flags->words.items; *word && strcmp(*word, "unless") != 0;
	     word++)
		list_add(argv, *word);
}

/* The agent's own word in a command, which may start with a wrapper. */
static const char **find_agent(const struct settings *settings, const strings *words)
{
	const char *program = settings_text(settings, KEY_AGENT_PROGRAM, NULL);

	list_each (word, words)
		if (text_equal(path_name(*word), program) && !strchr(*word, '='))
			return word;
	return NULL;
}

strings program_words(const struct host *host, const struct settings *settings, enum key_id key)
{
	const struct setting *command = settings_last(settings, KEY_COMMAND);
	const struct setting *setting = settings_last(settings, key);
	const char **agent = command ? find_agent(settings, &command->words) : NULL;
	strings words = { 0 };

	if (setting)
		list_append(&words, &setting->words);

	const char **own = agent ? find_agent(settings, &words) : NULL;

	if (own && !strchr(*own, '/'))
		*own = in_profile_path(host, settings, *agent);
	return words;
}

static bool are_same(const char *const *a, const char *const *b)
{
	while (*a && text_equal(*a, *b))
		a++, b++;
	return !*a && !*b;
}

static int read_arguments(struct plan *plan, const struct settings *settings,
			  const char *const *arguments, struct error *err)
{
	const char **login = find_agent(settings, &plan->agent->login_command);

	if (login && *arguments && are_same(login + 1, arguments))
		return error_set(err,
				 "a login is never kept in a sandbox; run 'dev-sandbox login %s'",
				 plan->profile);
	plan->agent->needs_login = !was_given(arguments, "--help") && !was_given(arguments, "-h") &&
				   !was_given(arguments, "--version");
	return 0;
}

/* The flags that the profile adds, and then the user's arguments. */
static void add_arguments(strings *argv, const struct settings *settings,
			  const char *const *arguments)
{
	settings_each (flags, settings, KEY_AGENT_UNATTENDED)
		add_flags(argv, flags, arguments);
	strings_add_argv(argv, arguments);
}

bool program_nests(const struct plan *plan, const struct settings *settings)
{
	const struct setting *unless = settings_last(settings, KEY_AGENT_NESTS);
	const char **agent = plan->runs_profile ? find_agent(settings, &plan->argv) : NULL;
	strings argv = { 0 };

	if (!unless || !agent)
		return false;
	list_add(&argv, *agent);
	add_arguments(&argv, settings, agent + 1);
	list_each (pattern, &unless->words)
		if (was_given(argv.items + 1, *pattern))
			return false;
	return true;
}

static void add_missing_check(strings *argv, const struct settings *settings, const char *name)
{
	const char *install = settings_text(settings, KEY_AGENT_INSTALL, NULL);

	if (install)
		strings_add(argv, "/bin/sh", "-c", if_installed,
			    text_format("dev-sandbox: %s is not on PATH; install it with: %s", name,
					install));
}

int plan_program(struct plan *plan, const struct settings *settings, struct error *err)
{
	const struct setting *command = settings_last(settings, KEY_COMMAND);
	const char *first = NULL, *found = NULL;
	strings argv = { 0 };

	if (!command)
		return 0;

	const char **agent = find_agent(settings, &command->words);
	size_t place = agent ? (size_t)(agent - command->words.items) : 0;

	if (share_program(plan, settings, command->words.items[0], 0, &first, err) < 0 ||
	    (place && share_program(plan, settings, *agent, 0, &found, err) < 0))
		return -1;
	plan->agent->program = place ? found : first;
	if (!plan->runs_profile || !agent)
		return 0;

	const char *const *arguments = plan->argv.items + place + 1;

	/* By its path, so that nothing in the sandbox's home outlasts an update on the host. */
	if (first)
		plan->argv.items[0] = first;
	else if (!place)
		add_missing_check(&argv, settings, *agent);
	for (size_t i = 0; i <= place; i++)
		list_add(&argv, plan->argv.items[i]);
	add_arguments(&argv, settings, arguments);
	plan->argv = argv;
	return first ? read_arguments(plan, settings, arguments, err) : 0;
}
