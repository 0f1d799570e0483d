/* The names of the variables that a development shell has set; see tools/dev_shell.c. */
#include <jansson.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "config/value.h"
#include "plan/resolve.h"
#include "tools/helper/credentials.h"
#include "tools/helper/jobs.h"

enum {
	DERIVATION_SIZE_MAX = 64 << 20
};

static const char *input(const struct derived *derived, const char *name)
{
	const char *value = derived_find(&derived->job.inputs, name);

	return value ? value : "";
}

/* Direnv packs JSON into its variables, and unpacks it on request. */
static json_t *unpack(struct derived *derived, const char *name)
{
	const char *argv[] = { "direnv", "show_dump", input(derived, name), NULL };
	struct error err;
	auto_free char *text = ask_program(&derived->host, argv, NULL, &err);

	if (!text) {
		derived_note(derived, "missed", "direnv could not be run to list them");
		derived->incomplete = true;
	}
	return text ? json_loads(text, 0, NULL) : NULL;
}

/* The user has hidden the .envrc, or a file that it reads, so what these set is secret. */
static bool reads_hidden_file(struct derived *derived)
{
	strings hidden = derived_find_all(&derived->job.inputs, "hidden");
	json_t *watches = hidden.count ? unpack(derived, "DIRENV_WATCHES") : NULL, *watch;
	size_t index;

	json_array_foreach (watches, index, watch) {
		json_t *path =
			json_object_get(watch, json_object_get(watch, "path") ? "path" : "Path");

		list_each (cover, &hidden)
			if (json_is_string(path) &&
			    path_below(resolve_path(json_string_value(path)).path,
				       resolve_path(*cover).path))
				return true;
	}
	return hidden.count && !watches;
}

static void note_direnv(struct derived *derived)
{
	const char *spelled = text_after(input(derived, "DIRENV_DIR"), "-"), *name;
	const char *directory = spelled ? resolve_path(spelled).path : NULL;
	const struct host *host = &derived->host;
	json_t *value;

	/* The .envrc of the home sets the host's environment, and another project's is not this
	 * one's. */
	if (!directory || path_below(host->home, directory) ||
	    !(path_below(directory, host->project) || path_below(host->project, directory)))
		return;
	if (reads_hidden_file(derived)) {
		derived_note(derived, "missed", "they come from a hidden file");
		return;
	}

	json_t *added = json_object_get(unpack(derived, "DIRENV_DIFF"), "n");

	json_object_foreach (added, name, value)
		derived_note(derived, "set", name);
}

/* nix develop and devenv keep the shell's environment in the store, as JSON. */
static void note_environment(struct derived *derived, const char *store, const char *link)
{
	derived_depend(derived, link);

	const char *real = resolve_path(link).path, *name;
	json_t *root = path_below(real, store) ? json_load_file(real, 0, NULL) : NULL, *variable;
	json_t *variables = json_object_get(root, "variables");

	json_object_foreach (variables, name, variable)
		if (text_equal(json_string_value(json_object_get(variable, "type")), "exported"))
			derived_note(derived, "public", name);
}

/* nix-shell leaves only the derivation, whose variables stand in it as ("NAME","VALUE"). */
static void note_derivation(struct derived *derived, const char *store)
{
	const char *suffix = text_format("-%s.drv", input(derived, "name"));
	const char *output = text_format("(\"out\",\"%s\")", input(derived, "out"));
	strings names = *input(derived, "out") ? file_names_trusted(store) : (strings){ 0 };

	list_each (name, &names) {
		auto_free char *text =
			text_ends_with(*name, suffix)
				? file_read_trusted(path_join(store, *name), DERIVATION_SIZE_MAX)
				: NULL;

		if (!text || !strstr(text, output))
			continue;
		for (const char *at = text; (at = strstr(at, "(\"")); at++) {
			size_t length = value_name_length(at + 2);

			if (length && text_after(at + 2 + length, "\",\""))
				derived_note(derived, "public", text_slice(at + 2, length));
		}
		return;
	}
}

/* The hook runs after the environment is recorded. */
static void note_exports(struct derived *derived, const char *hook)
{
	for (const char *at = hook; (at = strstr(at, "export ")); at++) {
		strings words =
			text_split(text_slice(at, strcspn(at, "\n;")) + strlen("export "), " \t");

		list_each (word, &words) {
			size_t length = value_name_length(*word);

			if (length &&
			    ((*word)[length] == '=' || (!(*word)[length] && word == words.items)))
				derived_note(derived, "set", text_slice(*word, length));
		}
	}
}

int find_dev_shell_variables(struct derived *derived, struct error *err)
{
	const char *spelled =
		*input(derived, "NIX_STORE") ? input(derived, "NIX_STORE") : "/nix/store";
	const char *store = resolve_path(spelled).path;
	const char *root = input(derived, "NIX_GCROOT"), *devenv = input(derived, "DEVENV_DOTFILE");

	note_direnv(derived);
	if (!*input(derived, "IN_NIX_SHELL"))
		return 0;
	note_exports(derived, input(derived, "shellHook"));
	if (*root)
		note_environment(derived, store, root);
	if (*devenv)
		note_environment(derived, store, path_join(devenv, "gc/shell"));
	if (path_below(input(derived, "out"), spelled))
		note_derivation(derived, store);
	return 0;
}
