/* dev-sandbox backup */
#include "backup/archive.h"

Test(backup, is_a_private_tar_zst_that_stays_out_of_the_project)
{
	assert_prints(LIB "remember one; file=$(dev-sandbox backup); stat -c %a $file; "
			  "dirname $file; zstd -dc $file | tar -xOf - --wildcards "
			  "dev-sandbox-backup '*/homes/shell/memory'; ls -A",
		      "600\n" TEST_HOME "/.local/state/dev-sandbox/backups\n"
		      "dev-sandbox backup 1\none\none");
}

Test(backup, brings_back_whatever_a_sandbox_can_make)
{
	put("make.py",
	    "import os, socket\n"
	    "os.chdir(os.environ['HOME'])\n"
	    "def write(name, text='x'): open(name, 'w').write(text)\n"
	    "write('plain', 'text' * 100000); write('empty', ''); os.chmod('empty', 0o755)\n"
	    "write(b'\\xff\\n\\x1b[2J'); write('caf\\u00e9'); write('n' * 255)\n"
	    "os.link('plain', 'second'); os.symlink('/etc/passwd', 'link')\n"
	    "os.symlink(b'\\xfe' * 200, 'dangling'); os.mkfifo('fifo')\n"
	    "socket.socket(socket.AF_UNIX).bind('socket'); os.mknod('whiteout', 0o020000)\n"
	    "os.mkdir('shut'); write('shut/in'); os.link('shut/in', 'via')\n"
	    "os.chmod('shut/in', 0); os.chmod('shut', 0)\n"
	    "os.mkdir('opaque'); os.setxattr('opaque', 'user.overlay.opaque', b'y')\n"
	    "os.setxattr('plain', 'user.a=b', b'\\0\\n'); os.chmod('opaque', 0o555)\n"
	    "for name in 'holes', 'hole':\n"
	    "    file = open(name, 'w'); file.seek(1 << 20)\n"
	    "    file.write('data' * (name == 'holes')); file.truncate(1 << 36); file.close()\n"
	    "for level in range(200): os.mkdir('d' * 100); os.chdir('d' * 100)\n"
	    "write('deep'); os.link('deep', 'deep too')\n");
	assert_prints(LIB
		      "dev-sandbox -- python3 make.py; survey $(state)/homes >~/before\n"
		      "dev-sandbox backup ~/b >/dev/null; survey $(state)/homes | cmp - ~/before\n"
		      "dev-sandbox destroy --force >/dev/null; dev-sandbox restore ~/b\n"
		      "survey $(state)/homes | diff - ~/before\n"
		      "du -m $(state)/homes/shell/holes | cut -f1",
		      "1");
}

Test(backup, follows_no_link_and_leaves_out_what_belongs_to_a_run)
{
	put("~/secret/key", "made-up secret");
	assert_prints(
		LIB "start_sandbox 'ln -s ~/secret ~/secret/key /tmp; mv /tmp/{secret,key} ~'\n"
		    "test -d $(state)/run; dev-sandbox backup - | zstd -d >~/tar; end_sandbox\n"
		    "grep -c 'made-up secret' ~/tar || true; tar -tf ~/tar | grep -c /run || true\n"
		    "tar -tf ~/tar | grep -c 'shell/key$'",
		"0\n0\n1");
}

Test(backup, is_whole_while_files_come_and_go)
{
	put("churn.py", "import os\n"
			"os.chdir(os.environ['HOME'])\n"
			"while True:\n"
			"    for n in range(20):\n"
			"        open('f%d' % n, 'w').write('x' * 300000)\n"
			"        os.mkdir('d'); open('d/f', 'w'); os.rename('d', 'e')\n"
			"        os.unlink('e/f'); os.rmdir('e')\n");
	assert_prints(
		LIB
		"remember kept; start_sandbox '(python3 churn.py &)'\n"
		"await test -e $(state)/homes/shell/f19\n"
		"for i in 1 2 3 4 5; do dev-sandbox backup ~/b$i >/dev/null; done; end_sandbox\n"
		"for i in 1 2 3 4 5; do dev-sandbox restore ~/b$i; done; recall",
		"kept");
}

Test(backup, names_what_lies_too_deep_and_saves_the_rest)
{
	assert_runs(LIB "remember kept; dev-sandbox -c 'cd; mkdir -p $(printf d/%.0s {1..1100})'");
	assert_exits("dev-sandbox backup ~/b", 1, "1000 directories deep");
	assert_prints(LIB "dev-sandbox destroy --force >&2; dev-sandbox restore ~/b; recall",
		      "kept");
}

Test(backup, stays_readable_whatever_attributes_a_file_has)
{
	put("mark.py",
	    "import os, sys\n"
	    "open(sys.argv[1], 'w')\n"
	    "for n in range(40): os.setxattr(sys.argv[1], 'user.%d' % n, b'x' * 60000)\n");
	sh_admin("mkdir ~/.local; mount -t tmpfs none ~/.local");
	need("python3 mark.py ~/.local/probe", "a tmpfs with user attributes");
	assert_exits(LIB
		     "remember kept; dev-sandbox -- python3 mark.py ~/file; dev-sandbox backup ~/b",
		     1, "attributes beyond");
	assert_prints(LIB "remember new; dev-sandbox restore ~/b; recall", "kept");
}

Test(backup, replaces_a_file_only_when_told_and_never_through_a_link)
{
	assert_runs(LIB "remember one; echo mine >~/b; mkdir ~/real; ln -s ~/b link; "
			"ln -s ~/real directory; ln -s ~/real ~/own");
	assert_exits("dev-sandbox backup ~/b", 125, "pass --force");
	assert_exits("dev-sandbox backup --force link", 125, "not a regular file");
	assert_exits("dev-sandbox backup directory/b", 125, "a link that a sandbox can change");
	assert_prints("cat ~/b; ls ~/real; dev-sandbox backup ~/own/b",
		      "mine\n" TEST_HOME "/real/b");
	assert_runs("dev-sandbox backup --force ~/b && zstd -t ~/b");
	assert_runs("dev-sandbox backup here 2>&1 | grep 'lies in a project'");
}

Test(backup, is_not_put_into_the_state_that_it_saves)
{
	assert_exits(LIB "remember one; dev-sandbox backup $(state)/homes/shell/b", 125,
		     "lies in the state that is being saved");
	assert_prints(LIB "dev-sandbox backup $states/b", TEST_HOME "/.local/state/dev-sandbox/b");
}

Test(backup, on_a_full_disk_fails_and_leaves_nothing)
{
	sh_admin("mkdir ~/small; mount -t tmpfs -o size=64k none ~/small");
	assert_runs("dev-sandbox -c 'head -c 1M /dev/urandom >~/large'");
	assert_exits("dev-sandbox backup ~/small/b", 125, "No space left");
	assert_prints("ls -A ~/small", "");
}

Test(backup, needs_some_state)
{
	assert_exits("dev-sandbox backup", 125, "has no sandbox state");
	assert_exits("dev-sandbox backup --all", 125, "no project has sandbox state");
}

Test(backup, shows_progress_only_on_a_terminal)
{
	assert_prints(LIB "remember one; dev-sandbox backup ~/b 2>&1", TEST_HOME "/b");
	assert_runs(
		"term_start; term_type 'dev-sandbox backup'; term_await '^dev-sandbox: saved [0-9]+ files'");
	assert_runs(
		"dev-sandbox -c 'head -c 20M /dev/urandom >~/large'; mkfifo ~/slow; exec 3<>~/slow\n"
		"term_type 'dev-sandbox backup - >~/slow'; term_await 'saving... [0-9]+ files'");
}
