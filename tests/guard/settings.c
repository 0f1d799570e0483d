/* Which values of a setting reach the host's git without review. */
#include "guard/cases.h"

#define URL "https://example.com/a"
#define STATE TEST_HOME "/.local/state/dev-sandbox"

struct sample {
	const char *key, *value;
	bool passes;
};

Test(guard_settings, that_flow_back)
{
	static const struct sample samples[] = {
		{ "submodule.a.url", URL, true },
		{ "submodule.b.url", "git@example.com:a", true },
		{ "submodule.c.url", "ext::id" },
		{ "submodule.d.url", "-oProxyCommand=id:a" },
		{ "submodule.e.url", "ssh://-oProxyCommand=id/a" },
		{ "submodule.f.url", "helper://a" },
		{ "submodule.g.url", STATE "/projects" },
		{ "submodule.h.url", TEST_PROJECT "/later" },
		{ "submodule.known.url", URL },
		{ "submodule.a.update", "rebase", true },
		{ "submodule.b.update", "!id" },
		{ "branch.a.remote", "origin", true },
		{ "branch.b.remote", URL },
	};

	assert_runs(
		G("repo; git remote add origin " URL "; git config submodule.known.url " URL "2"));
	for (const struct sample *at = samples; at < samples + COUNT(samples); at++)
		assert_prints(text_format(G("quietly 'git config -- %1$s %2$s'; "
					    "git config %1$s | grep -cxFe %2$s || :"),
					  at->key, at->value),
			      at->passes ? "1" : "0");
}

Test(guard_settings, that_stay_in_a_new_repository)
{
	static const struct sample samples[] = {
		{ "remote.a.url", URL, true },
		{ "remote.a.url", "ext::id" },
		{ "remote.a.pushurl", URL },
		{ "remote." URL ".url", URL "2" },
		{ "core.worktree", "..", true },
		{ "core.worktree", TEST_HOME },
		{ "core.worktree", "../../.git/hooks" },
		{ "alias.a", "status", true },
		{ "alias.a", "!id" },
		{ "core.fsmonitor", "false", true },
		{ "filter.lfs.clean", "id" },
	};

	assert_runs(G("repo"));
	for (const struct sample *at = samples; at < samples + COUNT(samples); at++)
		assert_prints(
			text_format(
				G("inside 'git init -q new; git config -f new/.git/config %s %s'; "
				  "held; dev-sandbox review --reject; rm -rf new; inside :"),
				at->key, at->value),
			at->passes ? "" : "new/.git/config");
}
