/* Standard streams, exit status, signals, and the end of a sandbox. */
#include "support/world.h"

Test(streams, pipes_are_byte_exact)
{
	assert_runs(
		"head -c 9000000 /dev/urandom >~/data; cat ~/data | dev-sandbox -- cat | cmp - ~/data; dev-sandbox -- cat <~/data >~/copy; cmp ~/data ~/copy");
}

Test(streams, output_and_errors_stay_apart_or_in_order)
{
	assert_prints("dev-sandbox -c 'echo out; echo error >&2' 2>~/errors; cat ~/errors",
		      "out\nerror");
	assert_runs(
		"dev-sandbox -c 'for i in $(seq 1 2 999); do echo $i; echo $((i + 1)) >/dev/stderr; done' 2>&1 | cmp - <(seq 1000)");
}

Test(streams, unread_input_stays_for_the_next_reader)
{
	assert_prints("seq 3 | while read -r n; do dev-sandbox -- echo $n; done", "1\n2\n3");
	assert_prints("seq 3 | { dev-sandbox -c 'read n; echo got $n'; cat; }", "got 1\n2\n3");
	assert_prints("seq 3 >~/data; { dev-sandbox -c 'read n; echo got $n'; cat; } <~/data",
		      "got 1\n2\n3");
}

Test(streams, command_cannot_rewind_a_file_past_where_it_began)
{
	assert_prints(
		"seq 3 >~/data; { read -r; dev-sandbox -c 'read -r; seq 99 >/proc/self/fd/0'; cat; } <~/data",
		"2\n3");
}

Test(streams, redirected_files_cannot_be_reopened_with_more_rights)
{
	put("~/input", "original");
	put("~/log", "earlier\n");
	assert_prints("dev-sandbox -c 'echo changed >/proc/self/fd/0; true' <~/input; cat ~/input",
		      "original");
	assert_prints("dev-sandbox -c 'echo later >/proc/self/fd/1' >>~/log; cat ~/log",
		      "earlier\nlater");
	assert_fails("dev-sandbox -- cat /proc/self/fd/0/input <~", "Not a directory");
}

Test(streams, closed_reader_and_full_disk_are_noticed)
{
	assert_prints("dev-sandbox -- yes | head -1; echo ${PIPESTATUS[0]}", "y\n141");
	assert_exits("dev-sandbox -- echo lost >/dev/full", 125, "No space left");
	assert_runs("dev-sandbox -- touch made <&- >&- 2>&-; test -e made");
}

Test(streams, exit_status_is_the_commands)
{
	assert_exits("dev-sandbox -c 'exit 7'", 7, "");
	assert_exits("dev-sandbox -c 'kill -9 $$'", 137, "");
	assert_exits("touch plain; dev-sandbox -- ./plain", 126, "Permission denied");
	assert_exits("dev-sandbox -- no-such-program", 127, "not found");
	assert_prints("dev-sandbox -- true 2>&1", "");
}

Test(streams, signals_reach_the_command)
{
	assert_prints(
		"set -m; for name in TERM INT HUP USR1; do\n"
		"dev-sandbox -c \"trap 'echo $name; exit' $name; touch $name; sleep 99 & wait\" &\n"
		"await test -e $name; kill -$name $!; wait $! || true; done",
		"TERM\nINT\nHUP\nUSR1");
}

Test(streams, orphans_are_reaped_and_nothing_outlives_the_command)
{
	assert_runs(
		"dev-sandbox -c '(sleep 0.01 &); while ps -eo stat,comm | grep -E \"^Z|sleep\"; do :; done; setsid sleep 1001 &'");
	assert_prints("ps -eo comm | grep -cE 'sleep|dev-sandbox' || true", "0");
}

Test(streams, nothing_outlives_a_killed_launcher)
{
	put(".env", "");
	assert_runs(
		"dev-sandbox --hide .env -c 'setsid sleep 1001 & prlimit --pid 1 --nofile=0; kill -CHLD 1; sleep 0.1; touch up; sleep 1002' &\n"
		"await test -e up; kill -9 $!; await '! pgrep \"sleep|dev-sandbox|gateway\"'");
	assert_prints("dev-sandbox ls --json; dev-sandbox -- echo again", "[]\nagain");
}
