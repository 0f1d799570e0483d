/* hide and private. */
#include "support/world.h"

#define PAUSE "touch up; until test -e go; do sleep 0.02; done; "
#define COMMIT                                                                                     \
	"git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm all"

Test(hide, file_and_directory_cannot_be_read_changed_or_removed)
{
	put(".env", "secret");
	put("keys/key", "secret");
	assert_prints("dev-sandbox -- cat .env", "secret");
	assert_fails("dev-sandbox --hide .env -- cat .env", "Permission denied");
	assert_fails("dev-sandbox --hide .env -- chmod 644 .env", "Read-only");
	assert_fails("dev-sandbox --hide .env -- mv .env other", "busy");
	assert_fails("dev-sandbox --hide keys -- cat keys/key", "Permission denied");
	assert_prints("cat .env", "secret");
}

Test(hide, pattern_matches_and_a_missing_path_is_an_error_only_as_an_option)
{
	assert_runs("mkdir a; touch a/1.pem a/.2.pem a/3.txt");
	assert_prints("dev-sandbox --hide '*/*.pem' -- find a -type f -readable", "a/3.txt");
	assert_exits("dev-sandbox --hide typo -- true", 125, "cannot hide");
	put("~/.config/dev-sandbox/config.ini", "[mounts]\nhide = typo\n");
	assert_prints("dev-sandbox -- ls; ls", "a\na");
}

Test(hide, closing_a_directory_uncovers_nothing_at_the_next_start)
{
	put("keys/a.pem", "secret");
	put("real", "secret");
	put("~/.config/dev-sandbox/config.ini", "[mounts]\nhide = keys/*.pem\nhide = links/key\n");
	assert_runs("mkdir links; ln -s ../real links/key");
	assert_exits("dev-sandbox -- chmod 300 keys; dev-sandbox -- cat keys/a.pem", 125,
		     "/keys is closed to you");
	assert_exits("chmod 700 keys; dev-sandbox -- chmod 0 links; dev-sandbox -- cat real", 125,
		     "/links is closed to you");
	assert_prints("chmod 700 links; dev-sandbox -- find keys real -readable", "keys");
}

Test(hide, holds_under_another_name_and_through_a_link)
{
	put("~/data/key", "secret");
	put("real", "secret");
	assert_fails("dev-sandbox --ro-bind ~/data /data --hide ~/data/key -- cat /data/key",
		     "Permission denied");
	assert_fails("dev-sandbox --ro ~/data/key --hide ~/data -- cat ~/data/key",
		     "Permission denied");
	assert_fails("ln -s real link; dev-sandbox --hide link -- cat real", "Permission denied");
	assert_fails("dev-sandbox --hide link -- rm link", "busy");
}

Test(hide, later_share_of_the_same_path_outranks_it)
{
	put("~/data/key", "shared");
	assert_prints("dev-sandbox --ro ~/data --hide ~/data/key --ro ~/data/key -- cat ~/data/key",
		      "shared");
	assert_fails("dev-sandbox --ro ~/data --ro ~/data/key --hide ~/data/key -- cat ~/data/key",
		     "Permission denied");
}

Test(hide, parent_cannot_be_renamed_but_files_move_in_and_out_of_it)
{
	put("config/deep/key", "secret");
	assert_runs(
		"dev-sandbox --hide config/deep/key -- python3 -c \"import os; open('a', 'w'); os.rename('a', 'config/deep/a')\"");
	assert_fails("dev-sandbox --hide config/deep/key -- mv config other", "busy");
	assert_fails(
		"dev-sandbox --hide config/deep/key --with nested -- bwrap --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 --bind . /p /usr/bin/mv /p/config /p/other",
		"busy");
}

Test(hide, nested_namespace_cannot_uncover)
{
	put(".env", "secret");
	assert_fails("dev-sandbox --hide .env --with nested -- unshare -Urm umount .env", "umount");
	assert_prints("dev-sandbox --hide .env --with nested -- unshare -Urm cat .env", "");
}

Test(hide, holds_after_an_editor_replaces_the_file)
{
	put("config/key", "old");
	assert_runs(
		"dev-sandbox up --hide config/key; for i in 1 2 3; do echo new >~/new; mv ~/new config/key; await '! dev-sandbox exec cat config/key'; done");
	assert_fails("dev-sandbox exec cat config/key", "Permission denied");
	assert_runs(
		"mv config ~/old; mkdir config; echo newer >config/key; await '! dev-sandbox exec cat config/key'");
	assert_fails("dev-sandbox exec mv config other", "busy");
}

Test(hide, sandbox_ends_if_the_mount_watcher_dies)
{
	put(".env", "secret");
	assert_exits("dev-sandbox --net none --hide .env -c '" PAUSE
		     "' & await 'test -e up && [ $(pgrep -cP $(pgrep -P $!)) = 2 ]'; pkill -9 -nP $(pgrep -P $!); wait $!",
		     125, "watcher");
}

Test(hide, tracked_file_is_refused)
{
	put("tracked/file", "content");
	assert_runs(COMMIT "; touch untracked; dev-sandbox --hide untracked -- true");
	assert_exits("dev-sandbox --hide tracked/file -- touch ran", 125, "git tracks");
	assert_exits("dev-sandbox --private tracked -- touch ran", 125, "git tracks");
	assert_runs("test ! -e ran");
}

Test(hide, private_directory_is_apart_from_the_hosts_and_kept)
{
	put(".venv/which", "host");
	assert_prints(
		"dev-sandbox --private .venv -c 'ls .venv; echo sandbox >.venv/which'; dev-sandbox --private .venv -- cat .venv/which; cat .venv/which",
		"sandbox\nhost");
}

Test(hide, private_path_may_change_between_directory_and_file)
{
	assert_runs(
		"dev-sandbox --private a -- touch a/kept; touch a; dev-sandbox --private a -- test -f a");
	assert_prints("rm a; dev-sandbox --private a -- ls a", "kept");
}

Test(hide, private_directory_leaves_no_placeholder_even_after_a_kill)
{
	assert_prints("dev-sandbox --private a/b -c 'touch a/b/file; sleep 0.1'; ls -A", "");
	assert_prints(
		"dev-sandbox --private a/b -c '" PAUSE
		"' & await test -e up; kill -9 $!; wait $! || rm up; await 'dev-sandbox -- true; test ! -e a'; ls -A",
		"");
}

Test(hide, devenv_directory_is_private_where_devenv_is_used)
{
	assert_prints("dev-sandbox -- ls -A", "");
	assert_prints(
		"touch devenv.nix; dev-sandbox -- touch .devenv/state; dev-sandbox -- ls .devenv; ls -A",
		"state\ndevenv.nix");
}
