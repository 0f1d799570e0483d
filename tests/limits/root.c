/* Root is exempt from the usual limit on processes. */
#include "support/world.h"

#define FORKS ". $STAGE/tests/limits/lib.sh; forks "

Test(limits, pids_holds_for_root_or_is_refused)
{
	struct outcome outcome = sh_root(FORKS "--pids 20 --");

	if (outcome.status != 0) {
		assert_root_fails("dev-sandbox --pids 20 -- true", "run as another user");
		return;
	}
	cr_assert_str_eq(outcome.out, "limited");
	assert_root_prints(FORKS "--pids 20 --with nested -- unshare -Upf", "limited");
	assert_root_prints(FORKS "--", "free");
	assert_root_fails("dev-sandbox --pids 20 -- test -w /proc/sys/kernel/pid_max", "");
}
