/* Launches in a root that is shaped like NixOS. */
#include "config/quote.h"
#include "support/world.h"

static const char *on_nixos(const char *script)
{
	return text_format("$STAGE/tests/nix/nixos-root %s", quote_for_shell(script));
}

static const char *inside(const char *script)
{
	return on_nixos(text_format("dev-sandbox -c %s", quote_for_shell(script)));
}

Test(nixos, system_works_inside)
{
	assert_prints(inside("ls /usr /bin/; /usr/bin/env /bin/sh -c 'uname -n'"),
		      "/bin/:\nsh\n\n/usr:\nbin\nsandbox");
	assert_prints(inside("cat /etc/ssl/certs/ca-certificates.crt"), "made-up certificates");
	assert_prints(inside("locale charmap; echo $LOCALE_ARCHIVE $__NIXOS_SET_ENVIRONMENT_DONE"),
		      "UTF-8\n/run/current-system/sw/lib/locale/locale-archive 1");
	assert_prints(inside("id -un; getent ahostsv4 localhost | head -n1 | cut -d' ' -f1"),
		      "tester\n127.0.0.1");
}

Test(nixos, user_profiles_work_inside)
{
	assert_prints(inside("from-system; from-profile"), "per-user\nown");
}

Test(nixos, store_is_read_only_and_the_daemon_is_absent)
{
	assert_fails(inside("touch /nix/store/05-profile/new"), "Read-only file system");
	assert_fails(inside("cat /nix/var/nix/daemon-socket/socket"), "No such file");
}

Test(nixos, link_can_be_added_to_usr_bin)
{
	assert_prints(on_nixos("dev-sandbox --symlink /nix/store/05-profile/bin/from-profile "
			       "/usr/bin/python -- /usr/bin/python"),
		      "own");
}
