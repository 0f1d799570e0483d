# shellcheck shell=bash disable=SC2016 # The shell inside expands what is in single quotes.
# dev-sandbox backup
# shellcheck source=tests/backup/lib.sh
. "$STAGE/tests/backup/lib.sh"

test_is_a_private_tar_zst_that_stays_out_of_the_project() {
	remember one
	file=$(dev-sandbox backup)
	prints 600 stat -c %a "$file"
	prints "$states/backups" dirname "$file"
	prints $'dev-sandbox backup 1\none' tar --zstd -xOf "$file" dev-sandbox-backup
	prints one tar --zstd -xOf "$file" --wildcards '*/homes/shell/memory'
	prints '' ls -A
}

test_brings_back_whatever_a_sandbox_can_make() {
	dev-sandbox -- python3 <"$STAGE/tests/backup/everything.py"
	survey "$(state)/homes" >~/before
	dev-sandbox backup ~/b
	survey "$(state)/homes" | cmp - ~/before
	dev-sandbox destroy --force
	dev-sandbox restore ~/b
	survey "$(state)/homes" | diff - ~/before
	(($(du -k "$(state)/homes/shell/holes" | cut -f1) <= 1024))
}

test_follows_no_link_and_leaves_out_what_belongs_to_a_run() {
	mkdir ~/secret
	echo 'made-up secret' >~/secret/key
	start_sandbox 'ln -s ~/secret ~/secret/key /tmp; mv /tmp/{secret,key} ~'
	test -d "$(state)/run"
	dev-sandbox backup - | zstd -d >~/tar
	end_sandbox
	tar -tf ~/tar >~/names
	grep 'shell/key$' ~/names
	fails '' grep 'made-up secret' ~/tar
	fails '' grep /run ~/names
}

test_is_whole_while_files_come_and_go() {
	cat >churn.py <<-'END'
		import os
		os.chdir(os.environ['HOME'])
		while True:
		    for n in range(20):
		        open('f%d' % n, 'w').write('x' * 300000)
		        os.mkdir('d'); open('d/f', 'w'); os.rename('d', 'e')
		        os.unlink('e/f'); os.rmdir('e')
	END
	remember kept
	start_sandbox '(python3 churn.py &)'
	await test -e "$(state)/homes/shell/f19"
	for i in 1 2 3 4 5; do dev-sandbox backup ~/b$i; done
	end_sandbox
	for i in 1 2 3 4 5; do dev-sandbox restore ~/b$i; done
	prints kept recall
}

test_names_what_lies_too_deep_and_saves_the_rest() {
	remember kept
	dev-sandbox -c 'cd; mkdir -p $(printf d/%.0s {1..1100})'
	exits 1 '1000 directories deep' dev-sandbox backup ~/b
	dev-sandbox destroy --force
	dev-sandbox restore ~/b
	prints kept recall
}

admin_stays_readable_whatever_attributes_a_file_has() { state_on_tmpfs size=50%; }
test_stays_readable_whatever_attributes_a_file_has() {
	cat >mark.py <<-'END'
		import os, sys
		open(sys.argv[1], 'w')
		for n in range(40): os.setxattr(sys.argv[1], 'user.%d' % n, b'x' * 60000)
	END
	python3 mark.py ~/.local/probe || skip 'a tmpfs with user attributes'
	remember kept
	dev-sandbox -- python3 mark.py ~/file
	exits 1 'attributes beyond' dev-sandbox backup ~/b
	remember new
	dev-sandbox restore ~/b
	prints kept recall
}

test_replaces_a_file_only_when_told_and_never_through_a_link() {
	remember one
	echo mine >~/b
	mkdir ~/real
	ln -s ~/b link
	ln -s ~/real directory
	ln -s ~/real ~/own
	refuses 'pass --force' dev-sandbox backup ~/b
	refuses 'not a regular file' dev-sandbox backup --force link
	refuses 'a link that a sandbox can change' dev-sandbox backup directory/b
	prints mine cat ~/b
	prints '' ls ~/real
	prints ~/real/b dev-sandbox backup ~/own/b
	dev-sandbox backup --force ~/b
	zstd -t ~/b
	says 'lies in a project' dev-sandbox backup here
}

test_is_not_put_into_the_state_that_it_saves() {
	remember one
	refuses 'lies in the state that is being saved' dev-sandbox backup "$(state)/homes/shell/b"
	prints "$states/b" dev-sandbox backup "$states/b"
}

admin_on_a_full_disk_fails_and_leaves_nothing() {
	mkdir ~/small
	mount -t tmpfs -o size=64k none ~/small
}
test_on_a_full_disk_fails_and_leaves_nothing() {
	dev-sandbox -c 'head -c 1M /dev/urandom >~/large'
	refuses 'No space left' dev-sandbox backup ~/small/b
	prints '' ls -A ~/small
}

test_needs_some_state() {
	refuses 'has no sandbox state' dev-sandbox backup
	refuses 'no project has sandbox state' dev-sandbox backup --all
}

test_shows_progress_only_on_a_terminal() {
	dev-sandbox -c 'head -c 20M /dev/urandom >~/large'
	dev-sandbox backup ~/b 2>~/said
	prints '' cat ~/said
	term_start
	term_type 'dev-sandbox backup'
	term_await '^dev-sandbox: saved [0-9]+ files'
	mkfifo ~/unread
	exec 3<>~/unread
	term_type 'dev-sandbox backup - >~/unread'
	term_await 'saving... [0-9]+ files'
}
