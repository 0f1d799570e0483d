# shellcheck shell=bash disable=SC2016,SC2088
# Each fragment shares its subject, and nothing does without it.
# shellcheck source=tests/tools/lib.sh
. "$STAGE/tests/tools/lib.sh"

admin() { own_run_directory; }

test_gh_and_git_have_the_users_token() {
	needs gh
	printf '%s\n' github.com: '  user: me' '  oauth_token: made-up' | save ~/.config/gh/hosts.yml
	prints made-up dev-sandbox --net host --with gh -- gh auth token
	says password=made-up dev-sandbox --net host --with gh -- git credential fill <<<url=https://github.com
	GH_TOKEN=made-up fails token dev-sandbox -- gh auth token
}

test_a_token_in_the_keyring_is_asked_for_on_the_host() {
	program /home/host/gh from-keyring
	program bin/gh planted
	PATH=$PWD/bin:/home/host:$PATH
	prints from-keyring dev-sandbox --net host --with gh -- printenv GH_TOKEN
	GH_TOKEN='set' prints set dev-sandbox --net host --with gh -- printenv GH_TOKEN
}

# Usage: shared_only_with FRAGMENT FILE
shared_only_with() {
	echo '# made up' | save "$2"
	same "cat $2" --net host --with "$1"
	fails Read-only dev-sandbox --net host --with "$1" -- tee "$2"
	fails 'No such file' dev-sandbox --ephemeral -- cat "$2"
}

test_files_are_shared_read_only_and_only_on_request() {
	shared_only_with aws ~/.aws/credentials
	shared_only_with aws ~/.aws/config
	shared_only_with gh ~/.config/gh/config.yml
	shared_only_with glab ~/.config/glab-cli/config.yml
	shared_only_with dotfiles ~/.zshrc
	shared_only_with dotfiles ~/.config/nvim/init.lua
}

test_variables_pass_only_on_request() {
	local show='echo "<$AWS_SECRET_ACCESS_KEY$GITLAB_TOKEN>"'
	export AWS_SECRET_ACCESS_KEY=a GITLAB_TOKEN=b
	prints '<>' dev-sandbox -c "$show"
	prints '<a>' dev-sandbox --with aws -c "$show"
	prints '<b>' dev-sandbox --net host --with glab -c "$show"
}

test_dotfiles_reach_the_shell_without_its_history() {
	echo "alias hello='echo from-my-\$((1+1))'" | save ~/dotfiles/bashrc
	echo private >~/.bash_history
	ln -s dotfiles/bashrc ~/.bashrc
	dev-sandbox --with dotfiles -- test ! -e ~/.bash_history
	term_start
	term_type 'dev-sandbox --with dotfiles'
	term_await '^.sandbox'
	term_type hello
	term_await '^from-my-2'
}

test_docker_says_what_it_gives() {
	start_service /run/docker.sock
	prints pong ping_service /var/run/docker.sock --with docker
	says 'root on the host' ping_service /var/run/docker.sock --with docker
	fails 'No such file' ping_service /var/run/docker.sock
}

test_docker_host_chooses_the_socket() {
	start_service ~/rootless.sock
	DOCKER_HOST=unix://$HOME/rootless.sock prints pong ping_service /var/run/docker.sock --with docker
	DOCKER_HOST=tcp://192.0.2.1 says 'no socket is shared' dev-sandbox --with docker -- true
}

admin_nix_daemon_is_refused_to_trusted_users() {
	own_etc
	echo '!include more.conf' | save /etc/nix/nix.conf
	[[ ! -d /nix/var ]] || mount -t tmpfs none /nix/var
}

test_nix_daemon_is_refused_to_trusted_users() {
	local socket=/nix/var/nix/daemon-socket/socket
	needs nix
	export NIX_DAEMON_SOCKET_PATH=~/nix.sock
	start_service ~/nix.sock
	prints pong ping_service $socket --with nix-daemon
	fails 'No such file' ping_service $socket
	# The daemon does not read this.
	echo 'trusted-users = root' | save ~/.config/nix/nix.conf
	for line in 'trusted-users = root tester' 'trusted-users = *' 'extra-trusted-users = @tester'; do
		echo "$line" >/etc/nix/more.conf
		refuses "one of Nix's trusted users" ping_service $socket --with nix-daemon
	done
}

admin_gpu_shares_the_compute_devices_and_their_part_of_sys() {
	mkdir -p /home/dev/{dri,pts} /home/sys/{class/kfd,class/net,devices/pci0000:00}
	for name in null zero full random urandom tty fuse; do
		touch /home/dev/$name
		mount --bind /dev/$name /home/dev/$name
	done
	for name in nvidia0 nvidiactl kfd dri/renderD128 dri/card0; do
		touch /home/dev/$name
		mount --bind /dev/zero /home/dev/$name
	done
	mount --rbind /home/dev /dev
	mount --bind /home/sys /sys
}

test_gpu_shares_the_compute_devices_and_their_part_of_sys() {
	prints 4 dev-sandbox --with gpu -c '
		for name in nvidia0 nvidiactl kfd dri/renderD128; do head -c1 <>/dev/$name; done | wc -c'
	prints '/dev/dri/renderD128 /sys/class/kfd /sys/devices/pci0000:00' \
		dev-sandbox --with gpu -c 'echo /dev/dri/* /sys/*/*'
	fails 'No such file' dev-sandbox -- ls /dev/nvidia0
}

test_host_command_gets_no_variable_that_points_into_the_project() {
	echo 'echo ${LOAD:-none} $KEPT' >~/ask
	configure '[env-commands]' "ANSWER = sh $HOME/ask"
	LOAD=$PWD/lib KEPT=yes prints 'none yes' dev-sandbox -- printenv ANSWER
}

test_explain_runs_no_host_command() {
	configure '[env-commands]' "ANSWER = touch $HOME/ran"
	says ANSWER dev-sandbox explain
	test ! -e ~/ran
}
