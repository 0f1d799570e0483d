# shellcheck shell=bash
# For the tests of copies.

# A repository with one commit, and ignored files in a directory that is large enough for an overlay.
make_project() {
	git config --global user.name Tester
	git config --global user.email tester@example.com
	git init -q -b main .
	git config user.name Tester
	git config user.email tester@example.com
	mkdir -p src/lib node_modules/pkg
	seq 1 20 >src/a.txt
	seq 101 120 >src/lib/b.txt
	echo readme >README
	printf '%s\n' node_modules '*.log' .env >.gitignore
	touch node_modules/pkg/{1..300}.js
	echo real >node_modules/pkg/index.js
	git add . && git commit -qm first
}

# Every path below the current directory with its type, mode and content.
listing() {
	find . -mindepth 1 "$@" -printf '%p %y %m %l\n' | LC_ALL=C sort
	find . "$@" -type f -print0 | LC_ALL=C sort -z | xargs -0r cksum
}
source_listing() { listing \( -name .git -o -name node_modules \) -prune -o; }

copies_directory() { echo ~/.local/state/dev-sandbox/projects/*/copies; }

# Runs a script in a new copy.
in_copy() { dev-sandbox --copy -c "set -e; $1"; }
