/* The log, the summary at exit, `allow` and `explain`. */
#include "internet.h"

TestSuite(net_visible, .init = usual_internet);

Test(net_visible, the_log_outlasts_the_run_and_counts_repeats)
{
	net_prints(
		"dev-sandbox log --json; for run in 1 2; do inside 'probe connect 203.0.113.10:80 "
		"203.0.113.10:80 203.0.113.10:81 git.corp.test:22' >/dev/null; done; "
		"dev-sandbox log --json | jq -c '.[] | del(.first, .last, .allowed_since) | [.[]]' | sort",
		"[]\n"
		"[\"failed\",\"failed\",\"tcp\",null,\"203.0.113.10\",81,2,null]\n"
		"[\"reached\",null,\"tcp\",null,\"203.0.113.10\",80,4,null]\n"
		"[\"refused\",\"private\",\"tcp\",\"git.corp.test\",\"10.1.0.5\",22,2,\"git.corp.test:22\"]");
	net_runs(
		"dev-sandbox log | grep -E ' 2  refused  tcp git.corp.test:22 .* private or local network$'");
	net_prints("mkdir ~/other; cd ~/other; dev-sandbox log --json", "[]");
}

Test(net_visible, refusals_are_summed_up_with_options_that_work)
{
	net_prints(
		"script='probe connect site.test:7 [fd00::5]:7'; "
		"inside --net allowlist \"$script\" 2>/home/said; cat /home/said; "
		"eval inside --net allowlist \"$(sed -n 's/.*that://p' /home/said)\" '\"$script\"' 2>&1",
		"unknown ECONNREFUSED\n"
		"dev-sandbox: the network refused site.test, [fd00::5]:7 (`dev-sandbox log` says why)\n"
		"dev-sandbox: to allow that: --allow site.test --allow '[fd00::5]:7'\nopen open");
}

Test(net_visible, many_refusals_still_take_two_lines)
{
	net_prints(
		"inside 'probe connect 10.1.0.5:{1..3000} >/dev/null' 2>&1 | cut -c1-100",
		"dev-sandbox: the network refused 10.1.0.5:1, 10.1.0.5:2, 10.1.0.5:3 and at least 97 more (`dev-sandb\n"
		"dev-sandbox: to allow that: --allow 10.1.0.5:1 --allow 10.1.0.5:2 --allow 10.1.0.5:3");
	net_prints("dev-sandbox log --json | jq length", "3000");
}

Test(net_visible, allow_takes_effect_in_the_running_sandbox)
{
	net_prints(
		"enter --net allowlist; dev-sandbox allow 172.16.0.5; "
		"try='probe connect 172.16.0.5:7 site.test:7 10.1.0.5:7 localhost:5432'; tell \"$try\"; "
		"dev-sandbox allow site.test 10.1.0.5:7 localhost:5432; tell \"$try\"; leave; "
		"cat /home/said; inside --net allowlist \"$try\"",
		"open unknown ECONNREFUSED ECONNREFUSED\nopen open open open\n"
		"ECONNREFUSED unknown ECONNREFUSED ECONNREFUSED");
	net_fails("dev-sandbox allow site.test", "no sandbox with a private network is running");
}

Test(net_visible, allow_save_keeps_the_rule_and_the_rest_of_the_file)
{
	net_prints(
		"printf '[env]\\r\\nA = b' >.dev-sandbox.ini; dev-sandbox trust >/dev/null; "
		"for rule in git.corp.test git.corp.test https://10.1.0.5/; do "
		"dev-sandbox allow --save $rule; done; cat .dev-sandbox.ini; "
		"inside 'probe connect git.corp.test:7'",
		"[env]\r\nA = b\r\n\r\n[network]\r\nallow = git.corp.test\r\nallow = 10.1.0.5:443\r\nopen");
}

Test(net_visible, the_sandbox_cannot_change_its_own_policy)
{
	net_fails("inside --ro \"$STAGE\" \"$STAGE/bin/dev-sandbox allow 10.1.0.5\"",
		  "run 'dev-sandbox allow' on the host");
	net_fails("inside 'ip route flush table all'", "Operation not permitted");
	net_runs("inside 'printf \"[network]\\nallow = 10.0.0.0/8\\n\" >.dev-sandbox.ini'");
	net_fails("dev-sandbox allow --save site.test", "changes that you have not accepted");
	net_fails("inside true", "trust");
}

Test(net_visible, explain_gives_the_rule_or_the_remedy)
{
	net_prints(
		"for to in 203.0.113.10 git.corp.test:22 localhost:5432 nowhere.test; do "
		"dev-sandbox explain $to; done; dev-sandbox --allow 10.0.0.0/8 explain git:22; "
		"dev-sandbox --net allowlist explain site.test:443 --json | jq -c '[.[]]'",
		"203.0.113.10: reachable: on the internet\n"
		"git.corp.test:22 at 10.1.0.5: refused: on a private or local network; "
		"--allow git.corp.test:22 opens it\n"
		"localhost:5432: refused: the sandbox's own loopback; --host-port 5432 puts the "
		"host's there\n"
		"nowhere.test: not found: the host cannot look this name up\n"
		"git:22 at 10.1.0.5: reachable: allowed as 10.0.0.0/8 by --allow\n"
		"[\"site.test:443\",false,\"not on the allowlist; --allow site.test:443 opens it\",[]]");
}

Test(net_visible, a_bad_rule_names_its_file_and_line)
{
	put("~/.config/dev-sandbox/config.ini",
	    "[network]\nallow = site.test\nallow = .corp.test\n");
	net_fails("inside true",
		  "config.ini:3: \".corp.test\" starts with a dot; write *.corp.test");
	put("~/.config/dev-sandbox/config.ini", "[network]\nhost-port = postgres\n");
	net_fails("inside true", "config.ini:2: \"postgres\" is not a port");
}
