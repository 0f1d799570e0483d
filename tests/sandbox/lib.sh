# shellcheck shell=bash
# For the tests of the sandbox's files.

# Usage: put PATH LINE... Writes a file, making its directory.
put() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >"$1"
}

configure() { put ~/.config/dev-sandbox/config.ini "$@"; }

# The start of a script that makes the file "up", and goes on once there is a file "go".
# shellcheck disable=SC2034
pause='touch up; until test -e go; do sleep 0.02; done'
