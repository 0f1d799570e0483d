#include "packages/plan.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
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

static int plan_packages(struct plan *plan, const struct settings *settings, struct error *err)
{
	auto_free char *layer = NULL;

	if (packages_find_layer(plan->host, &layer, err) < 0)
		return -1;
	if (layer) {
		lay_over(plan, layer, "/usr");
		lay_over(plan, layer, "/etc");
		lay_over(plan, layer, "/opt");
	}
	return 0;
}

const struct feature packages_feature = { .plan_late = plan_packages };
