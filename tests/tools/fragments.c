/* Each fragment shares its subject, and nothing does without it. */
#include "tools/tools.h"

Test(fragments, gh_and_git_have_the_users_token)
{
	need("command -v gh", "gh");
	own_run_directory();
	put("~/.config/gh/hosts.yml", "github.com:\n  user: me\n  oauth_token: made-up\n");
	assert_prints("dev-sandbox --with gh -c 'gh auth token; "
		      "echo url=https://github.com | git credential fill | grep password'",
		      "made-up\npassword=made-up");
	assert_runs("GH_TOKEN=made-up dev-sandbox -c '! gh auth token'");
}

Test(fragments, a_token_in_the_keyring_is_asked_for_on_the_host)
{
	assert_prints(LIB
		      "program /home/host/gh from-keyring; program bin/gh planted; "
		      "PATH=$PWD/bin:/home/host:$PATH; dev-sandbox --with gh -- printenv GH_TOKEN; "
		      "GH_TOKEN=set dev-sandbox --with gh -- printenv GH_TOKEN",
		      "from-keyring\nset");
}

static void shared_only_with(const char *fragment, const char *file)
{
	put(file, "# made up");
	assert_prints(text_format("dev-sandbox --with %s -- cat %s", fragment, file), "# made up");
	assert_fails(text_format("dev-sandbox --with %s -- tee %s", fragment, file), "Read-only");
	assert_fails(text_format("dev-sandbox --ephemeral -- cat %s", file), "No such file");
}

Test(fragments, files_are_shared_read_only_and_only_on_request)
{
	own_run_directory();
	shared_only_with("aws", "~/.aws/credentials");
	shared_only_with("aws", "~/.aws/config");
	shared_only_with("gh", "~/.config/gh/config.yml");
	shared_only_with("glab", "~/.config/glab-cli/config.yml");
	shared_only_with("dotfiles", "~/.zshrc");
	shared_only_with("dotfiles", "~/.config/nvim/init.lua");
}

Test(fragments, variables_pass_only_on_request)
{
	assert_prints(
		"export AWS_SECRET_ACCESS_KEY=a GITLAB_TOKEN=b; s='echo \"<$AWS_SECRET_ACCESS_KEY"
		"$GITLAB_TOKEN>\"'; dev-sandbox -c \"$s\"; dev-sandbox --with aws -c \"$s\"; "
		"dev-sandbox --with glab -c \"$s\"",
		"<>\n<a>\n<b>");
}

Test(fragments, dotfiles_reach_the_shell_without_its_history)
{
	put("~/dotfiles/bashrc", "alias hello='echo from-my-$((1+1))'\n");
	put("~/.bash_history", "private");
	assert_runs("ln -s dotfiles/bashrc ~/.bashrc; "
		    "dev-sandbox --with dotfiles -- test ! -e ~/.bash_history; term_start; "
		    "term_type 'dev-sandbox --with dotfiles'; term_await '^.sandbox'; "
		    "term_type hello; term_await '^from-my-2'");
}

Test(fragments, docker_says_what_it_gives)
{
	own_run_directory();
	assert_runs(LIB "start_service /run/docker.sock");
	assert_exits(LIB "ping_service /var/run/docker.sock --with docker | grep pong", 0,
		     "root on the host");
	assert_fails(LIB "ping_service /var/run/docker.sock", "No such file");
}

Test(fragments, docker_host_chooses_the_socket)
{
	own_run_directory();
	assert_prints(
		LIB "start_service ~/rootless.sock; export DOCKER_HOST=unix://$HOME/rootless.sock; "
		    "ping_service /var/run/docker.sock --with docker",
		"pong");
	assert_exits("DOCKER_HOST=tcp://192.0.2.1 dev-sandbox --with docker -- true", 0,
		     "no socket is shared");
}

#define NIX                                                                                        \
	LIB "export NIX_DAEMON_SOCKET_PATH=~/nix.sock; "                                           \
	    "ping_service /nix/var/nix/daemon-socket/socket "

Test(fragments, nix_daemon_is_refused_to_trusted_users)
{
	need("command -v nix", "nix");
	sh_admin("own_etc; mkdir -p /etc/nix; echo '!include more.conf' >/etc/nix/nix.conf; "
		 "[ ! -d /nix/var ] || mount -t tmpfs none /nix/var");
	assert_runs(LIB "start_service ~/nix.sock");
	assert_prints(NIX "--with nix-daemon", "pong");
	assert_fails(NIX, "No such file");
	/* The daemon does not read this. */
	put("~/.config/nix/nix.conf", "trusted-users = root\n");

	static const char *const lines[] = { "trusted-users = root tester", "trusted-users = *",
					     "extra-trusted-users = @tester" };

	for (size_t i = 0; i < COUNT(lines); i++) {
		put("/etc/nix/more.conf", lines[i]);
		assert_exits(NIX "--with nix-daemon", 125, "one of Nix's trusted users");
	}
}

Test(fragments, gpu_shares_the_compute_devices_and_their_part_of_sys)
{
	sh_admin("mkdir -p /home/dev/{dri,pts} /home/sys/{class/kfd,class/net,devices/pci0000:00}; "
		 "cd /home/dev; for name in null zero full random urandom tty; do "
		 "touch $name; mount --bind /dev/$name $name; done; "
		 "for name in nvidia0 nvidiactl kfd dri/renderD128 dri/card0; do "
		 "touch $name; mount --bind /dev/zero $name; done; "
		 "mount --rbind /home/dev /dev; mount --bind /home/sys /sys");
	assert_prints(
		"dev-sandbox --with gpu -c 'for name in nvidia0 nvidiactl kfd dri/renderD128; do "
		"head -c1 <>/dev/$name; done | wc -c; echo /dev/dri/* /sys/*/*'",
		"4\n/dev/dri/renderD128 /sys/class/kfd /sys/devices/pci0000:00");
	assert_fails("dev-sandbox -- ls /dev/nvidia0", "No such file");
}

Test(fragments, host_command_gets_no_variable_that_points_into_the_project)
{
	put("~/ask", "echo ${LOAD:-none} $KEPT");
	put("~/.config/dev-sandbox/config.ini", "[env-commands]\nANSWER = sh " TEST_HOME "/ask\n");
	assert_prints("LOAD=$PWD/lib KEPT=yes dev-sandbox -- printenv ANSWER", "none yes");
}
