/* A sandbox that the real root starts. */
#include "support/world.h"

Test(files, root_holds_the_same_promises)
{
	sh_admin("own_etc");
	assert_root_prints(
		"echo secret >/etc/shadow; chmod 600 /etc/shadow; mkdir /etc/keys; cp -p /etc/shadow /etc/keys; echo public >/etc/keys/public;"
		"dev-sandbox -c 'id -u; touch made; cat /etc/keys/public; grep CapEff /proc/self/status'; ls",
		"0\npublic\nCapEff:\t0000000000000000\nmade");
	assert_root_fails("dev-sandbox -- cat /etc/shadow", "Permission denied");
	assert_root_fails("dev-sandbox -- cat /etc/keys/shadow", "Permission denied");
	assert_root_fails("dev-sandbox -c 'echo name >/proc/sys/kernel/domainname'", "Read-only");
	assert_root_prints("dev-sandbox -- find /proc -maxdepth 1 -type f ! -perm -o=r -readable",
			   "");
	assert_root_fails("dev-sandbox -- chmod 666 /dev/null", "Read-only");
}
