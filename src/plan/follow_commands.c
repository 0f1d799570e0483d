/* The programs and files that a command line needs. */
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "plan/env.h"
#include "plan/following.h"
#include "plan/targets.h"

enum {
	/* Of scripts that need scripts, and of command lines within command lines. */
	DEPTH_MAX = 4,
	SCRIPT_SIZE_MAX = 64 << 10
};

static void share_installation(struct following *following, const char *program)
{
	if (follow_is_inside(following->plan, program))
		return;

	struct installation installation = targets_installation(following->plan->host, program);

	if (!installation.root ||
	    following_is_too_wide(following, resolve_path(installation.root).path))
		return;
	following->installation = true;
	list_each (part, &installation.parts)
		following_path(following, *part);
	following->installation = false;
}

/* A directory on PATH may be inside under another name. */
static bool is_shown(const struct plan *plan, const char *path)
{
	list_each (mount, &plan->mounts)
		if (mount->shows && path_below(path, mount->shows))
			return true;
	return false;
}

/* What a script names counts as written in that script. */
static void follow_needs(struct following *following, const char *script, bool is_users, int depth)
{
	struct follow setting = following->setting;
	const char *interpreter = targets_interpreter(script);
	bool read = is_users && setting.kind == FOLLOW_COMMAND;
	auto_free char *text = read ? file_read_text(AT_FDCWD, script, SCRIPT_SIZE_MAX) : NULL;
	struct script_needs needs = text ? targets_script_needs(following->plan->host, script, text)
					 : (struct script_needs){ 0 };

	following->setting.file = script;
	if (interpreter)
		following_program(following, interpreter, depth + 1);
	list_each (other, &needs.files) {
		if (!resolve_path(*other).file)
			following_path(following, *other);
		else if (!follow_is_inside(following->plan, *other))
			following_program(following, *other, depth + 1);
	}
	list_each (path, &needs.data)
		if (!follow_is_inside(following->plan, *path) &&
		    !following_is_provided(following->plan, *path) &&
		    following->plan->use == DERIVED_PREVIEW && resolve_path(*path).file)
			follow_miss(following->plan, *path,
				    text_format("%s mentions it; --ro shares it", script),
				    setting.origin);
	following->setting = setting;
}

void following_program(struct following *following, const char *name, int depth)
{
	const struct plan *plan = following->plan;
	const char *path = strchr(name, '/') ? name : host_find_program(plan->host, name);

	if (!path || *path != '/' || depth > DEPTH_MAX)
		return;
	path = path_absolute("/", path);

	struct resolved target = resolve_path(path);
	bool provided = following_is_provided(plan, path),
	     inside = follow_is_inside(plan, target.path);
	bool renamed = !strchr(name, '/') && !follow_is_inside(plan, path) && is_shown(plan, path);

	if (target.failure)
		return;
	if (!target.file) {
		if (!inside && !provided)
			following_miss(following, path, "a command names this whole directory");
		return;
	}
	/* A virtual environment's python is a link out of it, so both ends count. */
	if (!renamed && !provided && !following_refusal(following, &target)) {
		share_installation(following, path);
		share_installation(following, target.path);
	}
	/* A script that the sandbox can write could name anything. */
	if ((renamed || following_share(following, path, &target)) &&
	    !follow_is_writable(plan, path))
		follow_needs(following, target.path, !inside, depth);
}

/*
 * The value of a variable in a command. One that only the host has is passed if it names a
 * directory, as $DOTFILES does, or the command would look for its script elsewhere.
 */
static const char *look_up(void *context, const char *name)
{
	struct following *following = context;
	struct plan *plan = following->plan;
	const char *file = following->setting.file, *value = getenv(name);

	if (plan_getenv(plan, name) || !value || *value != '/' || resolve_path(value).file ||
	    resolve_path(value).failure || (file && follow_is_writable(plan, file)))
		return plan_getenv(plan, name);
	/* It would move every tool's files in the sandbox's home. */
	if (text_after(name, "XDG_") &&
	    !text_equal(value, path_join(plan->host->home_spelled, ".config")))
		following_miss(following, text_format("$%s", name), "it stays outside");
	else
		plan_setenv_secret(plan, name, value, following->setting.origin);
	return plan_getenv(plan, name);
}

void following_command(struct following *following, const char *line, int depth)
{
	const struct host *host = following->plan->host;
	command_words words = targets_split(host, line, look_up, following);

	list_each (word, &words) {
		/* An agent runs a command in the project, and has a variable of its own for that.
		 */
		const char *upward = text_after(word->text, "../") ? word->text
				     : *word->text == '$'	   ? strstr(word->text, "../")
								   : NULL;

		/* As in sh -c '...' or "$(...)". */
		if (strpbrk(word->text, " (~") && access(word->text, F_OK) < 0 && depth < DEPTH_MAX)
			following_command(following, word->text, depth + 1);
		else if (upward)
			following_program(following, path_absolute(host->project, upward), 0);
		else if (word->first || (*word->text == '/' && word->text[1]))
			following_program(following, word->text, 0);
	}
}
