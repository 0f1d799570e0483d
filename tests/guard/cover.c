/* A file that is renamed over loses its cover for an instant, so the guard must not do that. */
#include "guard/cases.h"

Test(guard_cover, setting_that_flows_back_does_not_uncover_the_hosts_config)
{
	assert_prints(G("repo; ln .git/config ~/covered; "
			"quietly 'git config branch.main.description x'; "
			"test .git/config -ef ~/covered; git config branch.main.description; "
			"quietly 'git config --remove-section branch.main'; "
			"test .git/config -ef ~/covered; test ! -e .git/config.lock; "
			"git config -l | grep -c ^branch || :"),
		      "x\n0");
}

Test(guard_cover, nothing_flows_into_a_config_that_is_read_only)
{
	assert_prints(G("repo; chmod 444 .git/config; cp .git/config ~/before; "
			"quietly 'git config branch.main.description x'; cmp .git/config ~/before; "
			"quietly 'git config branch.main.description'"),
		      "x");
}

Test(guard_cover, sandbox_that_waits_for_that_instant_plants_nothing)
{
	assert_prints(G("repo; suspend_in '(until [ -e resume.told ]; do [ -L .git/config ] || "
			"printf \"[core]\\nfsmonitor = $mark #\\n\" >>.git/config; done) & "
			"for i in {1..30}; do git config branch.main.description $i || :; "
			"sleep 0.02; done'; await git config branch.main.description; "
			"git status >&2; test ! -e ~/ran; resume; held"),
		      "");
}
