# shellcheck shell=bash
# For the guard's tests. The marker is a file in the test's home, which only the host can reach.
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
# A file to which the other side answers with `hear`.
tell() { touch "$1.told"; }
hear() { for _ in $(seq 1500); do [ -e "$1.told" ] && return; sleep 0.02; done; return 1; }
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

# Starts a sandbox that runs BEFORE, and AFTER once `resume` is called.
suspend_in() {
	become_sandbox "${1:-:}; tell waiting; hear resume; ${2:-:}" &
	sandbox=$!
	hear waiting
}
resume() { tell resume && wait "$sandbox" && rm ./*.told; }

held() { dev-sandbox review --json "$@" | jq -r '.[].path'; }

# Usage: stopped SETUP PLANT TRIGGER. In a new project each time, what the sandbox plants runs on
# the host without the guard, and does not with it. The second project stays the current directory.
stopped() {
	local option
	for option in --no-guard --hostname=guarded; do
		rm -f ~/ran
		cd "$(mktemp -d ~/case-XXXXXX)" && mkdir project && cd project || return
		eval "$1"
		inside "$option" "$2" || [[ $? != 125 && $option != --no-guard ]]
		[ ! -e ~/ran ] || { echo "the marker was made too early" >&2 && return 1; }
		(eval "$3") >/dev/null 2>&1 || true
		[ "$option" != --no-guard ] || [ -e ~/ran ] ||
			{ echo "it does not run even without the guard" >&2 && return 1; }
	done
	[ ! -e ~/ran ] || { echo "it ran on the host" >&2 && return 1; }
}
