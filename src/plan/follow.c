#include "plan/follow.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "config/quote.h"
#include "plan/following.h"

enum {
	LINKS_MAX = 40
};

void follow_add(struct plan *plan, struct follow follow)
{
	list_add(&plan->follows, follow);
}

void follow_skip(struct plan *plan, const char *path)
{
	list_add(&plan->provided, path);
}

void follow_miss(struct plan *plan, const char *what, const char *reason, const char *origin)
{
	list_add(&plan->unfollowed, (struct skip){ what, reason, origin });
}

bool follow_is_inside(const struct plan *plan, const char *path)
{
	const struct mount *row = mount_find(&plan->mounts, path);

	return row && (row->kind == MOUNT_LINK || text_equal(row->shows, row->target));
}

bool following_is_provided(const struct plan *plan, const char *path)
{
	list_each (pattern, &plan->provided)
		if (fnmatch(*pattern, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
			return true;
	return path_below(path, "/dev") || path_below(path, "/proc");
}

bool following_is_free(const struct plan *plan, const char *path)
{
	const struct mount *row = mount_find(&plan->mounts, path);

	return !row || text_equal(row->target, plan->host->home) ||
	       (row->kind == MOUNT_EMPTY && !row->kept);
}

void following_miss(struct following *following, const char *path, const char *reason)
{
	const struct follow *setting = &following->setting;
	const char *text =
		*path == '$' ? text_format("%s; write the path itself in the command", reason)
			     : text_format("%s; --ro %s shares it", reason, quote_for_shell(path));

	follow_miss(following->plan, path, text, setting->origin);
	if (setting->protects)
		list_add(&following->plan->notices,
			 text_format("%s will not work in the sandbox, which lacks %s: %s",
				     setting->origin, path, text));
}

/*
 * Follows the links that the sandbox has, starting at `path`. Returns the first place that it
 * lacks, or else the real path.
 */
static const char *first_gap(const struct plan *plan, const char *path, const char *real)
{
	for (int i = 0; i < LINKS_MAX && strcmp(path, real) != 0 && follow_is_inside(plan, path);
	     i++) {
		const char *directory = resolve_path(path_parent(path)).path;
		const char *direct = path_join(directory, path_name(path));
		const char *content =
			text_equal(direct, path) ? file_read_link(AT_FDCWD, path) : direct;

		path = content ? path_absolute(directory, content) : real;
	}
	return path;
}

/*
 * The host's links are replaced by a single one,
 * since a link such as ~/.config would take the sandbox's own directory away.
 */
bool following_share(struct following *following, const char *path, const struct resolved *target)
{
	struct plan *plan = following->plan;
	const char *gap = first_gap(plan, path, target->path), *origin = following->setting.origin;
	bool inside = follow_is_inside(plan, target->path);

	if (following_is_provided(plan, path) || (inside && text_equal(gap, target->path)))
		return true;

	const char *reason = following_refusal(following, target);

	if (!reason && !inside && !target->file &&
	    !following_blank_secrets(following, target->path))
		reason = "it has too many files to look through for keys";
	if (reason) {
		following_miss(following, path, reason);
		return false;
	}
	if (!text_equal(gap, target->path) && following_is_free(plan, gap))
		plan_add(plan, (struct mount){ MOUNT_LINK, gap, .content = target->path,
					       .origin = origin });
	if (!inside)
		plan_add(plan, (struct mount){ MOUNT_READ_ONLY, target->path, target->path,
					       .file = target->file, .origin = origin });
	return true;
}

void following_path(struct following *following, const char *path)
{
	struct resolved target = resolve_path(path);

	if (!target.failure)
		following_share(following, path, &target);
}

/* The project's .sandbox.env comes later, so it does not count. */
static void add_variables(struct plan *plan, const struct settings *settings)
{
	strings paths = settings_words(settings, KEY_FOLLOW_PATHS);
	strings commands = settings_words(settings, KEY_FOLLOW_COMMANDS);

	list_each (variable, &plan->variables) {
		if (!variable->value)
			continue;

		bool command = settings_match(&commands, variable->name);
		strings parts = command || settings_match(&paths, variable->name)
					? text_split(variable->value, command ? "" : ":")
					: (strings){ 0 };

		const char *file =
			parts.count && strings_have(&plan->project_variables, variable->name)
				? plan->host->project
				: NULL;

		list_each (part, &parts)
			follow_add(plan,
				   (struct follow){ command ? FOLLOW_COMMAND : FOLLOW_PATH, *part,
						    file, text_format("$%s", variable->name) });
	}
}

int follow_settle(struct plan *plan, const struct settings *settings, struct error *err)
{
	strings never = settings_words(settings, KEY_FOLLOW_NEVER);
	struct following following = { plan };

	list_each (word, &never) {
		strings *list =
			strchr(*word, '/') ? &following.secret_paths : &following.secret_names;

		list_add(list, host_expand_home(plan->host, *word));
	}
	add_variables(plan, settings);
	list_each (setting, &plan->follows) {
		const char *text = host_expand_home(plan->host, setting->text);

		following.setting = *setting;
		if (setting->kind == FOLLOW_COMMAND)
			following_command(&following, setting->text, 0);
		else if (setting->kind == FOLLOW_PROGRAM)
			following_program(&following, text, 0);
		else if (*text == '/')
			following_path(&following, path_absolute("/", text));
	}
	return 0;
}
