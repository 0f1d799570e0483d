#include "packages/plan.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "plan/feature.h"
#include "store/store.h"

int packages_find_layer(const struct host *host, char **layer, struct error *err)
{
	auto_free char *directory = store_path(host, PACKAGES_DIR);
	auto_free char *current = path_join(directory, PACKAGES_CURRENT);
	auto_free char *name = file_read_link(AT_FDCWD, current);

	*layer = NULL;
	if (name && (!text_after(name, PACKAGES_LAYER_START) || strchr(name, '/')))
		return error_set(err, "%s is from a newer dev-sandbox; upgrade, or remove it",
				 directory);
	if (name)
		*layer = path_join(directory, name);
	return 0;
}

/* Where a profile has put something else in the directory's place, that stands. */
static void lay_over(struct plan *plan, const char *layer, const char *target)
{
	auto_free char *files = path_join(layer, target + 1);
	struct mount *last = NULL;

	list_each (mount, &plan->mounts)
		if (strcmp(mount->target, target) == 0)
			last = mount;
	if (last && text_equal(last->source, target) && !mount_is_writable(last) &&
	    access(files, F_OK) == 0) {
		last->kind = MOUNT_EXTENDED;
		last->layer = take_text(&files);
	}
}

/* Those that the settings list, and that the layer was not asked to have. */
static void find_lacking(struct plan *plan, const struct settings *settings, const char *layer)
{
	auto_free char *path = layer && settings_last(settings, KEY_PACKAGES)
				       ? path_join(layer, PACKAGES_WANTED)
				       : NULL;
	auto_free char *text =
		path ? file_read_text(AT_FDCWD, path, PACKAGES_WANTED_SIZE_MAX) : NULL;
	strings wanted = text_split(text ? text : "", "\n");

	settings_each (setting, settings, KEY_PACKAGES) {
		list_each (word, &setting->words) {
			if (strings_have(&wanted, *word))
				continue;
			list_add(&plan->packages->lacking, *word);
			plan->packages->origin = setting->origin;
			plan_skip(plan, *word, "not installed yet; the next launch does that",
				  setting->origin);
		}
	}
}

static int plan_packages(struct plan *plan, const struct settings *settings, struct error *err)
{
	auto_free char *layer = NULL;

	if (packages_find_layer(plan->host, &layer, err) < 0)
		return -1;
	find_lacking(plan, settings, layer);
	if (layer) {
		lay_over(plan, layer, "/usr");
		lay_over(plan, layer, "/etc");
		lay_over(plan, layer, "/opt");
	}
	return 0;
}

/* A team may have members without apt, who get the same tools in another way. */
static int install_lacking(const struct plan *plan, struct settings *options, struct error *err)
{
	const struct packages_plan *packages = plan->packages;
	const struct host *host = plan->host;
	struct buffer names = { 0 };
	strings argv = { 0 };

	if (!packages->lacking.count)
		return 0;
	list_each (word, &packages->lacking) {
		if (**word == '-')
			return error_set(err, "%s: '%s' is not a package's name", packages->origin,
					 *word);
		buffer_format(&names, " %s", *word);
	}
	if (!host_find_program(host, "apt-get") || getenv("DEV_SANDBOX")) {
		say("%s: apt cannot be used here, so these are not installed:%s", packages->origin,
		    names.data);
		return 0;
	}
	say("%s: installing for this project:%s", packages->origin, names.data);
	strings_add(&argv, host->executable, "--project", host->project, "install");
	list_append(&argv, &packages->lacking);

	int status =
		process_run(&(struct program){ argv.items, .directory = host->project,
					       .fds = (int[]){ -1, STDERR_FILENO, STDERR_FILENO },
					       .fd_count = 3 },
			    err);

	if (status > 0)
		return error_set(
			err, "%s: the packages could not be installed; correct or remove this line",
			packages->origin);
	return status < 0 ? -1 : 1;
}

const struct feature packages_feature = {
	.plan_size = sizeof(struct packages_plan),
	.plan_late = plan_packages,
	.amend = install_lacking,
};
