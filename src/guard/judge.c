#include "guard/judge.h"

#include <string.h>

#include "base/path.h"
#include "git/repository.h"
#include "guard/held.h"
#include "guard/json_keys.h"
#include "guard/pattern.h"
#include "guard/plan.h"
#include "guard/policy.h"
#include "plan/resolve.h"

/* Whether every sandbox since the baseline had its own copy in place of this one of the host's. */
static bool was_covered(const struct court *court, enum guard_rule_kind kind, const char *git_dir,
			const char *identity)
{
	const struct guard_entry *rule =
		entries_tagged(&court->baseline->rules, (int)kind, git_dir);

	return rule && rule->length && (!identity || text_equal(rule->content, identity));
}

static bool is_users_hook(const struct court *court, const struct guard_entry *file)
{
	list_each (rule, &court->baseline->rules) {
		auto_free char *hooks = path_join(rule->path, "hooks");

		if (rule->tag != RULE_OWN_HOOKS || !path_below(file->path, hooks))
			continue;

		auto_free char *identity = site_identity(court->site, hooks);

		return was_covered(court, RULE_OWN_HOOKS, rule->path, identity);
	}
	return false;
}

/*
 * Git LFS installs its hooks by itself in every repository that it touches. Its versions differ
 * only in the wording of a message, and in what prints it.
 */
static bool is_lfs_hook(const struct guard_entry *file)
{
	const char *name = path_name(file->path);
	const char *rest =
		text_after(file->content, "#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 || { ");

	if (!rest || !pattern_among("pre-push|post-checkout|post-commit|post-merge", name, 0))
		return false;

	const char *echoed = text_after(rest, "echo >&2 \"");
	const char *message = echoed ? echoed : text_after(rest, "printf >&2 \"\\n%s\\n\\n\" \"");
	auto_free char *end = text_format("\"; exit 2; }\ngit lfs %s \"$@\"\n", name);

	if (!message)
		return false;
	/* Nothing in the message may expand or end it. */
	while (text_after(message += strcspn(message, "\"$`\\"), "\\n"))
		message += 2;
	return text_equal(message, end);
}

/* The sandbox may have put a link where the work tree of a git directory was. */
static bool has_safe_tree(const struct court *court, const char *git_dir)
{
	auto_free char *config = path_join(git_dir, "config");
	struct change change = { court->site, court->baseline, git_dir };

	return gitconfig_parse(court->site, entries_find(&court->scan.files, config),
			       &change.after) &&
	       policy_tree_is_safe(&change);
}

/* A new gitfile, or a new worktree's `commondir`, that leads to a git directory under guard. */
static bool points_within(const struct court *court, const struct guard_entry *file)
{
	auto_free char *path = site_path(court->site, file->path);
	auto_free char *spelled = repository_pointer(path, file->content);
	auto_free char *directory = path_parent(path), *above = path_parent(directory);

	if (!spelled)
		return false;

	struct resolved target = resolve_path(spelled);
	auto_free char *worktrees = path_join(target.path, "worktrees");
	const char *git_dir = guard_relative(court->site->host, target.path);

	return !target.failure && !target.links.count &&
	       strings_have(&court->scan.git_dirs, git_dir) &&
	       (file->tag == ROLE_GITFILE ? has_safe_tree(court, git_dir)
					  : text_equal(above, worktrees));
}

static bool judge_todo(const struct guard_entry *file, const struct guard_entry **instead)
{
	static const char commands[] =
		"|#*|[presfdbltmu]|pick|reword|edit|squash|fixup|drop|break|label|"
		"reset|merge|update-ref|noop|revert";
	strings lines = text_split(file->content, "\n");
	strings earlier = text_split(*instead ? (*instead)->content : "", "\n");
	struct buffer kept = { 0 };
	bool passes = true;

	list_each (line, &lines) {
		const char *start = *line + strspn(*line, " \t\r");
		auto_free char *command = text_slice(start, strcspn(start, " \t\r"));

		if (pattern_among(commands, command, 0) || strings_have(&earlier, *line))
			buffer_format(&kept, "%s\n", *line);
		else
			passes = false;
	}
	*instead = entry_with(file, buffer_take(&kept));
	return passes;
}

/* A merge strategy is the name of a program, and `git am` keeps options that can write anywhere. */
static bool is_plain_option(const struct guard_entry *file)
{
	auto_free char *text = text_copy(file->content);

	return pattern_among("|ort|recursive|resolve|ours|subtree|octopus", text_trim(text), 0);
}

static enum origin origin_of(const struct court *court, const struct guard_entry *file,
			     const char *git_dir)
{
	if (!text_equal(path_name(file->path), "config") ||
	    !strings_have(&court->scan.git_dirs, git_dir))
		return ORIGIN_SANDBOX;
	if (was_covered(court, RULE_OWN_CONFIG, git_dir, NULL))
		return ORIGIN_HOST;
	return entries_find(&court->baseline->files, file->path) ? ORIGIN_SANDBOX : ORIGIN_NEW;
}

static bool judge_config(const struct court *court, const struct guard_entry *file,
			 const struct guard_entry **instead)
{
	auto_free char *git_dir = entry_directory(file->path);
	struct change change = { court->site, court->baseline, git_dir,
				 origin_of(court, file, git_dir) };
	strings refused = { 0 };

	if (!gitconfig_parse(court->site, *instead, &change.before) ||
	    !gitconfig_parse(court->site, file, &change.after))
		return false;

	strings changed = gitconfig_changed(&change.before, &change.after);
	struct guard_entry *harmless = entry_with(file, file->content);

	list_each (key, &changed)
		if (!policy_passes(&change, *key))
			list_add(&refused, *key);
	if (refused.count && refused.count < changed.count &&
	    gitconfig_adopt(court->site, harmless, &refused, &change.before))
		*instead = harmless;
	return !refused.count;
}

static bool is_harmless(const struct court *court, const struct guard_entry *file,
			const struct guard_entry **instead)
{
	if (!S_ISREG(file->mode) || strlen(file->content) != file->length)
		return false;
	switch (file->tag) {
	case ROLE_CONFIG:
		return judge_config(court, file, instead);
	case ROLE_COMMONDIR:
	case ROLE_GITFILE:
		return !*instead && points_within(court, file);
	case ROLE_HOOK:
		return !*instead && is_lfs_hook(file);
	case ROLE_JSON:
		return keys_pass(court->baseline, file, instead);
	case ROLE_OPTION:
		return is_plain_option(file);
	case ROLE_TODO:
		return judge_todo(file, instead);
	default:
		return false;
	}
}

bool judge(struct court *court, const struct guard_entry *file, const struct guard_entry **instead)
{
	const struct site *site = court->site;

	*instead = entries_find(&court->baseline->files, file->path);
	if (held_has(site, HELD_ACCEPTED, file) || is_users_hook(court, file) ||
	    is_harmless(court, file, instead))
		return true;
	/* Committing what is held must not be a way to have it pass in the next run. */
	return !held_has(site, HELD, file) && !held_has(site, HELD_REJECTED, file) &&
	       history_holds(&court->history, file);
}
