/* The AppArmor profile. No test loads it into the kernel. */
#include "support/world.h"

#define SCRIPT "/libexec/dev-sandbox/install-apparmor"
#define AWKWARD "'/home/a {b}, \"c\"*'"

Test(apparmor, profile_parses_and_attaches_to_this_launcher_alone)
{
	need("command -v apparmor_parser && test -e /etc/apparmor.d/tunables/global",
	     "AppArmor's parser");
	assert_runs("mkdir " AWKWARD "; cp -R $STAGE/libexec " AWKWARD "; " AWKWARD SCRIPT
		    " --print >profile");
	assert_prints("grep -cxE ' *userns,|abi <abi/4.0>,' profile", "2");
	/* A parser before 4.0 knows neither of those lines. */
	assert_runs(
		"test -e /etc/apparmor.d/abi/4.0 || sed -i '/userns,/d; s|abi/4.0|abi/3.0|' profile");
	assert_prints(
		"apparmor_parser --skip-kernel-load --skip-cache --dump rule-exprs profile 2>&1 | "
		"grep ^rule | grep -cF '/home/a \\{b\\}, \"c\"\\*/bin/dev-sandbox'; exit ${PIPESTATUS[0]}",
		"1");
}

Test(apparmor, script_installs_and_removes_the_profile)
{
	/* Hides the kernel's interface, if it has one. */
	sh_admin("own_etc; mount -t tmpfs none /sys; rm -rf /etc/apparmor.d");
	assert_fails("$STAGE" SCRIPT, "no AppArmor 4");
	put("/etc/apparmor.d/abi/4.0", "");
	assert_runs("$STAGE" SCRIPT "; $STAGE" SCRIPT
		    " --print | cmp - /etc/apparmor.d/*.bin.dev-sandbox");
	assert_prints("$STAGE" SCRIPT " --remove; ls /etc/apparmor.d", "abi");
	assert_fails("chmod a-w /etc/apparmor.d; $STAGE" SCRIPT, "with sudo");
}
