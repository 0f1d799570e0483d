# shellcheck shell=bash
# dev-sandbox install

setup() {
	command -v apt-get dpkg-deb || skip apt
	# shellcheck source=tests/packages/lib.sh
	. "$STAGE/tests/packages/lib.sh"
}

offer_hello() {
	script hello usr/bin/hello-test 'echo hello'
	package hello 1:1.0~a+b
	publish
}

test_gives_this_project_alone_a_program_that_stays() {
	offer_hello
	dev-sandbox install hello
	prints hello dev-sandbox -- hello-test
	prints hello dev-sandbox --ephemeral -- hello-test
	prints hello dev-sandbox install --list
	prints '' ls -A
	test ! -e /usr/bin/hello-test -a ! -e ~/hook-ran
	mkdir ~/other
	exits 127 'not found' within ~/other dev-sandbox -- hello-test
	fails 'Read-only file system' dev-sandbox -c 'echo >/usr/bin/hello-test'
}

test_brings_missing_dependencies_with_libraries_and_headers() {
	mkdir -p ~/build/libanswer/lib ~/build/libanswer-dev/usr/include
	echo 'int answer(void);' >~/build/libanswer-dev/usr/include/answer.h
	echo 'int answer(void) { return 42; }' | cc -shared -fPIC -xc - -o ~/build/libanswer/lib/libanswer.so
	package libanswer 1
	package hosts-own 2
	package optional 1
	package libanswer-dev 1 'Depends: libanswer, hosts-own' 'Recommends: optional'
	publish
	says "host's packages: libanswer libanswer-dev" dev-sandbox install libanswer-dev
	printf '#include <answer.h>\nint main(void) { return answer(); }\n' >main.c
	exits 42 '' dev-sandbox -c 'cc main.c -lanswer && ./a.out'
}

test_runs_no_script_and_says_so_but_makes_alternatives() {
	mkdir -p ~/build/tool/{etc,var/lib/tool}
	touch ~/build/tool/var/lib/tool/data
	echo setting >~/build/tool/etc/tool.conf
	echo theirs >~/build/tool/etc/debian_version
	script tool usr/bin/tool.real 'cat /etc/tool.conf'
	script tool DEBIAN/postinst "touch $HOME/ran
		update-alternatives --install /usr/bin/tool tool \\
			/usr/bin/tool.real 9 --slave /usr/bin/env env /usr/bin/tool.real"
	package tool 1
	publish
	dev-sandbox install tool 2>~/said
	test ! -e ~/ran
	grep 'scripts are not run.* tool' ~/said
	grep 'no place.*/var/lib/tool/data' ~/said
	prints setting dev-sandbox -- env tool
	prints "$(cat /etc/debian_version)" dev-sandbox -- cat /etc/debian_version
}

test_writes_through_no_link_and_makes_nothing_setuid() {
	mkdir -p ~/out ~/build/first/usr/share
	ln -s ~/out ~/build/first/usr/share/way
	script second usr/share/way/file :
	script second usr/bin/strong :
	chmod u+s ~/build/second/usr/bin/strong
	package first 1
	package second 1 'Pre-Depends: first'
	publish
	dev-sandbox install second 2>&1 | grep 'no place.*way/file'
	prints '' ls ~/out
	prints 755 dev-sandbox -- stat -c %a /usr/bin/strong
}

test_adds_refreshes_and_removes_while_a_sandbox_runs() {
	offer_hello
	dev-sandbox install hello
	dev-sandbox -c 'touch started; until [ -e go ]; do sleep 0.02; done; hello-test' >~/ran &
	await test -e started
	script more opt/more/run 'echo more'
	package more 1
	script hello usr/bin/hello-test 'echo newer'
	package hello 2:1
	publish
	dev-sandbox install more
	touch go
	wait
	prints newer cat ~/ran
	prints $'newer\nmore' dev-sandbox -c 'hello-test; /opt/more/run'

	script more opt/more/run 'echo most'
	package more 2
	publish
	dev-sandbox install --refresh
	dev-sandbox install --remove hello
	prints most dev-sandbox -c '/opt/more/run; ! command -v hello-test'
	dev-sandbox install --remove more
	prints '' find ~/.local/state/dev-sandbox/projects -name packages -o -name downloads
}

test_takes_what_the_host_has_unless_a_version_is_asked_for() {
	script hosts-own usr/bin/hello-test 'echo two'
	package hosts-own 2
	publish
	says 'has all of that' dev-sandbox install hosts-own
	exits 127 'not found' dev-sandbox -- hello-test
	dev-sandbox install hosts-own=2
	prints two dev-sandbox -- hello-test
}

admin_puts_files_behind_a_link_of_the_hosts_and_does_not_hide_it() {
	mount -t tmpfs none /usr/src
	mkdir /usr/src/real
	touch /usr/src/real/old
	ln -s real /usr/src/link
}
test_puts_files_behind_a_link_of_the_hosts_and_does_not_hide_it() {
	script more usr/src/link/new :
	package more 1
	publish
	dev-sandbox install more
	prints $'new\nold' dev-sandbox -- ls /usr/src/link/
}

test_changes_nothing_when_it_fails() {
	package damaged 1
	package needy 1 'Depends: absent'
	offer_hello
	dev-sandbox install hello
	echo >>~/repository/damaged.deb
	refuses absent dev-sandbox install absent
	refuses 'Depends: absent' dev-sandbox install needy
	refuses mismatch dev-sandbox install damaged
	for word in -oAPT::x=y hosts-own- ./local.deb; do
		refuses "not a package's name" dev-sandbox install $word
	done
	refuses 'not asked for' dev-sandbox install --remove absent
	prints hello dev-sandbox install --list
	prints hello dev-sandbox -- hello-test
}

test_downloads_from_a_server_only_if_apt_trusts_it() {
	offer_hello
	python3 -m http.server -d ~/repository -b 127.0.0.1 8000 &
	await 'ss -ltn | grep :8000'
	echo 'deb http://127.0.0.1:8000 ./' >~/apt/sources.list
	refuses 'Release file' dev-sandbox install hello
	echo 'deb [trusted=yes] http://127.0.0.1:8000 ./' >~/apt/sources.list
	dev-sandbox install hello
	prints hello dev-sandbox -- hello-test
}

test_comes_back_from_a_backup() {
	offer_hello
	dev-sandbox install hello
	dev-sandbox backup ~/b
	dev-sandbox destroy --force
	dev-sandbox restore ~/b
	prints hello dev-sandbox --symlink hello-test /usr/bin/other -- other
}

admin_works_with_mounts_in_usr() { mount -t tmpfs none /usr/src && touch /usr/src/mounted; }
test_works_with_mounts_in_usr() {
	offer_hello
	dev-sandbox install hello
	prints $'hello\nmounted' dev-sandbox -c 'hello-test; ls /usr/src'
}

test_keeps_what_the_first_release_installed() {
	offer_hello
	released install hello
	prints hello dev-sandbox -- hello-test
	prints hello dev-sandbox install --list
}

test_elsewhere_names_the_local_way() {
	refuses 'nix shell' env PATH="$STAGE/bin" dev-sandbox install hello
}

test_a_launch_installs_what_the_projects_settings_list() {
	offer_hello
	printf '[packages]\ninstall = hello hosts-own\n' >.dev-sandbox.ini
	refuses 'is new or has changed' dev-sandbox -- hello-test
	prints '' dev-sandbox install --list
	dev-sandbox trust
	says 'hello: not installed yet' dev-sandbox explain
	prints hello dev-sandbox -- hello-test
	prints hello sh -c 'dev-sandbox -- hello-test 2>&1'
	echo 'install = misspelt' >>.dev-sandbox.ini
	dev-sandbox trust
	refuses '.dev-sandbox.ini:3: the packages could not be installed' dev-sandbox -- true
	prints $'hello\nhosts-own' dev-sandbox install --list
}

test_without_apt_the_listed_packages_are_named_and_the_launch_goes_on() {
	printf '[packages]\ninstall = hello\n' >.dev-sandbox.ini
	dev-sandbox trust
	says 'these are not installed: hello' env PATH="$STAGE/bin" dev-sandbox -- /bin/true
}
