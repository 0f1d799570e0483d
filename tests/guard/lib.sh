# shellcheck shell=bash disable=SC2119,SC2120
# For the guard's tests. The marker ~/ran is in the test's home, which only the host can reach.
export GIT_EDITOR=true
printf '[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n' >~/.gitconfig
printf '[protocol "file"]\nallow = always\n[advice]\ndetachedHead = false\n' >>~/.gitconfig

# Functions for both sides.
common=$(
	cat <<'END'
mark='touch /home/tester/ran'
hook() { mkdir -p "$(dirname "$1")" && printf '#!/bin/sh\n%s\n' "${2:-$mark}" >"$1" && chmod +x "$1"; }
write() { mkdir -p "$(dirname "$1")" && echo "$2" >"$1"; }
commit() { git add -A 2>/dev/null && git commit -q --allow-empty -m "${1:-change}"; }
repo() { git init -q "${1:-.}" && (cd "${1:-.}" && write file one && commit first); }
monitor() { git "$@" config core.fsmonitor "$mark #"; }
# A command for a tool's settings, which is not harmless in any format.
task() { write "$1" "{\"command\": \"${2:-planted}\"}"; }
END
)
eval "$common"

# Usage: inside [OPTION...] SCRIPT
inside() { (become_sandbox "$@"); }
become_sandbox() {
	exec dev-sandbox --env GIT_EDITOR --env GIT_AUTHOR_NAME=T --env GIT_COMMITTER_NAME=T \
		--env EMAIL=t@example.com --env "GIT_CONFIG_PARAMETERS='protocol.file.allow=always'" \
		"${@:1:$#-1}" -- bash -ec "$common"$'\n'"${*: -1}"
}

# The same, and fails if dev-sandbox itself says anything.
quietly() {
	inside "$@" 2>~/said || { cat ~/said >&2 && return 1; }
	! grep '^dev-sandbox:' ~/said >&2
}

# Usage: start [OPTION...]; during SCRIPT; finish. One sandbox, in which scripts run one by one.
start() {
	options=("$@")
	mkfifo ~/keep
	become_sandbox "$@" 'echo started; cat' <~/keep >~/started 2>~/notices &
	sandbox=$!
	exec 9>~/keep
	await "test -s ~/started || ! kill -0 $sandbox"
	test -s ~/started || { cat ~/notices >&2 && return 1; }
}
during() { inside "${options[@]}" "$1" 9>&-; }
finish() {
	exec 9>&-
	rm ~/keep ~/started
	wait "$sandbox"
}

pending() { dev-sandbox review --json "$@" | jq -r '.[].path' | xargs; }
clean() { prints '' git "$@" status --porcelain; }
clean_on_both_sides() { clean && prints '' inside "${options[@]}" 'git status --porcelain' 9>&- 2>/dev/null; }
has_not_run() { [ ! -e ~/ran ] || { echo 'it ran on the host' >&2 && return 1; }; }

# A colleague's repository ~/origin, of which the project is a clone.
clone_of_origin() {
	mkdir ~/origin
	(cd ~/origin && eval "${1:-:}" && repo)
	git clone -q ~/origin .
}
colleague() { (cd ~/origin && eval "$1" && commit colleague); }

with_submodule() {
	repo ~/lib
	repo
	git submodule -q add ~/lib sub
	commit
}

# Usage: stopped SETUP PLANT TRIGGER. In a new project each time, what the sandbox plants runs on
# the host without the guard. With it, it does not, during the run or after.
stopped() {
	rm -rf ~/ran ~/lib
	cd "$(mktemp -d ~/case-XXXXXX)" && mkdir project && cd project || return
	eval "$1"
	inside --no-guard "$2"
	has_not_run
	(eval "$3") >/dev/null 2>&1 || true
	[ -e ~/ran ] || { echo "it does not run even without the guard" >&2 && return 1; }

	rm -rf ~/ran ~/lib
	cd "$(mktemp -d ~/case-XXXXXX)" && mkdir project && cd project || return
	eval "$1"
	start
	during "$2" || true
	[ -z "${unattributed-}" ] || sleep 0.5
	(eval "$3") >/dev/null 2>&1 9>&- || true
	has_not_run
	finish
	(eval "$3") >/dev/null 2>&1 || true
	has_not_run
}
