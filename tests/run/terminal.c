/* The sandbox's terminal, as a user at a real one meets it. */
#include "support/world.h"

#define SHELL_STARTED "term_start; term_type dev-sandbox; term_await '^[(]sandbox'; "

Test(terminal, is_the_sandboxs_own_and_follows_the_size)
{
	assert_runs(
		SHELL_STARTED
		"term_type 'ls /dev/pts | xargs; stty size'; term_await '^0 ptmx$'; term_await '^40 100$'");
	assert_runs(
		"tmux resize-window -x 90 -y 30; await \"term_type 'stty size'; term_shows '^30 90$'\"");
}

Test(terminal, prompt_shows_the_sandbox_and_the_branch_in_each_shell)
{
	assert_runs("git init -q -b '$(touch${IFS}ran)%n'; term_start");
	assert_runs("for shell in bash zsh fish dash; do SHELL=$(command -v $shell) || continue\n"
		    "term_type \"SHELL=$SHELL dev-sandbox; clear; echo left-$shell\"\n"
		    "term_await '^[(]sandbox [$][(]touch[$][{]IFS[}]ran[)]%n[)] '\n"
		    "term_type exit; term_await \"^left-$shell\"; done; test ! -e ran");
}

Test(terminal, job_control_works_in_the_shell)
{
	assert_runs(
		SHELL_STARTED
		"term_type 'sleep 1001'; await sleeping\n"
		"term_keys C-z; term_await Stopped; term_type fg; await sleeping S\n"
		"term_keys C-c; await ! sleeping; term_type 'echo $DEV_SANDBOX'; term_await 'enabled$'");
}

Test(terminal, suspending_the_command_returns_to_the_hosts_shell)
{
	assert_runs("term_start; term_type 'dev-sandbox -- sleep 1001'; await sleeping\n"
		    "term_keys C-z; term_await Stopped; sleeping T\n"
		    "term_type 'fg; echo status $?'; await sleeping S\n"
		    "pkill -f '^sleep 1001'; term_await 'status 143'");
}

Test(terminal, raw_program_can_stop_itself_and_come_back)
{
	put("keys.py",
	    "import os, signal, tty\n"
	    "tty.setraw(0)\n"
	    "print('ready', end='\\r\\n')\n"
	    "while (key := os.read(0, 1)) != b'q':\n"
	    "    os.kill(os.getpid(), signal.SIGSTOP) if key == b'\\x1a' else print(key, end='\\r\\n')\n");
	assert_runs(
		"term_start; term_type 'stty -g >before; dev-sandbox -- python3 keys.py'; term_await ^ready\n"
		"term_keys C-c; term_await x03; term_keys C-z; term_await Stopped\n"
		"term_type 'fg; stty -g >after'; await 'ps -o stat= -C python3 | grep S'\n"
		"term_keys k; term_await \"^b'k'\"; term_keys q; await cmp before after");
}

Test(terminal, interrupt_ends_a_loop_in_a_script)
{
	put("loop",
	    "for i in 1 2; do dev-sandbox -c \"$1; echo round-$i; touch up$i; exec sleep 1001\"; done");
	assert_runs(
		"term_start; for first in true 'stty -echo'; do\n"
		"term_type \"bash loop '$first'\"; term_await ^round-1; await sleeping; term_keys C-c\n"
		"await '! pgrep -f \"^bash loop\"'; test ! -e up2; term_type clear; await '! term_shows round'; done");
}

Test(terminal, sandbox_cannot_interrupt_the_script_around_it)
{
	put("script", "dev-sandbox -c 'stty -echo; kill -INT 0'; echo survived $?");
	assert_runs("term_start; term_type 'bash script'; term_await '^survived 130'");
}

Test(terminal, typed_ahead_line_goes_to_the_hosts_shell)
{
	/* The pause gives the relay time to take the line, were it so inclined. */
	assert_runs(
		"term_start; term_type \"dev-sandbox -c 'touch up; until test -e go; do sleep 0.02; done'\"\n"
		"await test -e up; term_type 'echo ahead-${DEV_SANDBOX-host}'; sleep 0.3; touch go; term_await '^ahead-host'");
}

Test(terminal, line_goes_to_a_command_that_reads_it_and_is_echoed_once)
{
	assert_runs(
		"term_start; term_type \"dev-sandbox -c 'touch up; read a; read -t 99 b; echo got \\$a \\$b; wc -c'\"\n"
		"await test -e up; term_type first; term_type second; term_await '^got first second'\n"
		"term_keys x C-d C-d; term_await '^x1$'; [ $(term_screen | grep -c ^first) = 1 ]");
}

Test(terminal, pager_after_the_sandbox_keeps_the_keyboard)
{
	assert_runs("term_start; term_type \"dev-sandbox -c 'seq 500; sleep 1001' | less\"\n"
		    "term_await '^39$'; term_keys Space; term_await '^78$'");
}

Test(terminal, program_reads_keys_while_its_output_is_piped)
{
	put("key.py",
	    "import os, tty\ntty.setraw(0)\nopen('up', 'w')\nprint('key', os.read(0, 1))\n");
	assert_runs(
		"term_start; term_type 'dev-sandbox -- python3 key.py | cat'; await test -e up\n"
		"term_keys k; term_await \"key b'k'\"");
}

Test(terminal, background_sandbox_reads_nothing_that_is_typed)
{
	assert_runs(
		"term_start; term_type \"dev-sandbox -c 'touch up; head -1 >read' &\"; await test -e up\n"
		"term_type 'echo for-$((1 + 1))'; term_await '^for-2'; test ! -s read\n"
		"term_type 'fg; echo ended-$?'; await 'ps -o stat= -C dev-sandbox | grep +'\n"
		"term_type mine; term_await ended-0; grep -x mine read");
}

Test(terminal, output_arrives_byte_for_byte)
{
	put("show",
	    "seq 20000; yes '' | head -n 50000; printf '\\033]2;title\\007wide: \\344\\270\\226\\r\\n'");
	put("record.py", "import os, pty, sys\n"
			 "pid, fd = pty.fork()\n"
			 "if not pid: os.execvp(sys.argv[1], sys.argv[1:])\n"
			 "try:\n"
			 "    while True: os.write(1, os.read(fd, 999))\n"
			 "except OSError: pass\n");
	assert_runs(
		"python3 record.py sh show >~/outside; python3 record.py dev-sandbox -- sh show >~/inside; cmp ~/outside ~/inside");
}

Test(terminal, closing_it_ends_the_sandbox)
{
	assert_runs(SHELL_STARTED
		    "term_type 'sleep 1001'; await sleeping\n"
		    "tmux kill-server; await '! pgrep -f \"^(sleep 1001|dev-sandbox)\"'");
}
