/*
 * Hiding a file that git tracks protects nothing, since it is in the history, and git inside would
 * take it for changed or deleted. So a pattern passes over such a file, and naming one is refused.
 */
#include "base/path.h"
#include "tools/plan.h"

static bool is_in_project(const struct plan *plan, const char *path)
{
	const char *rest = path_below(path, plan->host->project);

	return rest && *rest;
}

static int refuse(const char *origin, const char *path, const char *remedy, struct error *err)
{
	return error_set(
		err,
		"%s: git tracks %s, so it would stay readable in the history and be wrong in commits; "
		"%suntrack it with 'git rm -r --cached', or drop this setting",
		origin, path, remedy);
}

/* The helper notes the paths that are `tracked`, and those of them that are `public` too. */
static int pass_over(struct plan *plan, const strings *notes, struct error *err)
{
	strings tracked = derived_find_all(notes, "tracked"),
		public = derived_find_all(notes, "public");
	size_t kept = 0;

	list_each (cover, &plan->covers) {
		if (!is_users_cover(cover) || !strings_have(&tracked, cover->path)) {
			plan->covers.items[kept++] = *cover;
			continue;
		}
		if (!cover->matched || !strings_have(&public, cover->path))
			return refuse(
				cover->origin, cover->path,
				cover->matched
					? "stage its changes to have the pattern pass over it, "
					: "",
				err);
		plan_skip(plan, cover->path, "git tracks it", cover->origin);
		list_add(&plan->tools->said_once,
			 text_format("%s: %s is not hidden, since git tracks it", cover->origin,
				     cover->path));
	}
	plan->covers.count = kept;
	return 0;
}

int plan_tracked(struct plan *plan, const struct settings *settings, struct error *err)
{
	strings paths = { 0 }, notes;

	list_each (cover, &plan->covers)
		if (is_users_cover(cover) && is_in_project(plan, cover->path))
			list_add(&paths, cover->path);
	settings_each (private, settings, KEY_PRIVATE)
		if (is_in_project(plan, private->value) && access(private->value, F_OK) == 0)
			list_add(&paths, private->value);
	if (!paths.count)
		return 0;

	struct derived_job job = tools_job(plan->host, "tracked", "tracked");

	job.inputs = paths;
	if (derived_update(plan->host, &job, plan->use, &notes, err) < 0)
		return -1;

	strings tracked = derived_find_all(&notes, "tracked");

	settings_each (private, settings, KEY_PRIVATE)
		if (strings_have(&tracked, private->value))
			return refuse(private->origin, private->value, "", err);
	return pass_over(plan, &notes, err);
}
