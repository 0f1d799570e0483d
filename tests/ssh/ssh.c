/* dev-sandbox ssh-config, with OpenSSH's own client and server. */
#include "web/web.h"

#define SSH "ssh -F ~/config project.sandbox "

static void configure(void)
{
	need("command -v sshd", "OpenSSH's server");
	assert_runs("dev-sandbox ssh-config >~/config");
}

Test(ssh, command_runs_inside_with_no_port_open)
{
	configure();
	put("~/secret", "made up");
	assert_prints(SSH
		      "'echo $DEV_SANDBOX $(uname -n); ss -Hltn | grep -v \":4 \" || true' 2>&1",
		      "enabled sandbox");
	assert_prints("ss -Hltn; echo input | " SSH "cat", "input");
	assert_exits(SSH "exit 7", 7, "");
	assert_fails(SSH "cat ~/secret", "No such file");
	assert_fails(SSH "cat ~/.local/state/dev-sandbox/ssh/client", "No such file");
}

Test(ssh, proxy_command_takes_no_program_from_the_project)
{
	configure();
	put("bin/env", "#!/bin/sh\n: >~/ran\n");
	assert_prints("chmod +x bin/env; PATH=$PWD/bin:$PATH " SSH "echo inside", "inside");
	assert_runs("test ! -e ~/ran");
}

Test(ssh, connections_at_once_start_one_sandbox_which_stays)
{
	configure();
	assert_runs("for n in 1 2 3 4; do " SSH "touch /tmp/from-$n & done; wait");
	assert_prints(
		"dev-sandbox ls --json | jq -r '.[].kind'; dev-sandbox exec -c 'ls /tmp' | xargs",
		"up\nfrom-1 from-2 from-3 from-4");
	assert_runs(
		SSH
		"'setsid sleep 600 &>/dev/null </dev/null & until pgrep -x sleep; do :; done'; " SSH
		"pgrep -x sleep");
}

Test(ssh, running_sandbox_is_joined_with_its_variables)
{
	configure();
	put("value", "a \"b\" \\ \\\" '#' $c %d é=");
	assert_runs("dev-sandbox --env \"ODD=$(cat value)\" --env $'LINES2=a\\nb' "
		    "-c 'echo $PATH >path; exec sleep 600' &>/dev/null & await test -s path");
	assert_runs("test \"$(" SSH "printenv ODD)\" = \"$(cat value)\"; " SSH
		    "printenv PATH | cmp path");
	assert_runs("echo printenv PATH | " SSH "-T | tail -1 | grep -Ff path");
	assert_prints("dev-sandbox ls --json | jq -r '.[].kind'; " SSH
		      "'echo ${SSHD_HOST_KEY-unset}'",
		      "foreground\nunset");
}

Test(ssh, terminal_has_a_size_and_job_control)
{
	configure();
	assert_runs(
		"term_start; term_type 'stty -g >modes; ssh -F ~/config project.sandbox'; term_await '@sandbox';"
		"term_type 'stty size; echo $TERM'; term_await '^40 100'; term_await '^(tmux|screen)';"
		"term_type 'sh -c \"echo sleeping; exec sleep 600\"'; term_await '^sleeping';"
		"term_keys C-z; term_await Stopped");
	assert_runs("term_type 'exec true'; term_await 'closed';"
		    "term_type 'stty -g | cmp modes && echo as-$?-before'; term_await as-0-before");
}

Test(ssh, files_pass_by_sftp_scp_and_rsync)
{
	configure();
	assert_runs(
		"cd; head -c 5000000 /dev/urandom >data;"
		"printf 'put data project/a\\nget project/a back\\n' | sftp -F config -b - project.sandbox;"
		"scp -F config data project.sandbox:project/b;"
		"rsync -e 'ssh -F config' data project.sandbox:project/c;"
		"for file in back project/{a,b,c}; do cmp data $file; done");
	assert_fails("cd; scp -F config project.sandbox:data .", "No such file");
}

Test(ssh, port_is_forwarded)
{
	configure();
	assert_prints(WEB "app $PWD 3000 --publish none;" SSH
			  "-N -L 4000:localhost:3000 &>/dev/null &"
			  "await get localhost:4000; get localhost:4000",
		      "project");
}

Test(ssh, users_agent_stays_outside)
{
	configure();
	put("~/rest", "Host *\n  ForwardAgent yes\n");
	assert_prints("cat ~/rest >>~/config; eval $(ssh-agent) >/dev/null;" SSH
		      "'echo ${SSH_AUTH_SOCK-none}'",
		      "none");
}

Test(ssh, nothing_is_forwarded_whatever_the_user_sets_for_other_hosts)
{
	configure();
	put("~/rest", "Host *\n  ForwardAgent yes\n  ForwardX11 yes\n");
	assert_prints(
		"cat ~/rest >>~/config; for host in project.sandbox other; do "
		"ssh -F ~/config -G $host | grep -E '^forward(agent|x11) ' | sort | xargs; done",
		"forwardagent no forwardx11 no\nforwardagent yes forwardx11 yes");
}

Test(ssh, server_with_another_key_is_refused)
{
	configure();
	assert_runs(SSH "true; cd ~/.local/state/dev-sandbox/ssh; rm server server.pub;"
			"ssh-keygen -q -t ed25519 -N '' -f server");
	assert_fails(SSH "true", "Host key verification failed");
}

Test(ssh, only_its_own_keys_are_accepted)
{
	configure();
	assert_runs("ssh-keygen -q -t ed25519 -N '' -f ~/other; cp ~/config ~/good;"
		    "sed -i 's|IdentityFile.*|IdentityFile ~/other|' ~/config");
	assert_fails(SSH "true", "Permission denied (publickey)");
	assert_prints(
		"rm ~/.local/state/dev-sandbox/ssh/server; dev-sandbox ssh-config | cmp ~/good;"
		"ssh -F ~/good project.sandbox echo again",
		"again");
}

Test(ssh, odd_paths_a_profile_and_the_shells_settings_are_carried)
{
	need("command -v sshd", "OpenSSH's server");
	put("~/mine.ini", "[sandbox]\nextends = base\nhostname = mine\n");
	assert_prints(
		"mkdir \"it's 100%h \\$x\"; cd it*; XDG_STATE_HOME=~/'my %state' DEV_SANDBOX_ARGS='--env A=b' "
		"dev-sandbox --profile ../../mine.ini ssh-config >~/config; cd /;"
		"PATH=/usr/bin:/bin ssh -F ~/config mine.it-s-100-h-x.sandbox 'echo $(uname -n) $A; ls project'",
		"mine b\nit's 100%h $x");
}

Test(ssh, what_the_block_cannot_say_is_refused)
{
	assert_exits("dev-sandbox --net none ssh-config", 125, "cannot carry --net");
	assert_exits("mkdir $'a\\nHost *'; cd a*; dev-sandbox ssh-config", 125, "no way to spell");
}

Test(ssh, missing_server_is_named_with_the_remedy)
{
	configure();
	assert_fails("dev-sandbox --hide $(realpath $(command -v sshd)) up;" SSH "true",
		     "dev-sandbox install openssh-server");
}

Test(ssh, copy_of_another_launch_is_not_joined)
{
	configure();
	assert_runs("dev-sandbox --copy -- sleep 1001 & await sleeping;" SSH "touch $PWD/made");
	assert_runs("test -e made");
}

Test(ssh, variable_that_cannot_pass_is_named)
{
	configure();
	assert_runs("dev-sandbox --env $'LINES2=a\\nb' up");
	assert_exits(SSH "true", 0, "LINES2 has a line break");
}
