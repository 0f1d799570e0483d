/* What needs files that the real root owns. */
#include "support/world.h"

Test(keys, ssh_reads_included_files_that_root_owns)
{
	sh_admin("own_etc; echo 'Include /etc/ssh/roots/*.conf' >/etc/ssh/ssh_config");
	assert_root_prints("mkdir /etc/ssh/roots; echo 'Port 77' >/etc/ssh/roots/a.conf", "");
	assert_fails("dev-sandbox -c 'echo Include /etc/ssh/roots/a.conf >c; ssh -F c -G host'",
		     "Bad owner or permissions");
	assert_prints("dev-sandbox -- ssh -G host | grep '^port '", "port 77");
}
