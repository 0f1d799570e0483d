# shellcheck shell=bash disable=SC2016
# hide and private.
# shellcheck source=tests/sandbox/lib.sh
. "$STAGE/tests/sandbox/lib.sh"

denied() { fails 'Permission denied' dev-sandbox "$@"; }

test_file_and_directory_cannot_be_read_changed_or_removed() {
	put .env secret
	put keys/key secret
	prints secret dev-sandbox -- cat .env
	denied --hide .env -- cat .env
	fails Read-only dev-sandbox --hide .env -- chmod 644 .env
	fails busy dev-sandbox --hide .env -- mv .env other
	denied --hide keys -- cat keys/key
	prints secret cat .env
}

test_pattern_matches_and_a_missing_path_is_an_error_only_as_an_option() {
	mkdir a
	touch a/1.pem a/.2.pem a/3.txt
	prints a/3.txt dev-sandbox --hide '*/*.pem' -- find a -type f -readable
	refuses 'cannot hide' dev-sandbox --hide typo -- true
	configure '[mounts]' 'hide = typo'
	prints a dev-sandbox -- ls
	prints a ls
}

test_closing_a_directory_uncovers_nothing_at_the_next_start() {
	put keys/a.pem secret
	put real secret
	configure '[mounts]' 'hide = keys/*.pem' 'hide = links/key'
	mkdir links
	ln -s ../real links/key
	dev-sandbox -- chmod 300 keys
	refuses '/keys is closed to you' dev-sandbox -- cat keys/a.pem
	chmod 700 keys
	dev-sandbox -- chmod 0 links
	refuses '/links is closed to you' dev-sandbox -- cat real
	chmod 700 links
	prints keys dev-sandbox -- find keys real -readable
}

test_holds_under_another_name_and_through_a_link() {
	put ~/data/key secret
	put real secret
	ln -s real link
	denied --ro-bind ~/data /data --hide ~/data/key -- cat /data/key
	denied --ro ~/data/key --hide ~/data -- cat ~/data/key
	denied --hide link -- cat real
	fails busy dev-sandbox --hide link -- rm link
}

test_later_share_of_the_same_path_outranks_it() {
	put ~/data/key shared
	prints shared dev-sandbox --ro ~/data --hide ~/data/key --ro ~/data/key -- cat ~/data/key
	denied --ro ~/data --ro ~/data/key --hide ~/data/key -- cat ~/data/key
}

test_parent_cannot_be_renamed_but_files_move_in_and_out_of_it() {
	put config/deep/key secret
	touch a
	dev-sandbox --hide config/deep/key -- python3 -c "import os; os.rename('a', 'config/deep/a')"
	fails busy dev-sandbox --hide config/deep/key -- mv config other
	fails busy dev-sandbox --hide config/deep/key --with nested -- \
		bwrap --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 --bind . /p \
		/usr/bin/mv /p/config /p/other
}

test_nested_namespace_cannot_uncover() {
	put .env secret
	fails umount dev-sandbox --hide .env --with nested -- unshare -Urm umount .env
	prints '' dev-sandbox --hide .env --with nested -- unshare -Urm cat .env
}

test_holds_after_an_editor_replaces_the_file() {
	put config/key old
	dev-sandbox up --hide config/key
	for _ in 1 2 3; do
		put ~/new new
		mv ~/new config/key
		await '! dev-sandbox exec cat config/key'
	done
	denied exec cat config/key
	mv config ~/old
	put config/key newer
	await '! dev-sandbox exec cat config/key'
	fails busy dev-sandbox exec mv config other
}

test_sandbox_ends_if_the_mount_watcher_dies() {
	local status=0
	put .env secret
	dev-sandbox --net none --no-guard --hide .env -c "$pause" 2>~/said &
	await test -e up
	pkill -9 -x -P "$(pgrep -P $!)" dev-sandbox
	wait $! || status=$?
	((status == 125))
	grep 'watcher of covered files was killed' ~/said
}

test_tracked_file_is_refused() {
	put tracked/file content
	git init -q
	git add .
	touch untracked
	dev-sandbox --hide untracked -- true
	refuses 'git tracks' dev-sandbox --hide tracked/file -- touch ran
	refuses 'git tracks' dev-sandbox --private tracked -- touch ran
	test ! -e ran
}

test_private_directory_is_apart_from_the_hosts_and_kept() {
	put .venv/which host
	prints '' dev-sandbox --private .venv -c 'ls .venv; echo sandbox >.venv/which'
	prints sandbox dev-sandbox --private .venv -- cat .venv/which
	prints host cat .venv/which
}

test_private_path_may_change_between_directory_and_file() {
	dev-sandbox --private a -- touch a/kept
	touch a
	dev-sandbox --private a -- test -f a
	rm a
	prints kept dev-sandbox --private a -- ls a
}

test_private_directory_leaves_no_placeholder_even_after_a_kill() {
	dev-sandbox --private a/b -- touch a/b/file
	prints '' ls -A
	dev-sandbox --private a/b -c "$pause" &
	await rm up
	pkill -9 -P $!
	wait $! || true
	test -e a
	await 'dev-sandbox -- true; test ! -e a'
	prints '' ls -A
}

test_devenv_directory_is_private_where_devenv_is_used() {
	prints '' dev-sandbox -- ls -A
	touch devenv.nix
	dev-sandbox -- touch .devenv/state
	prints state dev-sandbox -- ls .devenv
	prints devenv.nix ls -A
}
