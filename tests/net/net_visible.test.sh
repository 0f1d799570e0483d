# shellcheck shell=bash disable=SC2016,SC2119,SC2164
# The log, the summary at exit, `allow` and `explain`.
# shellcheck source=tests/net/lib.sh
. "$STAGE/tests/net/lib.sh"

admin() { make_internet; }

test_the_log_outlasts_the_run_and_counts_repeats() {
	prints '[]' dev-sandbox log --json
	for _ in 1 2; do
		inside 'probe connect 203.0.113.10:{80,80,81} git.corp.test:22'
	done
	dev-sandbox log --json | jq -c '.[] | del(.first, .last) | [.[]]' | sort >/home/got
	diff /home/got - <<-'END'
		["failed","failed","tcp",null,"203.0.113.10",81,2,null,false]
		["reached",null,"tcp",null,"203.0.113.10",80,4,null,false]
		["refused","private","tcp","git.corp.test","10.1.0.5",22,2,"git.corp.test:22",false]
	END
	dev-sandbox log | grep -E ' 2  refused  tcp git.corp.test:22 .* private or local network$'
	mkdir ~/other
	prints '[]' within ~/other dev-sandbox log --json
}

test_refusals_are_summed_up_with_options_that_work() {
	local try='probe connect site.test:7 [fd00::5]:7'
	prints 'unknown ECONNREFUSED' inside --net allowlist "$try" 2>/home/said
	diff /home/said - <<-'END'
		dev-sandbox: the network refused site.test, [fd00::5]:7 (`dev-sandbox log` says why)
		dev-sandbox: to allow that: --allow site.test --allow '[fd00::5]:7'
	END
	prints 'open open' eval "inside --net allowlist $(sed -n 's/.*that://p' /home/said) '$try' 2>&1"
}

test_many_refusals_still_take_two_lines() {
	inside 'probe connect 10.1.0.5:{1..3000}' 2>/home/said
	diff /home/said - <<-'END'
		dev-sandbox: the network refused 10.1.0.5:1, 10.1.0.5:2, 10.1.0.5:3 and at least 97 more (`dev-sandbox log` says why)
		dev-sandbox: to allow that: --allow 10.1.0.5:1 --allow 10.1.0.5:2 --allow 10.1.0.5:3
	END
	prints 3000 eval 'dev-sandbox log --json | jq length'
}

test_allow_takes_effect_in_the_running_sandbox() {
	local try='probe connect 172.16.0.5:7 site.test:7 10.1.0.5:7 localhost:5432'
	enter --net allowlist
	dev-sandbox allow 172.16.0.5
	prints 'open unknown ECONNREFUSED ECONNREFUSED' tell "$try"
	dev-sandbox allow site.test 10.1.0.5:7 localhost:5432
	prints 'open open open open' tell "$try"
	leave
	prints '' cat /home/said
	prints 'ECONNREFUSED unknown ECONNREFUSED ECONNREFUSED' inside --net allowlist "$try"
	fails 'is running in this project' dev-sandbox allow site.test
}

test_allow_save_keeps_the_rule_and_the_rest_of_the_file() {
	printf '[env]\r\nA = b' >.dev-sandbox.ini
	dev-sandbox trust
	for rule in git.corp.test git.corp.test https://10.1.0.5/; do
		dev-sandbox allow --save $rule
	done
	prints $'[env]\r\nA = b\r\n\r\n[network]\r\nallow = git.corp.test\r\nallow = 10.1.0.5:443\r' cat .dev-sandbox.ini
	prints open inside 'probe connect git.corp.test:7'
}

test_the_sandbox_cannot_change_its_own_policy() {
	fails 'on the host' inside --ro "$STAGE" "$STAGE/bin/dev-sandbox allow 10.1.0.5"
	fails 'Operation not permitted' inside 'ip route flush table all'
	inside 'printf "[network]\nallow = 10.0.0.0/8\n" >.dev-sandbox.ini'
	fails 'changes that you have not accepted' dev-sandbox allow --save site.test
	fails trust inside true
}

test_explain_gives_the_rule_or_the_remedy() {
	prints '203.0.113.10: reachable: on the internet' dev-sandbox explain 203.0.113.10
	prints 'git.corp.test:22 at 10.1.0.5: refused: on a private or local network; --allow git.corp.test:22 opens it' \
		dev-sandbox explain git.corp.test:22
	prints "localhost:5432: refused: the sandbox's own loopback; --host-port 5432 puts the host's there" \
		dev-sandbox explain localhost:5432
	prints 'nowhere.test: not found: the host cannot look this name up' dev-sandbox explain nowhere.test
	prints 'git:22 at 10.1.0.5: reachable: allowed as 10.0.0.0/8 by --allow' dev-sandbox --allow 10.0.0.0/8 explain git:22
	prints '["site.test:443",false,"not on the allowlist; --allow site.test:443 opens it",[]]' \
		jq -c '[.[]]' <(dev-sandbox --net allowlist explain site.test:443 --json)
}

test_a_bad_rule_names_its_file_and_line() {
	configure '[network]' 'allow = site.test' 'allow = .corp.test'
	refuses 'config.ini:3: ".corp.test" starts with a dot; write *.corp.test' inside true
	rm ~/.config/dev-sandbox/config.ini
	configure '[network]' 'host-port = postgres'
	refuses 'config.ini:2: "postgres" is not a port' inside true
}
