# shellcheck shell=bash disable=SC2034 # The tests use these variables.
# Stand-ins for the agents, so that these tests need no npm. tests/agents has the real ones.

PATH=~/bin:$PATH
settings=~/.claude/settings.json
credentials=~/.claude/.credentials.json
profile=~/.config/dev-sandbox/profiles/claude.ini

# Each runs a script in a sandbox with that agent's profile.
in_claude() { dev-sandbox --profile claude -c "$1"; }
in_codex() { dev-sandbox --profile codex -c "$1"; }

# Usage: put FILE [LINE...]
put() { mkdir -p "$(dirname "$1")" && printf '%s\n' "${@:2}" >"$1"; }
# Usage: script FILE LINE...
script() { put "$1" '#!/bin/sh' "${@:2}" && chmod +x "$1"; }
# Usage: fake NAME LINE...
fake() { script ~/bin/"$1" "${@:2}"; }

with_keys() { export ANTHROPIC_API_KEY=made-up CODEX_API_KEY=made-up; }

# A server on the host's loopback, and a script that succeeds where that can be reached.
serve_locally() {
	python3 -m http.server -b 127.0.0.1 8080 >/dev/null 2>&1 &
	await 'ss -ltn | grep 8080'
}
probe='exec 3<>/dev/tcp/127.0.0.1/8080'
