/* What the sandbox can read and write. */
#include "support/world.h"

Test(files, project_is_writable_at_its_own_path)
{
	assert_prints("dev-sandbox -c 'pwd; echo made >file'; cat file", TEST_PROJECT "\nmade");
}

Test(files, system_is_readable_but_not_writable)
{
	assert_runs("dev-sandbox -- ls /usr/bin/env /etc/passwd");
	assert_fails("dev-sandbox -- touch /usr/new", "Read-only file system");
	assert_fails("dev-sandbox -- touch /etc/new", "Read-only file system");
	assert_fails("dev-sandbox -- mkdir /new", "Read-only file system");
}

Test(files, real_home_and_other_projects_are_absent)
{
	put("~/.ssh/id_ed25519", "made up");
	put("~/other/file", "other");
	assert_fails("dev-sandbox -- cat ~/.ssh/id_ed25519", "No such file");
	assert_fails("dev-sandbox -- cat ../other/file", "No such file");
	assert_prints("dev-sandbox --ro ~/other -- cat ../other/file", "other");
}
