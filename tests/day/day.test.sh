# shellcheck shell=bash
# A day of work beside the user; see day.py.

setup() {
	git config --global user.name Tester
	git config --global user.email tester@example.com
	mkdir -p ~/.config/dev-sandbox/profiles ~/.vscode ~/.claude
	printf '[sandbox]\nextends = base\ncommand = bash\n' >~/.config/dev-sandbox/profiles/worker.ini
}

day() { python3 "$STAGE/tests/day/day.py" "$@" 2>~/steps || { tail -n 25 ~/steps >&2 && return 1; }; }

test_ends_as_it_would_without_a_sandbox() { day 1 130; }
test_so_does_another() { day 2 130; }
