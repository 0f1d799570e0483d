# shellcheck shell=bash
# What `trust` shows of a changed .dev-sandbox.ini.

accepted() {
	printf '%s\n' "$@" >.dev-sandbox.ini
	dev-sandbox trust
}

test_lines_that_changed_places() {
	accepted '[network]' 'mode = host' 'mode = none'
	prints $'  [network]\n- mode = host\n  mode = none\n+ mode = host' \
		accepted '[network]' 'mode = none' 'mode = host'
}

test_a_line_that_was_repeated() {
	accepted '[network]' 'mode = host' 'mode = none'
	prints $'  [network]\n  mode = host\n  mode = none\n+ mode = host' \
		accepted '[network]' 'mode = host' 'mode = none' 'mode = host'
}

test_a_very_long_file_hides_no_change() {
	accepted '[env]' A{1..5000}=1
	accepted '[env]' A{1..4999}=1 B=1 >shown
	grep -x -e '- A5000=1' shown
	grep -x -e '+ B=1' shown
}
