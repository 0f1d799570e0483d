# shellcheck shell=bash
# The session at the top of the README.

test_first_screen_is_what_happens() {
	mkdir -p ~/code/{shop/notes,sdk}
	echo 'The SDK.' >~/code/sdk/README
	echo plan >~/code/shop/notes/plan
	git init -q ~/code/shop
	term_start
	term_type 'cd ~/code/shop; clear'
	term_type dev-sandbox
	term_await sandbox.*shop
	term_type 'cat ../sdk/README'
	term_await 'No such file'
	term_type 'dev-sandbox ask --ro ../sdk && cat ../sdk/README'
	term_await waiting
	term_keys C-^
	term_await "1 waiting"
	term_keys y
	term_await '^The SDK'
	term_type 'rm -r notes; exit'
	term_await 'brings it back'
	term_type 'dev-sandbox undo'
	term_await y/N
	term_type y
	term_await undone
	prints plan cat ~/code/shop/notes/plan
}
