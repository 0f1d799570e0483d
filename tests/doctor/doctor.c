/* What doctor reports on a machine where a launch works. */
#include "support/world.h"

#define VERDICT(subject) " | awk '/^[a-zA-Z]+ +" subject "/ { print $1 }'"

Test(doctor, passes_and_leaves_nothing_behind)
{
	assert_prints("cd; dev-sandbox doctor >/home/report; tail -n1 /home/report",
		      "A default launch works.");
	assert_prints("cat /home/report" VERDICT("(user namespaces|mounts|seccomp|launch|gateway)"),
		      "ok\nok\nok\nok\nok");
	assert_prints("grep -cE '^(ok|note) +(Landlock|overlay|cgroups|traffic)' /home/report",
		      "4");
	assert_prints("find $TMPDIR ~/project ~/.local/state/dev-sandbox/projects -mindepth 1", "");
}

Test(doctor, what_a_launch_can_do_without_is_only_a_note)
{
	assert_prints("$STAGE/tests/bin/refuse EOPNOTSUPP landlock -- dev-sandbox doctor >report; "
		      "grep -c '^note *Landlock.*lsm=' report",
		      "1");
	assert_prints("$STAGE/tests/bin/without-nftables dev-sandbox doctor >report; "
		      "grep -c '^note *traffic diversion.*modprobe' report",
		      "1");
	sh_admin("mount -t tmpfs none /sys/fs/cgroup");
	assert_prints("dev-sandbox doctor >report; grep -c '^note *cgroups.*cgroup v2' report",
		      "1");
}

Test(doctor, needs_no_loopback_on_the_host)
{
	sh_admin("ip link set lo down");
	assert_prints("dev-sandbox doctor" VERDICT("gateway"), "ok");
}

Test(doctor, stale_tmpdir_is_no_failure)
{
	assert_prints("TMPDIR=/home/gone dev-sandbox doctor" VERDICT("launch"), "ok");
}

Test(doctor, missing_gateway_fails)
{
	assert_runs("mkdir ~/broken; cp -R $STAGE/bin $STAGE/libexec $STAGE/share ~/broken; "
		    "rm ~/broken/libexec/dev-sandbox/gateway");
	assert_exits("~/broken/bin/dev-sandbox doctor >&2", 1, "libexec/dev-sandbox/gateway");
	assert_exits("$STAGE/tests/bin/without-nftables ~/broken/bin/dev-sandbox doctor >&2", 1,
		     "libexec/dev-sandbox/gateway");
}

Test(doctor, broken_settings_are_named)
{
	put("~/.config/dev-sandbox/profiles/work.ini", "[mounts]\nwr = /srv\n");
	assert_prints("dev-sandbox doctor >report; grep -c '^note *work .*work.ini:2' report", "1");
	put("~/.config/dev-sandbox/config.ini", "[network]\nmode = sideways\n");
	assert_exits("dev-sandbox doctor >&2", 1, "config.ini:2");
}

Test(doctor, tells_whether_an_agent_is_installed_and_logged_in)
{
	const char *line =
		"PATH=~/bin:$PATH dev-sandbox doctor | grep '^[a-z]* *mock ' | tr -s ' '";

	put("~/.config/dev-sandbox/profiles/mock.ini",
	    "[sandbox]\ncommand = mock\n"
	    "[agent]\nprogram = mock\ninstall = get mock\ncredentials = ~/.mock/auth.json\n"
	    "secret = refresh\nexpiry = expires\n");
	assert_prints(line, "note mock not installed; run: get mock");
	assert_runs("install -D /bin/true ~/bin/mock");
	assert_prints(line, "note mock " TEST_HOME
			    "/bin/mock, not logged in; run 'dev-sandbox login mock'");
	put("~/.mock/auth.json", "{\"token\": \"made up\"}");
	assert_prints(line, "ok mock " TEST_HOME "/bin/mock, logged in");
}
