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

Test(files, home_is_kept_for_each_project_and_profile)
{
	put("~/.config/dev-sandbox/profiles/other.ini", "");
	assert_runs("dev-sandbox -c 'echo kept >~/note'; test ! -e ~/note");
	assert_prints("dev-sandbox -- cat ~/note", "kept");
	assert_fails("dev-sandbox --profile other -- cat ~/note", "No such file");
	assert_fails("mkdir ../second; cd ../second; dev-sandbox -- cat ~/note", "No such file");
}

Test(files, ephemeral_home_and_tmp_vanish)
{
	assert_runs("dev-sandbox --ephemeral -- touch ~/note /tmp/note /dev/shm/note");
	assert_prints(
		"dev-sandbox --ephemeral -c 'find ~ /tmp /dev/shm -name note'; find ~ -name note",
		"");
}

Test(files, shares_are_read_only_unless_asked)
{
	put("~/data/file", "old");
	assert_fails("dev-sandbox --ro ~/data -- touch ~/data/new", "Read-only file system");
	assert_prints("dev-sandbox --rw ~/data -c 'echo new >~/data/file'; cat ~/data/file", "new");
	assert_exits("dev-sandbox --ro ~/missing -- true", 125,
		     "cannot share /home/tester/missing: No such file");
}

Test(files, read_only_covers_the_mounts_within_and_those_that_come_later)
{
	sh_admin(
		"mkdir -p /home/data/{early,late}; mount --bind /home/data /home/data; mount --make-shared /home/data; mount -t tmpfs none /home/data/early");
	assert_fails("dev-sandbox --ro /home/data -- touch /home/data/early/file",
		     "Read-only file system");
	assert_runs(
		"dev-sandbox --ro /home/data -c 'touch up; until test -e go; do sleep 0.02; done; touch /home/data/late/file' 2>errors & await test -e up");
	sh_admin("mount -t tmpfs none /home/data/late");
	assert_runs("touch go; await grep -q Read-only errors");
}

Test(files, devices_work_only_where_asked_and_setuid_nowhere)
{
	assert_runs("dev-sandbox --dev-bind /dev/zero /zero -- head -c1 /zero");
	assert_fails("dev-sandbox --bind /dev/zero /zero -- head -c1 /zero", "Permission denied");
	assert_prints(
		"dev-sandbox -- cut -d' ' -f5,6 /proc/self/mountinfo | grep -v nosuid || true", "");
}

Test(files, system_whose_bin_and_lib_are_not_links_works)
{
	assert_prints(
		"bwrap --ro-bind /usr /usr --ro-bind /bin /bin --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 --ro-bind /etc /etc "
		"--ro-bind $STAGE $STAGE --bind /home /home --bind /proc /proc --dev /dev "
		"dev-sandbox -- /bin/stat -c %F /bin /lib",
		"directory\ndirectory");
}

Test(files, bubblewrap_flags_work)
{
	put("~/data/file", "data");
	assert_prints(
		"dev-sandbox --ro-bind ~/data /data --bind ~/data /rw --bind-try /nope /nope --dev-bind /dev/null /null "
		"--symlink /data/file /link --tmpfs /scratch --dir /made --setenv A 'b c' --unsetenv TERM --hostname box --chdir /data --unshare-net "
		"-- sh -c 'touch /rw/new /scratch/new; echo x >/null; test -d /made; echo $(cat /link) $A ${TERM-none} $(uname -n) $PWD'; ls ~/data",
		"data b c none box /data\nfile\nnew");
}

Test(files, link_can_be_added_to_a_read_only_directory)
{
	put("~/.config/dev-sandbox/config.ini",
	    "[symlinks]\n/usr/bin/hello = /usr/bin/echo\n/bin/bye = echo\n");
	assert_prints("dev-sandbox -c 'hello a; bye b'; test ! -e /usr/bin/hello", "a\nb");
	assert_fails("dev-sandbox -- touch /usr/bin/new", "Read-only file system");
}

Test(files, chain_of_links_exposes_only_its_target)
{
	put("~/store/real/rc", "settings");
	put("~/store/real/secret", "secret");
	assert_runs("ln -s real ~/store/current; ln -s store/current/rc ~/.rc");
	assert_prints("dev-sandbox --ro ~/.rc -c 'cat ~/.rc; echo; ls ~/store/real'",
		      "settings\nrc");
}

Test(files, link_planted_in_the_project_shares_nothing)
{
	put("~/secret/key", "secret");
	assert_runs("mkdir data; dev-sandbox --ro data -- true; rmdir data");
	assert_runs("dev-sandbox -- ln -s ~/secret data");
	assert_exits("dev-sandbox --ro data -- true", 125, "a link that a sandbox could have made");
}

Test(files, link_planted_in_the_project_does_not_make_git_writable)
{
	put("~/.config/dev-sandbox/config.ini", "[mounts]\nrw = cache -> /cache\n");
	assert_runs("git init -q; mkdir cache; dev-sandbox -- touch /cache/file; rm -r cache");
	assert_exits(
		"dev-sandbox -- ln -s .git cache; dev-sandbox -- touch /cache/hooks/pre-commit",
		125, "a link that a sandbox could have made");
}

Test(files, link_planted_in_the_home_is_not_followed_at_the_next_start)
{
	put("~/.cache/tool/file", "host's");
	assert_runs(
		"mkdir ~/victim; dev-sandbox -- ln -sT ~/victim ~/.planted; mkdir -p ~/.planted/tool");
	assert_runs(
		"dev-sandbox --ro ~/.planted/tool -c 'test -d ~/.planted/tool && test -L ~/.planted.moved-*'");
	assert_prints("ls ~/victim", "");
}

Test(files, home_behind_a_link_works)
{
	assert_prints(
		"ln -s tester /home/alias; HOME=/home/alias dev-sandbox -c 'cd; touch note; pwd; pwd -P'",
		"/home/alias\n" TEST_HOME);
}

Test(files, own_files_are_never_writable)
{
	put("~/.config/dev-sandbox/config.ini", "");
	assert_runs("cp -R $STAGE/{bin,libexec,share} .; mkdir -p ~/.local");
	assert_runs(
		"bin/dev-sandbox --rw ~/.config --rw ~/.local -- touch ~/.config/other ~/.local/other bin/other");
	assert_fails("bin/dev-sandbox -- touch share/dev-sandbox/profiles/base.ini", "Read-only");
	assert_fails("bin/dev-sandbox -- touch libexec/dev-sandbox/command", "Read-only");
	assert_fails("bin/dev-sandbox -- rm bin/dev-sandbox", "busy");
	assert_fails("bin/dev-sandbox -- ln -sfT /bin/sh bin/dev-sandbox-claude", "busy");
	assert_fails("bin/dev-sandbox -- mv share elsewhere", "busy");
	assert_fails("dev-sandbox --rw ~/.config -- touch ~/.config/dev-sandbox/config.ini",
		     "Read-only");
	assert_fails("dev-sandbox --rw ~/.local -- ls ~/.local/state/dev-sandbox",
		     "Permission denied");
}

Test(files, configuration_cannot_be_created_from_inside)
{
	assert_fails(
		"mkdir ~/.config; dev-sandbox --rw ~/.config -c 'mkdir -p ~/.config/dev-sandbox/profiles'",
		"Read-only");
	assert_prints("ls -A ~/.config", "");
}

Test(files, profile_linked_into_the_project_is_read_only)
{
	put("mine.ini", "");
	assert_runs(
		"mkdir -p ~/.config/dev-sandbox/profiles; ln -s $PWD/mine.ini ~/.config/dev-sandbox/profiles/");
	assert_fails("dev-sandbox -c 'echo x >>mine.ini'", "Read-only");
}

Test(files, accounts_survive_the_host_rewriting_its_own)
{
	sh_admin("own_etc");
	assert_prints(
		"dev-sandbox -c 'touch up; until test -e go; do sleep 0.02; done; id -un; id -gn; wc -l </etc/passwd; getent hosts sandbox | wc -l' &"
		"await test -e up; for file in passwd group hosts; do echo >/etc/new; mv /etc/new /etc/$file; done; touch go; wait $!",
		"tester\ntester\n3\n1");
}

Test(files, hosts_name_server_follows_the_host_and_cannot_be_changed)
{
	sh_admin(
		"own_etc; echo 'nameserver 192.0.2.53' >/home/resolver; ln -sf /home/resolver /etc/resolv.conf");
	assert_prints("dev-sandbox up --net host; dev-sandbox exec cat /etc/resolv.conf",
		      "nameserver 192.0.2.53");
	assert_prints("echo 'nameserver 192.0.2.5' >/etc/new; mv /etc/new /etc/resolv.conf\n"
		      "await 'dev-sandbox exec cmp - /etc/resolv.conf </etc/resolv.conf'\n"
		      "dev-sandbox exec cat /etc/resolv.conf",
		      "nameserver 192.0.2.5");
	assert_fails("dev-sandbox exec tee /etc/resolv.conf </dev/null", "Read-only file system");
}

Test(files, user_whom_the_host_does_not_list_has_an_account)
{
	sh_admin("own_etc; sed -i /tester/d /etc/passwd /etc/group");
	assert_prints("dev-sandbox -c 'id -un; getent passwd $(id -u) | cut -d: -f6'",
		      "user\n" TEST_HOME);
}

Test(files, etc_with_mounts_in_it_works)
{
	sh_admin(
		"echo mounted >/home/file; mount --bind /home/file /etc/hosts; own_etc; touch /etc/extra; mount --bind /home/file /etc/extra");
	assert_prints("dev-sandbox -c 'cat /etc/extra; id -un'", "mounted\ntester");
	assert_fails("dev-sandbox -- touch /etc/new", "Read-only file system");
}

Test(files, unrelated_mounts_are_left_alone)
{
	sh_admin("for i in $(seq 200); do mkdir /home/m$i; mount -t tmpfs none /home/m$i; done");
	assert_prints(
		"strace -f -o ~/trace dev-sandbox -- grep -c /home/m /proc/self/mountinfo || grep -c '/home/m[0-9]' ~/trace || true",
		"0\n0");
}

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
