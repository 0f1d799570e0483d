# shellcheck shell=bash
# For the tests of checkpoints and undo.
# shellcheck source=tests/copy/lib.sh
. "$STAGE/tests/copy/lib.sh"

# Runs a script inside, with checkpoints. What it and dev-sandbox print goes to ~/said.
run() { dev-sandbox --checkpoint "${options[@]}" -c "set -e; $1" &>~/said || { cat ~/said >&2 && return 1; }; }
options=()

undo() { dev-sandbox undo "$@"; }
undo_state() { echo ~/.local/state/dev-sandbox/projects/*/undo; }
checkpoints() { undo --list --json | jq -r 'map(.kind) | join(" ")'; }

# Everything here but what undo need not bring back: objects may stay, and git
# rewrites an index that it has only read.
picture() {
	listing \( -name node_modules -o -path '*.git/*objects' -o -path '*.git/*index' \) -prune -o
	if [[ -e .git ]]; then git ls-files --stage; fi
}

remember() { picture >~/remembered; }
is_as_remembered() {
	picture | diff ~/remembered - >&2 || return
	[[ ! -e .git ]] || git fsck --no-dangling --no-progress
}

# Uncommitted work of every kind.
add_work() {
	echo stashed >>README && git stash -q
	git branch side && git tag -am one v1
	echo staged >>src/a.txt && git add src/a.txt && echo unstaged >>src/a.txt
	echo TOKEN=1 >.env && chmod 600 .env
	mkdir -p notes/empty && echo idea >notes/plan && chmod 750 notes
	ln -s src/lib link
}
