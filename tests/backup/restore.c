/* dev-sandbox restore */
#include "backup/archive.h"

#define SAVE_OLD LIB "remember old; dev-sandbox backup ~/b >/dev/null; remember new; "
#define UNCHANGED LIB "recall; ls -A $states/unfinished; test ! -e $(state)/replaced"

Test(restore, keeps_what_it_replaces_and_can_be_undone)
{
	assert_prints(SAVE_OLD
		      "dev-sandbox restore ~/b; recall; "
		      "cat $(state)/replaced/*/homes/shell/memory; "
		      "dev-sandbox restore --undo; recall; dev-sandbox restore --undo; recall",
		      "old\nnew\nnew\nold");
}

Test(restore, neither_grants_nor_withdraws_trust)
{
	put(".dev-sandbox.ini", "[sandbox]\nhostname = trusted\n");
	assert_prints("dev-sandbox trust >&2; " SAVE_OLD
		      "dev-sandbox restore ~/b; dev-sandbox -- uname -n",
		      "trusted");
	assert_exits("dev-sandbox destroy --force; dev-sandbox restore ~/b; dev-sandbox -- true",
		     125, "dev-sandbox trust");
}

Test(restore, changes_nothing_unless_all_of_the_archive_is_sound)
{
	assert_runs("dev-sandbox -c 'head -c 1M /dev/urandom >~/zz'; " SAVE_OLD
		    "head -c -2 ~/b >~/short; cp ~/b ~/flipped; "
		    "printf XXXX | dd of=~/flipped bs=1 seek=500000 conv=notrunc; "
		    "tar --zstd -cf ~/foreign /etc/passwd; : >~/empty; mkfifo ~/fifo");
	assert_exits("dev-sandbox restore ~/short", 125, "cut short");
	assert_exits("dev-sandbox restore ~/flipped", 125, "checksum");
	assert_exits("dev-sandbox restore ~/foreign", 125, "not made by");
	assert_exits("dev-sandbox restore ~/empty", 125, "not made by");
	assert_exits("dev-sandbox restore /etc/passwd", 125, "not made by");
	assert_exits("dev-sandbox restore ~/fifo", 125, "not a regular file");
	assert_exits(LIB "FORMAT=2 forge ''; dev-sandbox restore ~/forged.tar.zst", 125,
		     "from a newer dev-sandbox");
	assert_prints(UNCHANGED, "new");
	assert_prints(LIB "cat ~/b | dev-sandbox restore -; recall", "old");
}

Test(restore, writes_nothing_but_the_carried_parts)
{
	static const char *const cases[][2] = {
		{ "add('/home/tester/out/new')", "which no backup has" },
		{ "add('@/trust/latest')", "which no backup has" },
		{ "add('@/guard/baseline')", "which no backup has" },
		{ "add('@/guard/accepted/1')", "which no backup has" },
		{ "add('@/copies/one/journal/1')", "which no backup has" },
		{ "add('@/guard/held/1/instead')", "which no backup has" },
		{ "add('@/guard/rejected/1/instead')", "which no backup has" },
		{ "add('@/guard/own/1/seen')", "which no backup has" },
		{ "add('@/agent/claude/settings/stamp')", "which no backup has" },
		{ "add('@/copies/.applied/record')", "which no backup has" },
		{ "add('@/placeholders')", "which no backup has" },
		{ "add('@/homes', type=SYMTYPE, linkname='/home/tester/out')",
		  "which no backup has" },
		{ "add('@/guard/held/./1/instead')", "a place of its own" },
		{ "add('@/guard/held//1/instead')", "a place of its own" },
		{ "add('@/homes/../trust/latest')", "a place of its own" },
		{ "add('@/homes/' + '../' * 6 + 'out/new')", "a place of its own" },
		{ "add('@/homes/l', type=SYMTYPE, linkname='/home/tester/out'); add('@/homes/l/new')",
		  "a place of its own" },
		{ "add('@/homes/h', type=LNKTYPE, linkname='/home/tester/out/file')", "hard link" },
		{ "add('@/network.log'); add('@/homes/h', type=LNKTYPE, linkname='projects/any/network.log')",
		  "hard link" },
		{ "add('@/homes/l', type=SYMTYPE, linkname='/home/tester/out');"
		  "add('@/homes/h', type=LNKTYPE, linkname='projects/any/homes/l/file')",
		  "a place of its own" },
		{ "add('@/homes/disk', type=BLKTYPE, devmajor=8)", "not permitted" },
		{ "add('projects/other/project')", "more than 1" },
	};

	put("~/out/file", "mine");
	assert_runs(LIB "remember new");
	for (size_t i = 0; i < COUNT(cases); i++)
		assert_exits(text_format(LIB "forge \"%s\"; dev-sandbox restore ~/forged.tar.zst",
					 cases[i][0]),
			     125, cases[i][1]);
	assert_exits(LIB "OF=/home/../x forge ''; dev-sandbox restore ~/forged.tar.zst", 125,
		     "names the project");
	assert_prints(UNCHANGED, "new");
	assert_prints(LIB
		      "forge \"add('@/homes/f', type=SYMTYPE, linkname='/home/tester/out/file');"
		      "add('@/homes/f', 'theirs', mode=0o6755)\"\n"
		      "dev-sandbox restore ~/forged.tar.zst; stat -c %a $(state)/homes/f\n"
		      "ls ~/out; stat -c %h ~/out/file; cat ~/out/file",
		      "755\nfile\n1\nmine");
}

Test(restore, sets_no_attribute_but_the_users)
{
	need("touch probe; python3 -c 'import os; os.setxattr(\"probe\", \"user.a\", b\"\")'",
	     "a file system with user attributes");
	assert_prints(LIB "forge \"add('@/homes/f', pax_headers={'SCHILY.xattr.user.a': 'b',"
			  "'SCHILY.xattr.security.capability': '\\0\\0\\0\\2' + '\\1' * 16})\"\n"
			  "dev-sandbox restore ~/forged.tar.zst\n"
			  "python3 -c 'import os, sys; print(*os.listxattr(sys.argv[1]))' "
			  "$(state)/homes/f | grep -oE 'user.a|capability'",
		      "user.a");
}

Test(restore, survives_being_killed)
{
	assert_prints("dev-sandbox -c 'head -c 2M /dev/urandom >~/zz'; " SAVE_OLD
		      "mkfifo ~/pipe; dev-sandbox restore - <~/pipe & exec 3>~/pipe\n"
		      "head -c 1M ~/b >&3; await test -e $states/unfinished/0/homes/shell/zz\n"
		      "kill -9 $!; wait; recall; dev-sandbox restore ~/b; recall\n"
		      "ls -A $states/unfinished",
		      "new\nold");
}

Test(restore, killed_at_any_rename_loses_nothing)
{
	assert_runs(
		SAVE_OLD
		"for call in renameat:when=1 renameat2:when={1,2,3}; do\n"
		"  remember $call\n"
		"  strace -fo /dev/null -e inject=$call:signal=KILL dev-sandbox restore ~/b || :\n"
		"  recall | grep -xe old -e $call; dev-sandbox restore ~/b\n"
		"  test $(recall) = old; grep -x $call $(state)/replaced/*/homes/shell/memory\n"
		"done");
}

Test(restore, survives_a_full_disk)
{
	sh_admin("mkdir ~/.local; mount -t tmpfs -o size=3m none ~/.local");
	assert_runs("dev-sandbox -c 'head -c 2M /dev/urandom >~/large'; " SAVE_OLD);
	assert_exits("dev-sandbox restore ~/b", 125, "No space left");
	assert_prints(UNCHANGED, "new");
}

Test(restore, leaves_a_running_sandbox_alone)
{
	assert_runs(SAVE_OLD "start_sandbox");
	assert_exits("dev-sandbox restore ~/b", 125, "dev-sandbox stop");
	assert_prints(UNCHANGED, "new");
}

Test(restore, gives_each_project_its_own_from_a_backup_of_all)
{
	assert_prints(
		LIB
		"remember first; mkdir ~/other; cd ~/other; remember second; cd\n"
		"dev-sandbox backup --all ~/b >/dev/null; rm -r $states; dev-sandbox restore b\n"
		"cd ~/project; recall; cd ~/other; recall",
		"first\nsecond");
}

Test(restore, goes_to_another_project_only_if_that_is_meant)
{
	assert_runs(SAVE_OLD "mkdir ~/other ~/third");
	assert_exits("cd ~/other; dev-sandbox restore ~/b", 125, "--project DIR");
	assert_prints(LIB "cd ~/other; dev-sandbox restore --project . ~/b; recall; "
			  "cd ~/project; recall",
		      "old\nnew");
	assert_prints(LIB "OF=/gone forge \"add('@/homes/shell/memory', 'moved')\"; cd ~/third; "
			  "dev-sandbox restore ~/forged.tar.zst; recall",
		      "moved");
}

Test(restore, reclaims_the_state_of_a_project_that_moved)
{
	assert_runs(LIB "mkdir ~/a; cd ~/a; remember mine");
	assert_exits("dev-sandbox restore --moved ~/a", 125, "is still there");
	assert_exits("dev-sandbox restore --moved ~/never", 125, "destroy --list");
	assert_prints(LIB "mv ~/a ~/b; ln -s b ~/a; cd ~/b; remember since\n"
			  "dev-sandbox restore --moved ../a; recall\n"
			  "dev-sandbox destroy --list | awk '{ print $2, $3 }'\n"
			  "dev-sandbox restore --undo; recall",
		      "mine\npresent " TEST_HOME "/b\nsince");
}

Test(restore, brings_back_held_changes_but_accepts_none)
{
	assert_prints(
		"git init -q; dev-sandbox -c 'echo one >.mcp.json'; dev-sandbox review --accept >&2\n"
		"rm .mcp.json; dev-sandbox -c 'echo two >.mcp.json'; dev-sandbox backup ~/b >&2\n"
		"dev-sandbox destroy --force >&2; dev-sandbox restore ~/b\n"
		"dev-sandbox review --accept >&2; cat .mcp.json; rm .mcp.json\n"
		"dev-sandbox -c 'echo one >.mcp.json'; ls -A",
		"two\n.git");
}

Test(restore, takes_one_project_from_a_backup_of_all)
{
	assert_prints(LIB
		      "remember old; mkdir ~/other ~/third; (cd ~/other; remember old)\n"
		      "dev-sandbox backup --all ~/b >&2; remember new; cd ~/other; remember new\n"
		      "dev-sandbox restore --project . ~/b; recall; cd ~/project; recall",
		      "old\nnew");
	assert_exits("dev-sandbox restore --project ~/third ~/b", 125, "has nothing of");
}

Test(restore, brings_back_an_unapplied_copy_of_which_destroy_warns)
{
	assert_prints(
		"git init -q; echo old >file; echo gone >other\n"
		"dev-sandbox --copy -c 'echo new >file; rm other'; dev-sandbox backup ~/b >&2\n"
		"dev-sandbox destroy --force | grep -c 'never applied'; dev-sandbox restore ~/b\n"
		"dev-sandbox apply >&2; ls; cat file",
		"1\nfile\nnew");
}

Test(restore, lets_a_copy_be_applied_in_a_project_that_moved)
{
	assert_prints("mkdir ~/a; cd ~/a; git init -q; echo old >file\n"
		      "dev-sandbox --copy -c 'echo new >file'; mv ~/a ~/b; cd ~/b\n"
		      "dev-sandbox restore --moved ~/a; dev-sandbox apply >&2; cat file",
		      "new");
}

Test(restore, brings_no_copy_into_use_that_reaches_beyond_the_project)
{
	assert_runs(
		LIB
		"forge \"\n"
		"def copy(name, field): add('@/copies/%s/record' % name, "
		"'dev-sandbox copy 1\\nn%s\\0%s\\0' % (name, field))\n"
		"copy('layer', 'l../.ssh'); copy('history', 'r/srv/git'); copy('unguarded', 'gs*')\"\n"
		"dev-sandbox restore ~/forged.tar.zst");
	assert_exits("dev-sandbox apply layer", 125, "reaches beyond the project");
	assert_exits("dev-sandbox apply history", 125, "reaches beyond the project");
	assert_exits("dev-sandbox apply unguarded", 125, "reaches beyond the project");
}

Test(restore, brings_back_the_copy_of_a_linked_work_tree)
{
	assert_prints(
		"git init -q; git -c user.name=a -c user.email=a@b commit -qm a --allow-empty\n"
		"git worktree add -q ~/linked; cd ~/linked; dev-sandbox --copy -c 'echo new >file'\n"
		"dev-sandbox backup ~/b >&2; dev-sandbox destroy --force >&2\n"
		"dev-sandbox restore ~/b; dev-sandbox apply >&2; cat file",
		"new");
}

Test(restore, of_a_file_that_a_sandbox_can_change_reaches_no_other_project_unasked)
{
	assert_runs(LIB
		    "remember old; mkdir ~/other; (cd ~/other; remember old)\n"
		    "dev-sandbox backup --all ~/all; cp ~/all all; ln -s ~/all link; cd ~/other\n"
		    "dev-sandbox backup ~/project/one; remember new");
	assert_exits("dev-sandbox restore all", 125, "pass --all");
	assert_exits("dev-sandbox restore link", 125, "pass --all");
	assert_exits("cd; dev-sandbox restore project/one", 125, "pass --all");
	assert_prints(LIB "dev-sandbox restore --project . all; (cd ~/other; recall)\n"
			  "dev-sandbox restore --all all; cd ~/other; recall",
		      "new\nold");
}
