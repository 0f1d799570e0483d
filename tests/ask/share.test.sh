# shellcheck shell=bash disable=SC2016
# dev-sandbox allow --ro and --rw

setup() {
	# shellcheck source=tests/ask/lib.sh
	. "$STAGE/tests/ask/lib.sh"
	mkdir ~/data /home/outside
	echo in-home >~/data/file
	echo outside >/home/outside/file
}

test_read_only_path_appears_at_once_and_cannot_be_written() {
	dev-sandbox up
	fails 'No such file' inside 'cat ~/data/file'
	dev-sandbox allow --ro ~/data --ro /home/outside
	prints $'in-home\noutside' inside 'cat ~/data/file /home/outside/file'
	fails 'Read-only file system' inside 'echo >~/data/file'
	fails 'Read-only file system' inside 'echo >/home/outside/new'
}

test_writable_path_reaches_the_host_in_and_outside_the_home() {
	dev-sandbox up
	dev-sandbox allow --rw ~/data --rw /home/outside
	inside 'echo one >~/data/new; echo two >/home/outside/new'
	prints $'one\ntwo' cat ~/data/new /home/outside/new
}

test_writable_path_is_remembered_so_that_no_later_launch_trusts_its_links() {
	dev-sandbox up
	dev-sandbox allow --rw ~/data --ro /home/outside
	grep -qz "$HOME/data$" ~/.local/state/dev-sandbox/written
	fails '' grep -z outside ~/.local/state/dev-sandbox/written
}

test_read_only_path_can_become_writable() {
	dev-sandbox --ro /home/outside up
	dev-sandbox allow --ro ~/data
	dev-sandbox allow --rw ~/data --rw /home/outside
	dev-sandbox allow --ro ~/data --rw /home/outside
	inside 'echo one >~/data/new; echo two >/home/outside/new'
	prints $'one\ntwo' cat ~/data/new /home/outside/new
}

test_program_that_is_running_sees_it() {
	dev-sandbox -c 'touch started; until cat ~/data/file; do sleep 0.02; done 2>/dev/null' >/home/out &
	await test -e started
	dev-sandbox allow --ro ~/data/file
	wait $!
	prints in-home cat /home/out
}

test_launch_that_joins_is_told_what_was_added() {
	dev-sandbox up
	dev-sandbox allow --rw ~/data example.com
	says "$HOME/data was shared, writable" dev-sandbox -- true
	says 'example.com was allowed' dev-sandbox -- true
}

test_share_ends_with_the_sandbox_and_leaves_nothing_in_its_home() {
	mkdir -p ~/deep/er
	dev-sandbox up
	dev-sandbox allow --ro ~/deep/er --ro ~/data/file
	dev-sandbox stop
	prints project dev-sandbox -c 'ls ~'
}

test_hidden_file_stays_hidden_even_when_the_host_replaces_it() {
	echo secret >~/data/key
	dev-sandbox --hide ~/data/key up
	dev-sandbox allow --rw ~/data
	prints in-home inside 'cat ~/data/file'
	fails 'Permission denied' inside 'cat ~/data/key'
	echo newer >~/data/next && mv ~/data/next ~/data/key
	await "fails 'Permission denied' inside 'cat ~/data/key'"
	refuses 'is hidden' dev-sandbox allow --ro ~/data/key
}

test_sandbox_ends_if_nothing_is_left_to_keep_a_file_hidden() {
	touch ~/data/key
	dev-sandbox --hide ~/data/key -c 'touch started; sleep 1001' 2>/home/errors &
	await test -e started
	dev-sandbox allow --ro ~/data
	kill -KILL "$(pgrep -o -f 'command request-server')"
	wait $! || test $? = 125
	says 'the sandbox was stopped' cat /home/errors
}

test_own_state_and_profiles_stay_protected() {
	mkdir -p ~/.config/dev-sandbox
	dev-sandbox up
	dev-sandbox allow --rw ~/.local --rw ~/.config
	inside 'touch ~/.local/new ~/.config/new'
	fails 'Permission denied' inside 'ls ~/.local/state/dev-sandbox'
	fails 'Read-only file system' inside 'touch ~/.config/dev-sandbox/config.ini'
	fails busy inside 'mv ~/.local/state ~/.local/moved'
	refuses 'own files' dev-sandbox allow --ro ~/.local/state/dev-sandbox
}

test_parent_of_the_project_leaves_the_project_as_it_was() {
	mkdir -p ~/code/app ~/code/other
	cd ~/code/app || exit
	echo secret >key
	dev-sandbox --hide key up
	dev-sandbox allow --ro ..
	prints $'app\nother' inside 'ls ..; touch made'
	fails 'Read-only file system' inside 'touch ../other/made'
	dev-sandbox allow --rw ..
	inside 'touch ../other/made again; mkdir ../third'
	test -e made -a -e again -a -e ../other/made -a -d ../third
	fails 'Permission denied' inside 'cat key'
}

test_parent_of_a_copy_does_not_lead_to_the_real_project() {
	mkdir -p ~/code/app
	cd ~/code/app || exit
	dev-sandbox --copy up
	dev-sandbox allow --rw .. --rw .
	inside 'touch made ~/code/app/again ../beside'
	prints '' ls -A
	test -e ../beside
}

test_link_of_the_user_is_followed_and_one_of_the_sandbox_is_not() {
	ln -s /home/outside ~/link
	dev-sandbox up
	dev-sandbox allow --ro ~/link
	prints outside inside 'cat ~/link/file'
	inside 'ln -s ~/data planted'
	refuses 'a link that a sandbox could have made' dev-sandbox allow --ro planted
	fails 'No such file' inside 'cat ~/data/file'
}

test_what_cannot_be_shared_is_refused_with_the_reason() {
	refuses 'no sandbox is running' dev-sandbox allow --ro ~/data
	mkdir kept
	dev-sandbox --ro kept up
	refuses 'No such file' dev-sandbox allow --ro ~/missing
	refuses 'cannot share all of /' dev-sandbox allow --ro /
	refuses 'of its own' dev-sandbox allow --ro ~
	refuses 'kept from the sandbox' dev-sandbox allow --rw kept
	refuses 'cannot change a running sandbox' dev-sandbox allow --net host
	fails 'on the host' inside 'dev-sandbox allow --ro ~/data'
}

test_saved_path_is_there_at_the_next_start_whatever_its_name() {
	local odd=$HOME/'a b ; $HOME "c"'
	mkdir "$odd" ~/'data -> x'
	refuses 'cannot be spelled' dev-sandbox allow --save --ro ~/'data -> x'
	dev-sandbox allow --save --rw ~/data --ro "$odd" example.com
	dev-sandbox allow --save --rw ~/data
	prints 1 grep -c 'rw = ~/data' .dev-sandbox.ini
	dev-sandbox -- touch ~/data/new
	dev-sandbox -- test -d "$odd"
	test -e ~/data/new
}

test_installed_package_reaches_a_running_sandbox() {
	command -v apt-get dpkg-deb >/dev/null || skip apt
	# shellcheck source=tests/packages/lib.sh
	. "$STAGE/tests/packages/lib.sh"
	script hello usr/bin/hello-test 'cat /etc/hello.conf'
	script hello etc/hello.conf greeting
	script second usr/bin/second-test 'echo second'
	package hello 1 && package second 1 && publish
	dev-sandbox up
	ask_behind --install hello
	dev-sandbox requests --grant "$(request id)"
	answered 0
	says greeting inside hello-test
	dev-sandbox install second
	prints $'second\ntester\nsandbox' inside 'second-test; hello-test >/dev/null; id -un; cat /etc/hostname'
	fails 'Read-only file system' inside 'touch /usr/bin/new /etc/new'
	dev-sandbox install --remove second
	exits 127 'not found' inside second-test
	dev-sandbox install --remove hello
	exits 127 'not found' inside hello-test
}
