#include "plan/follow.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "config/quote.h"
#include "plan/plan.h"
#include "plan/resolve.h"
#include "plan/targets.h"
#include "store/store.h"

enum {
	/* Of interpreters that are scripts, and of command lines within command lines. */
	DEPTH_MAX = 4,
	LINKS_MAX = 40,
	KEY_FILE_SIZE_MAX = 64 << 10
};

struct following {
	struct plan *plan;
	/* [follow] never, as paths and as patterns for names. */
	strings secret_paths, secret_names;
	/* The real paths have been added to `secret_paths`. */
	bool resolved;
	/* The setting at hand. */
	const struct follow *setting;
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

static bool is_provided(const struct plan *plan, const char *path)
{
	list_each (pattern, &plan->provided)
		if (fnmatch(*pattern, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
			return true;
	return path_below(path, "/dev") || path_below(path, "/proc");
}

/* Whether a row at `path` would replace nothing that the plan has put there on purpose. */
static bool is_free(const struct plan *plan, const char *path)
{
	const struct mount *row = mount_find(&plan->mounts, path);

	return !row || text_equal(row->target, plan->host->home) ||
	       (row->kind == MOUNT_EMPTY && !row->kept);
}

static bool is_hidden(const struct plan *plan, const char *real)
{
	list_each (cover, &plan->covers)
		if (cover->kind == MOUNT_HIDDEN && path_below(real, resolve_path(cover->path).path))
			return true;
	return !is_free(plan, real);
}

static bool sandbox_writes(const struct plan *plan, const char *path)
{
	list_each (mount, &plan->mounts)
		if (mount->shows && mount_is_writable(mount) && path_below(path, mount->shows))
			return true;
	return path_below(path, plan->host->state_dir);
}

static bool sandbox_writes_link(const struct plan *plan, const struct resolved *resolved)
{
	list_each (link, &resolved->links)
		if (sandbox_writes(plan, link->target))
			return true;
	return false;
}

/* Another project's sandbox could have made such a link. */
static bool leaves_another_project(const struct plan *plan, const struct resolved *resolved)
{
	list_each (link, &resolved->links) {
		auto_free char *project = store_project_around(plan->host, link->target);

		if (project && !path_below(resolved->path, project))
			return true;
	}
	return false;
}

bool follow_is_writable(const struct plan *plan, const char *path)
{
	struct resolved resolved = resolve_path(path);

	return sandbox_writes(plan, resolved.path) || sandbox_writes_link(plan, &resolved);
}

/* Most launches follow nothing, and need not look where these lead. */
static const strings *secret_paths(struct following *following)
{
	strings *paths = &following->secret_paths;

	for (size_t i = following->resolved ? 0 : paths->count; i-- > 0;)
		list_add(paths, resolve_path(paths->items[i]).path);
	following->resolved = true;
	return paths;
}

static bool is_too_wide(struct following *following, const char *directory)
{
	const struct host *host = following->plan->host;

	list_each (secret, secret_paths(following))
		if (path_below(*secret, directory))
			return true;
	return path_below(host->home, directory) || path_below(host->project, directory) ||
	       path_below(host->config_dir, directory) || path_below(host->state_dir, directory);
}

/* A certificate may come before it in the same file. */
static bool holds_private_key(const char *real)
{
	auto_free char *text = file_read_text(AT_FDCWD, real, KEY_FILE_SIZE_MAX);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		if (text_after(line, "-----BEGIN ") && strstr(line, "PRIVATE KEY"))
			return true;
	return false;
}

static bool is_secret(struct following *following, const char *real, mode_t mode)
{
	list_each (secret, secret_paths(following))
		if (path_below(real, *secret))
			return true;
	if (S_ISREG(mode) && holds_private_key(real))
		return true;
	return !(S_ISREG(mode) && mode & S_IXUSR) &&
	       settings_match(&following->secret_names, path_name(real));
}

/* Why the target must stay outside, or NULL. */
static const char *refusal(struct following *following, const struct resolved *target)
{
	const struct plan *plan = following->plan;
	const char *file = following->setting->file;
	struct stat status;

	if (file && follow_is_writable(plan, file))
		return "a sandbox can write the setting";
	if (sandbox_writes_link(plan, target))
		return "a sandbox can change a link on the way";
	if (follow_is_inside(plan, target->path))
		return NULL;
	if (leaves_another_project(plan, target))
		return "the sandbox of another project can change a link on the way";
	if (lstat(target->path, &status) < 0 ||
	    !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
		return "it is neither a file nor a directory";
	if (path_below(target->path, plan->host->state_dir) || is_hidden(plan, target->path))
		return "it is hidden";
	if (is_secret(following, target->path, status.st_mode))
		return "it may hold a key or token";
	return !target->file && is_too_wide(following, target->path) ? "it holds too much else"
								     : NULL;
}

static void miss(struct following *following, const char *path, const char *reason)
{
	const struct follow *setting = following->setting;
	const char *text = text_format("%s; --ro %s shares it", reason, quote_for_shell(path));

	follow_miss(following->plan, path, text, setting->origin);
	if (setting->protects)
		list_add(&following->plan->notices,
			 text_format("%s will not work in the sandbox, which lacks %s: %s",
				     setting->origin, path, text));
}

/* A directory's own files with the names of secrets, such as an environment's pip.conf. */
static void blank_secrets(struct following *following, const char *directory)
{
	strings names = file_names(AT_FDCWD, directory);

	list_each (name, &names) {
		const char *path = path_join(directory, *name);
		struct stat status;

		if (settings_match(&following->secret_names, *name) && lstat(path, &status) == 0 &&
		    S_ISREG(status.st_mode) && !(status.st_mode & S_IXUSR))
			plan_add(following->plan,
				 (struct mount){ MOUNT_FILE, path, .content = "", .kept = true,
						 .origin = following->setting->origin });
	}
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
 * Returns whether the sandbox has the target now. The host's links are replaced by a single one,
 * since a link such as ~/.config would take the sandbox's own directory away.
 */
static bool share(struct following *following, const char *path, const struct resolved *target)
{
	struct plan *plan = following->plan;
	const char *gap = first_gap(plan, path, target->path), *origin = following->setting->origin;
	bool inside = follow_is_inside(plan, target->path);

	if (is_provided(plan, path) || (inside && text_equal(gap, target->path)))
		return true;

	const char *reason = refusal(following, target);

	if (reason) {
		miss(following, path, reason);
		return false;
	}
	if (!text_equal(gap, target->path) && is_free(plan, gap))
		plan_add(plan, (struct mount){ MOUNT_LINK, gap, .content = target->path,
					       .origin = origin });
	if (!inside)
		plan_add(plan, (struct mount){ MOUNT_READ_ONLY, target->path, target->path,
					       .file = target->file, .origin = origin });
	if (!inside && !target->file)
		blank_secrets(following, target->path);
	return true;
}

/* What does not exist is missing on the host as well. */
static void follow_path(struct following *following, const char *path)
{
	struct resolved target = resolve_path(path);

	if (!target.failure)
		share(following, path, &target);
}

static void share_installation(struct following *following, const char *program)
{
	if (follow_is_inside(following->plan, program))
		return;

	struct installation installation = targets_installation(program);

	if (installation.root && !is_too_wide(following, resolve_path(installation.root).path))
		list_each (part, &installation.parts)
			follow_path(following, *part);
}

/* A directory on PATH may be inside under another name. */
static bool is_shown(const struct plan *plan, const char *path)
{
	list_each (mount, &plan->mounts)
		if (mount->shows && path_below(path, mount->shows))
			return true;
	return false;
}

static void follow_program(struct following *following, const char *name, int depth)
{
	const struct plan *plan = following->plan;
	const char *path = strchr(name, '/') ? name : host_find_program(plan->host, name);

	if (!path || *path != '/' || depth > DEPTH_MAX)
		return;
	path = path_absolute("/", path);

	struct resolved target = resolve_path(path);
	bool renamed = !strchr(name, '/') && !follow_is_inside(plan, path) && is_shown(plan, path);

	if (target.failure)
		return;
	if (!target.file) {
		if (!follow_is_inside(plan, target.path) && !is_provided(plan, path))
			miss(following, path, "a command names this whole directory");
		return;
	}
	/* A virtual environment's python is a link out of it, so both ends count. */
	if (!renamed && !is_provided(plan, path) && !refusal(following, &target)) {
		share_installation(following, path);
		share_installation(following, target.path);
	}
	/* The first line of a script that the sandbox can write could name anything. */
	if ((!renamed && !share(following, path, &target)) || follow_is_writable(plan, path))
		return;

	const char *interpreter = targets_interpreter(target.path);

	if (interpreter)
		follow_program(following, interpreter, depth + 1);
}

static void follow_command(struct following *following, const char *line, int depth)
{
	command_words words = targets_split(following->plan->host, line);

	list_each (word, &words) {
		/* As in sh -c '...' or "$(...)". */
		if (strpbrk(word->text, " (~") && access(word->text, F_OK) < 0 && depth < DEPTH_MAX)
			follow_command(following, word->text, depth + 1);
		else if (word->first || (*word->text == '/' && word->text[1]))
			follow_program(following, word->text, 0);
	}
}

/* Only the host's own value counts. The project's .sandbox.env comes later. */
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

		list_each (part, &parts)
			follow_add(plan,
				   (struct follow){ command ? FOLLOW_COMMAND : FOLLOW_PATH, *part,
						    .origin = text_format("$%s", variable->name) });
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

		following.setting = setting;
		if (setting->kind == FOLLOW_COMMAND)
			follow_command(&following, setting->text, 0);
		else if (setting->kind == FOLLOW_PROGRAM)
			follow_program(&following, text, 0);
		else if (*text == '/')
			follow_path(&following, path_absolute("/", text));
	}
	return 0;
}
