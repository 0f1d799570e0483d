# shellcheck shell=bash disable=SC2016 # The shell inside expands what is in single quotes.
# dev-sandbox restore
# shellcheck source=tests/backup/lib.sh
. "$STAGE/tests/backup/lib.sh"

is_unchanged() {
	prints new recall
	prints '' ls -A "$states/unfinished"
	test ! -e "$(state)/replaced"
}

# Usage: refuses_forged REASON PYTHON
refuses_forged() {
	forge "$2"
	refuses "$1" dev-sandbox restore ~/forged.tar.zst
}

test_keeps_what_it_replaces_and_can_be_undone() {
	save_old
	dev-sandbox restore ~/b
	prints old recall
	prints new cat "$(state)"/replaced/*/homes/shell/memory
	dev-sandbox restore --undo
	prints new recall
	dev-sandbox restore --undo
	prints old recall
}

test_neither_grants_nor_withdraws_trust() {
	printf '[sandbox]\nhostname = trusted\n' >.dev-sandbox.ini
	dev-sandbox trust
	save_old
	dev-sandbox restore ~/b
	prints trusted dev-sandbox -- uname -n
	dev-sandbox destroy --force
	dev-sandbox restore ~/b
	refuses 'dev-sandbox trust' dev-sandbox -- true
}

test_changes_nothing_unless_all_of_the_archive_is_sound() {
	dev-sandbox -c 'head -c 1M /dev/urandom >~/zz'
	save_old
	head -c -2 ~/b >~/short
	cp ~/b ~/flipped
	printf XXXX | dd of=~/flipped bs=1 seek=500000 conv=notrunc
	tar --zstd -cf ~/foreign /etc/passwd
	: >~/empty
	mkfifo ~/fifo
	refuses 'cut short' dev-sandbox restore ~/short
	refuses checksum dev-sandbox restore ~/flipped
	refuses 'not made by' dev-sandbox restore ~/foreign
	refuses 'not made by' dev-sandbox restore ~/empty
	refuses 'not made by' dev-sandbox restore /etc/passwd
	refuses 'not a regular file' dev-sandbox restore ~/fifo
	FORMAT=2 refuses_forged 'from a newer dev-sandbox' ''
	is_unchanged
	dev-sandbox restore - < <(cat ~/b)
	prints old recall
}

test_writes_nothing_but_the_carried_parts() {
	local out="type=SYMTYPE, linkname='$HOME/out'" link=type=LNKTYPE,linkname path
	mkdir ~/out
	echo mine >~/out/file
	remember new
	for path in ~/out/new @/{trust/latest,placeholders,agent/claude/settings/stamp} \
		@/guard/{baseline,accepted/1,held/1/instead,rejected/1/instead,own/1/seen} \
		@/copies/{one/journal/1,.applied/record}; do
		refuses_forged 'which no backup has' "add('$path')"
	done
	refuses_forged 'which no backup has' "add('@/homes', $out)"
	for path in @/guard/held/{.,}/1/instead @/homes/../{trust/latest,../../../../../out/new}; do
		refuses_forged 'a place of its own' "add('$path')"
	done
	refuses_forged 'a place of its own' "add('@/homes/l', $out); add('@/homes/l/new')"
	refuses_forged 'a place of its own' \
		"add('@/homes/l', $out); add('@/homes/h', $link='projects/any/homes/l/file')"
	refuses_forged 'hard link' "add('@/homes/h', $link='$HOME/out/file')"
	refuses_forged 'hard link' "add('@/network.log'); add('@/homes/h', $link='projects/any/network.log')"
	refuses_forged 'not permitted' "add('@/homes/disk', type=BLKTYPE, devmajor=8)"
	refuses_forged 'more than 1' "add('projects/other/project')"
	OF=/home/../x refuses_forged 'names the project' ''
	is_unchanged

	forge "add('@/homes/f', type=SYMTYPE, linkname='$HOME/out/file'); add('@/homes/f', 'theirs', mode=0o6755)"
	dev-sandbox restore ~/forged.tar.zst
	prints 755 stat -c %a "$(state)/homes/f"
	prints file ls ~/out
	prints 1 stat -c %h ~/out/file
	prints mine cat ~/out/file
}

test_sets_no_attribute_but_the_users() {
	touch probe
	python3 -c 'import os; os.setxattr("probe", "user.a", b"")' || skip 'user attributes'
	forge "add('@/homes/f', pax_headers={'SCHILY.xattr.user.a': 'b',
		'SCHILY.xattr.security.capability': '\\0\\0\\0\\2' + '\\1' * 16})"
	dev-sandbox restore ~/forged.tar.zst
	python3 -c 'import os, sys; print(*os.listxattr(sys.argv[1]))' "$(state)/homes/f" >~/names
	prints user.a grep -oE 'user.a|capability' ~/names
}

test_survives_being_killed() {
	dev-sandbox -c 'head -c 2M /dev/urandom >~/zz'
	save_old
	mkfifo ~/pipe
	dev-sandbox restore - <~/pipe &
	exec 3>~/pipe
	head -c 1M ~/b >&3
	await test -e "$states/unfinished/0/homes/shell/zz"
	kill -9 $!
	wait
	prints new recall
	dev-sandbox restore ~/b
	prints old recall
	prints '' ls -A "$states/unfinished"
}

test_killed_at_any_rename_loses_nothing() {
	save_old
	for call in renameat:when=1 renameat2:when={1,2,3}; do
		remember "$call"
		strace -fo /dev/null -e inject="$call":signal=KILL dev-sandbox restore ~/b || :
		recall | grep -xe old -e "$call"
		dev-sandbox restore ~/b
		prints old recall
		grep -x "$call" "$(state)"/replaced/*/homes/shell/memory
	done
}

admin_survives_a_full_disk() { state_on_tmpfs size=3m; }
test_survives_a_full_disk() {
	dev-sandbox -c 'head -c 2M /dev/urandom >~/large'
	save_old
	refuses 'No space left' dev-sandbox restore ~/b
	is_unchanged
}

test_leaves_a_running_sandbox_alone() {
	save_old
	start_sandbox :
	refuses 'dev-sandbox stop' dev-sandbox restore ~/b
	is_unchanged
}

test_gives_each_project_its_own_from_a_backup_of_all() {
	mkdir ~/other
	remember first
	within ~/other remember second
	within ~ dev-sandbox backup --all ~/b
	rm -r "$states"
	within ~ dev-sandbox restore b
	prints first recall
	prints second within ~/other recall
}

test_goes_to_another_project_only_if_that_is_meant() {
	save_old
	mkdir ~/other ~/third
	refuses '--project DIR' within ~/other dev-sandbox restore ~/b
	within ~/other dev-sandbox restore --project . ~/b
	prints old within ~/other recall
	prints new recall
	OF=/gone forge "add('@/homes/shell/memory', 'moved')"
	within ~/third dev-sandbox restore ~/forged.tar.zst
	prints moved within ~/third recall
}

test_reclaims_the_state_of_a_project_that_moved() {
	mkdir ~/a
	within ~/a remember mine
	refuses 'is still there' dev-sandbox restore --moved ~/a
	refuses 'destroy --list' dev-sandbox restore --moved ~/never
	mv ~/a ~/b
	ln -s b ~/a
	cd ~/b || return
	remember since
	dev-sandbox restore --moved ../a
	prints mine recall
	dev-sandbox destroy --list >~/list
	prints "present $HOME/b" awk '{ print $2, $3 }' ~/list
	dev-sandbox restore --undo
	prints since recall
}

test_brings_back_held_changes_but_accepts_none() {
	git init -q
	dev-sandbox -c 'echo one >.mcp.json'
	dev-sandbox review --accept
	rm .mcp.json
	dev-sandbox -c 'echo two >.mcp.json'
	destroy_and_restore
	dev-sandbox review --accept
	prints two cat .mcp.json
	rm .mcp.json
	dev-sandbox -c 'echo one >.mcp.json'
	prints .git ls -A
}

test_takes_one_project_from_a_backup_of_all() {
	mkdir ~/other ~/third
	remember old
	within ~/other remember old
	dev-sandbox backup --all ~/b
	remember new
	within ~/other remember new
	within ~/other dev-sandbox restore --project . ~/b
	prints old within ~/other recall
	prints new recall
	refuses 'has nothing of' dev-sandbox restore --project ~/third ~/b
}

test_brings_back_an_unapplied_copy_of_which_destroy_warns() {
	git init -q
	echo old >file
	echo gone >other
	dev-sandbox --copy -c 'echo new >file; rm other'
	says 'never applied' destroy_and_restore
	dev-sandbox apply
	prints file ls
	prints new cat file
}

test_lets_a_copy_be_applied_in_a_project_that_moved() {
	git init -q ~/a
	echo old >~/a/file
	within ~/a dev-sandbox --copy -c 'echo new >file'
	mv ~/a ~/b
	within ~/b dev-sandbox restore --moved ~/a
	within ~/b dev-sandbox apply
	prints new cat ~/b/file
}

test_brings_no_copy_into_use_that_reaches_beyond_the_project() {
	forge "for name, field in ('layer', 'l../.ssh'), ('history', 'r/srv/git'), ('unguarded', 'gs*'):
		add('@/copies/%s/record' % name, 'dev-sandbox copy 1\\nn%s\\0%s\\0' % (name, field))"
	dev-sandbox restore ~/forged.tar.zst
	for name in layer history unguarded; do
		refuses 'reaches beyond the project' dev-sandbox apply $name
	done
}

test_brings_back_the_copy_of_a_linked_work_tree() {
	git init -q
	git -c user.name=a -c user.email=a@b commit -qm a --allow-empty
	git worktree add -q ~/linked
	cd ~/linked || return
	dev-sandbox --copy -c 'echo new >file'
	destroy_and_restore
	dev-sandbox apply
	prints new cat file
}

test_of_a_file_that_a_sandbox_can_change_reaches_no_other_project_unasked() {
	mkdir ~/other
	remember old
	within ~/other remember old
	dev-sandbox backup --all ~/all
	cp ~/all all
	ln -s ~/all link
	within ~/other dev-sandbox backup ~/project/one
	within ~/other remember new
	refuses 'pass --all' dev-sandbox restore all
	refuses 'pass --all' dev-sandbox restore link
	refuses 'pass --all' within ~ dev-sandbox restore project/one
	dev-sandbox restore --project . all
	prints new within ~/other recall
	dev-sandbox restore --all all
	prints old within ~/other recall
}

test_opens_a_backup_that_the_first_release_made() {
	released -c 'echo old >~/memory'
	released backup ~/b
	remember new
	dev-sandbox restore ~/b
	prints old recall
}

# Such a file system cannot exchange two names, and keeps a removed file while it is open.
admin_works_where_the_state_is_on_fuse() {
	command -v bindfs || skip bindfs
	mkdir ~/.local ~/beneath
	bindfs --no-allow-other ~/beneath ~/.local
}
test_works_where_the_state_is_on_fuse() {
	save_old
	dev-sandbox restore ~/b
	prints old recall
	dev-sandbox restore --undo
	prints new recall
	dev-sandbox destroy --force
	prints '' ls -A "$states/projects"
}
