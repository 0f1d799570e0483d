# shellcheck shell=bash disable=SC2016
# The user's gestures at the terminal: the key of the list, Ctrl-V, and a dropped image

setup() {
	# shellcheck source=tests/ask/lib.sh
	. "$STAGE/tests/ask/lib.sh"
	mkdir ~/data
	echo in-home >~/data/file
}

start_shell() {
	term_start
	term_type dev-sandbox
	term_await 'sandbox.* [$]'
}

open_list() {
	term_keys C-^
	term_await 'dev-sandbox: [0-9]+ waiting'
}

test_request_rings_and_is_granted_in_the_same_terminal() {
	start_shell
	tmux pipe-pane 'cat >/home/output'
	term_type 'dev-sandbox ask --why "my reason" --ro ~/data && cat ~/data/file'
	await grep "$'\\a'" /home/output
	open_list
	term_shows "> read $HOME/data"
	term_shows '^ [|] my reason'
	term_keys y
	term_await '^in-home'
	term_shows 'dev-sandbox ask --why'
}

test_key_works_for_a_command_that_reads_no_keys() {
	term_start
	tmux pipe-pane 'cat >/home/output'
	term_type "dev-sandbox -c 'dev-sandbox ask --ro ~/data && cat ~/data/file'"
	await grep "$'\\a'" /home/output
	open_list
	term_keys y
	term_await '^in-home'
}

test_each_terminal_of_a_sandbox_can_answer() {
	dev-sandbox up
	ask_behind --ro ~/data
	request id
	term_start
	term_type 'dev-sandbox exec'
	term_await 'sandbox.* [$]'
	open_list
	term_keys y
	answered 0
}

test_detached_command_is_answered_through_attach() {
	dev-sandbox --detach -c 'dev-sandbox ask --ro ~/data && cp ~/data/file got'
	request id
	term_start
	term_type 'dev-sandbox attach'
	await 'term_keys C-^; sleep 0.3; term_shows "1 waiting"'
	term_keys y
	await test -s got
}

test_other_keys_deny_save_and_go_back() {
	start_shell
	term_type 'for p in ~/data /home; do dev-sandbox ask --wait 0 --ro $p; done; echo filed-$?'
	term_await filed-1
	open_list
	term_keys Down n
	term_await '1 waiting'
	term_keys Escape
	term_await filed-1
	open_list
	term_keys a
	await grep "'ro = ~/data'" .dev-sandbox.ini
	prints 0 waiting
}

test_nothing_is_drawn_and_no_key_goes_in_while_the_list_is_open() {
	start_shell
	term_type 'until test -e go; do sleep 0.02; done; echo drawn-$?; touch printed; head -c 4 >keys'
	open_list
	touch go
	await test -e printed
	term_keys z z
	fails '' term_shows drawn-0
	term_keys q
	term_await drawn-0
	term_type abc
	await test -s keys
	prints abc cat keys
}

test_list_stays_until_it_is_closed_when_the_command_ends() {
	term_start
	term_type "dev-sandbox -c 'stty raw; touch started; until test -e go; do sleep 0.02; done; echo last-\$?; touch ended'"
	await test -e started
	open_list
	touch go
	await test -e ended
	sleep 0.3
	fails '' term_shows last-0
	term_keys q
	term_await last-0
}

test_answers_of_the_terminal_are_no_keys() {
	start_shell
	term_type 'dev-sandbox ask --ro ~/data'
	request id
	open_list
	# A mode's report, a mouse report at column 89, a title, and a paste.
	tmux send-keys -l $'\e[?1;2$y\e[MCyy\e]lyay\e\\\e[200~y\e[201~'
	term_keys n
	term_await 'the user said no'
}

test_key_twice_goes_to_the_program() {
	start_shell
	term_type 'stty raw; echo reading-$?; head -c 1 >key'
	term_await reading-0
	open_list
	term_keys C-^
	await test -s key
	prints $'\036' cat key
}

test_full_screen_program_is_redrawn() {
	command -v less >/dev/null || skip less
	start_shell
	term_type 'seq -f line-%g 100 | less'
	term_await '^line-30'
	open_list
	fails '' term_shows line-
	term_keys q
	term_await '^line-30'
	prints 1 tmux display -p '#{alternate_on}'
}

test_clipboards_image_is_there_after_ctrl_v_and_at_no_other_time() {
	start_x
	image /home/first.png && image /home/second.png && copy_image /home/first.png
	start_shell
	term_type 'while :; do xclip -selection clipboard -o -t image/png >>polled 2>errors; sleep 0.02; done'
	await grep Ctrl-V errors
	test ! -s polled
	term_keys C-v
	await test -s polled
	copy_image /home/second.png
	await grep Ctrl-V errors
	cmp -n "$(stat -c %s /home/first.png)" polled /home/first.png
	python3 -c 'import sys; sys.exit(open("/home/second.png", "rb").read() in open("polled", "rb").read())'
	prints '' inside 'echo $DISPLAY$WAYLAND_DISPLAY$DBUS_SESSION_BUS_ADDRESS; ls /tmp/.X11-unix 2>/dev/null || :'
}

test_clipboards_text_never_comes_by_ctrl_v() {
	start_x
	echo a-password-and-more | xclip -selection clipboard >/dev/null 2>&1
	start_shell
	term_type 'stty raw; echo reading-$?; head -c 1 >key; stty sane; xclip -o -t image/png; echo status-$?'
	term_await reading-0
	term_keys C-v
	term_await status-1
	prints $'\026' cat key
}

test_query_of_the_terminal_does_not_bring_the_clipboard() {
	term_start
	tmux set -s set-clipboard on && tmux set-buffer a-password
	cat >query <<'END'
stty raw -echo; printf '\033]52;c;?\a'; read -t "$2" -r -d $'\a' answer; stty sane; echo "${answer#?}" >"$1"
END
	term_type 'bash query on-host 20; dev-sandbox -- bash query direct 1; dev-sandbox -- bash query piped 20 | cat'
	await test -s piped
	says "$(printf a-password | base64)" cat on-host
	prints '' cat direct
	prints ']52;' cat piped
}

test_paste_that_only_mentions_an_image_or_is_the_sandboxs_shares_nothing() {
	image ~/data/first.png && image ~/data/second.png
	start_shell
	tmux set -s set-clipboard on
	term_type 'printf "\033]52;c;$(printf ~/data/first.png | base64)\a"'
	await 'tmux show-buffer | grep first.png'
	tmux paste-buffer -p
	term_paste " cannot open $HOME/data/second.png for reading"
	term_await 'first.png cannot open'
	fails 'No such file' inside 'ls ~/data'
}

test_request_that_was_denied_elsewhere_cannot_be_granted_from_the_list() {
	start_shell
	term_type 'dev-sandbox ask --ro ~/data'
	id=$(request id)
	open_list
	dev-sandbox requests --deny "$id"
	tmux resize-window -x 50 -y 15
	term_await '^ Up, Down: choose +Esc: go back +Ctrl-.: send t$'
	term_keys y
	term_await 'answered already'
	fails 'No such file' inside 'ls ~/data'
}

test_dropped_image_becomes_readable_and_nothing_else_does() {
	image ~/data/'a shot.png' && image ~/data/second.png && image ~/data/other.png
	image /home/typed.png
	echo a-password-and-more >~/data/text.png
	start_shell
	term_paste "$HOME/data/text.png '$HOME/data/a shot.png' file://$HOME/data/sec%6fnd.png"
	term_await 'sec%6fnd'
	prints $'a shot.png\nsecond.png' inside 'ls ~/data'
	inside 'cat ~/data/second.png' | cmp - ~/data/second.png
	fails 'Read-only file system' inside 'echo >~/data/second.png'
	tmux send-keys -l /home/typed.png
	await "inside 'test -s /home/typed.png'"
}
