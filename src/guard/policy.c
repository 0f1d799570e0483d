#include "guard/policy.h"

#include <string.h>

#include "base/path.h"
#include "guard/pattern.h"
#include "plan/resolve.h"

/* Keys and values are as for pattern_among(). */
struct allowance {
	const char *keys;
	/* NULL for any. */
	const char *values;
	bool (*allows)(const struct change *change, const char *key);
};

static bool all_values(const struct change *change, const char *key,
		       bool (*test)(const struct change *, const char *))
{
	strings values = gitconfig_values(&change->after, key);

	list_each (value, &values)
		if (!test(change, *value))
			return false;
	return true;
}

/*
 * Git runs the hooks of a repository that it pushes to, so a local one must be no sandbox's, or be
 * under guard.
 */
static bool is_ordinary_url(const struct change *change, const char *url)
{
	const char *path = text_after(url, "file:///") ? url + strlen("file://") : url;

	if (path[strcspn(path, ":/")] == ':')
		return pattern_among("https://*|http://*|ssh://[!-]*|git://*", url, 0) ||
		       !pattern_among("-*|*::*|*://*", url, 0);

	const struct host *host = change->site->host;
	auto_free char *git_dir = site_path(change->site, change->git_dir);
	auto_free char *spelled =
		*path == '/' ? text_copy(path) : text_format("%s/../%s", git_dir, path);
	struct resolved local = resolve_path(spelled);

	/* A relative one starts at the work tree. */
	return (*path == '/' || text_ends_with(git_dir, "/.git")) &&
	       !pattern_among("|[-~]*|*%*", path, 0) && !local.links.count &&
	       !path_below(local.path, host->state_dir) &&
	       !pattern_among("*/objects/*|*/lfs/*", local.path, 0) &&
	       !(local.failure && path_below(local.path, host->project));
}

static bool adds_url(const struct change *change, const char *key)
{
	return !gitconfig_values(&change->after, key).count ||
	       (!gitconfig_values(&change->before, key).count &&
		all_values(change, key, is_ordinary_url));
}

static bool adds_remote(const struct change *change, const char *key)
{
	/* A remote named like a URL would capture pushes to that URL. */
	return change->origin != ORIGIN_SANDBOX && !strpbrk(key, ":/") && adds_url(change, key);
}

static bool is_set(const struct change *change, const char *key)
{
	return gitconfig_values(&change->after, key).count;
}

static bool is_new(const struct change *change, const char *key)
{
	return change->origin == ORIGIN_NEW;
}

static bool is_known_remote(const struct change *change, const char *name)
{
	auto_free char *key = text_format("remote.%s.url", name);

	return text_equal(name, ".") || gitconfig_values(&change->before, key).count ||
	       (gitconfig_values(&change->after, key).count && adds_remote(change, key));
}

static bool tracks_known_remote(const struct change *change, const char *key)
{
	auto_free char *remote = text_format("%.*s.remote", (int)(strrchr(key, '.') - key), key);

	return all_values(change, remote, is_known_remote);
}

/* A checkout writes there, so it must not lead out of the project or into git's metadata. */
static bool is_in_project(const struct change *change, const char *value)
{
	auto_free char *git_dir = site_path(change->site, change->git_dir);
	auto_free char *spelled = *value == '/' ? text_copy(value) : path_join(git_dir, value);
	struct resolved tree = resolve_path(spelled);
	const char *below = path_below(tree.path, change->site->host->project);

	return below && !tree.links.count && !path_below(tree.path, git_dir) &&
	       !pattern_among(".git|.git/*|*/.git|*/.git/*", below, FNM_CASEFOLD);
}

static bool stays_in_project(const struct change *change, const char *key)
{
	return all_values(change, key, is_in_project);
}

/* What the host needs in order to agree with the sandbox about branches and the work tree. */
static const struct allowance flowing[] = {
	{ "branch.*.remote|branch.*.merge", NULL, tracks_known_remote },
	{ "branch.*.rebase|branch.*.description" },
	{ "core.filemode|core.autocrlf|core.eol" },
	{ "core.sparsecheckout|core.sparsecheckoutcone|index.sparse" },
	{ "core.repositoryformatversion", "1", is_set },
	{ "extensions.worktreeconfig", "true" },
	{ "submodule.active|submodule.*.active" },
	{ "submodule.*.url", NULL, adds_url },
	{ "submodule.*.update", "checkout|rebase|merge|none" },
};

/* What else may stay in a file that the sandbox could write. */
static const struct allowance harmless[] = {
	{ "core.bare|core.logallrefupdates|core.ignorecase|core.symlinks|"
	  "core.precomposeunicode|core.safecrlf|core.quotepath|"
	  "core.untrackedcache|core.longpaths|core.abbrev|core.whitespace" },
	{ "core.fsmonitor", "false" },
	{ "core.repositoryformatversion", "0|1", is_set },
	{ "core.worktree", NULL, stays_in_project },
	{ "extensions.objectformat|extensions.refstorage", "sha1|sha256|files|reftable" },
	{ "extensions.relativeworktrees" },
	{ "user.name|user.email|commit.gpgsign|tag.gpgsign|init.defaultbranch" },
	{ "advice.*|color.*|status.*|rerere.*|feature.*|index.version|gc.auto|maintenance.auto" },
	{ "pull.rebase|pull.ff|merge.ff|merge.conflictstyle|rebase.autostash|rebase.autosquash|"
	  "fetch.prune|push.autosetupremote|diff.algorithm|diff.renames" },
	{ "branch.*.vscode-merge-base|submodule.*.branch|submodule.*.ignore" },
	{ "alias.*", "status|checkout|switch|commit|branch|diff|log|show" },
	{ "remote.*.url", NULL, adds_remote },
	{ "remote.*.fetch|remote.*.tagopt|remote.*.promisor|remote.*.partialclonefilter" },
	{ "remote.*.mirror|push.default", NULL, is_new },
	{ "lfs.repositoryformatversion|lfs.*.access|lfs.*.locksverify|filter.lfs.required" },
	{ "filter.lfs.clean|filter.lfs.smudge|filter.lfs.process",
	  "git-lfs clean -- %f|git-lfs smudge -- %f|git-lfs filter-process|"
	  "git-lfs smudge --skip -- %f|git-lfs filter-process --skip" },
	/* Those of a cherry-pick that has stopped, in sequencer/opts. */
	{ "options.edit|options.no-commit|options.signoff|options.record-origin|options.mainline|"
	  "options.allow-*|options.*-redundant-commits|options.strategy-option|"
	  "options.default-msg-cleanup" },
};

/* What can name a program, include a file or redirect a push, unless allowed above. */
static const char dangerous[] =
	"*cmd|*command|*program|*helper|*editor|*pager|*path|*hook|*proxy|*tool|*browser|*viewer|"
	"*askpass|*.textconv|*.driver|*.external|*.difffilter|*.tunnel|*.templatedir|*.template|"
	"core.fsmonitor|core.worktree|alias.*|pager.*|filter.*|hook.*|include*|credential.*|"
	"lfs.*|sendemail.*|instaweb.*|extensions.*|protocol.*|http.*|url.*|help.autocorrect|"
	"pull.twohead|pull.octopus|branch.*.mergeoptions|branch.*.remote|submodule.*.update|"
	"*.url|*.pushurl|*.pushremote|*.pushdefault|*.uploadpack|*.receivepack|remote.*.vcs|"
	"remote.*.push|remote.*.mirror|*prog|rebase.instructionformat";

static bool is_allowed(const struct change *change, const char *key, const struct allowance *table,
		       size_t count)
{
	for (const struct allowance *row = table; row < table + count; row++) {
		if (!pattern_among(row->keys, key, 0))
			continue;

		strings values = gitconfig_values(&change->after, key);

		list_each (value, &values)
			if (row->values && !pattern_among(row->values, *value, 0))
				return false;
		return !row->allows || row->allows(change, key);
	}
	return false;
}

bool policy_tree_is_safe(const struct change *change)
{
	return stays_in_project(change, "core.worktree");
}

bool policy_flows(const struct change *change, const char *key)
{
	return is_allowed(change, key, flowing, COUNT(flowing));
}

bool policy_passes(const struct change *change, const char *key)
{
	bool removed = !gitconfig_values(&change->after, key).count;

	if (policy_flows(change, key) || is_allowed(change, key, harmless, COUNT(harmless)))
		return true;
	if (change->origin == ORIGIN_HOST)
		return removed || !pattern_among(dangerous, key, FNM_CASEFOLD);
	return removed && !pattern_among(dangerous, key, FNM_CASEFOLD);
}
