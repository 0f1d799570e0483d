# shellcheck shell=bash disable=SC2016
# The real agents are told of their sandbox, ask for more, and get the user's images

admin() {
	# shellcheck source=tests/agents/lib.sh
	. "$STAGE/tests/agents/lib.sh"
	mock_start
	chmod a+w /etc
}

setup() {
	. "$STAGE/tests/agents/lib.sh"
	# shellcheck source=tests/ask/lib.sh
	. "$STAGE/tests/ask/lib.sh"
	git init -q
	claude_user 3000
	codex_user 3000
	mkdir ~/data
	echo the-data >~/data/file
}

was_ever_shown() { grep -qF -- "$1" /home/mock/prompts; }

start_agent() {
	local -A prompt=([claude]='bypass permissions on' [codex]='mock default')
	term_start
	term_type "dev-sandbox $1"
	term_await "${prompt[$1]}"
}

asks_and_finishes() {
	start_agent "$1"
	term_prompt 'run<cat ~/data/file 2>before; dev-sandbox ask --ro ~/data; cat ~/data/file >got>end' 'run<cat'
	prints "$HOME/data" request subject
	says 'No such file' cat before
	term_keys C-^
	term_await "> read $HOME/data"
	term_keys y
	term_await finished
	term_await 'Sandboxed by dev-sandbox'
	term_await 'run<cat'
	prints the-data cat got
	was_ever_shown "Writable: $PWD."
}

test_claude_is_refused_asks_and_finishes_without_a_restart() { asks_and_finishes claude; }
test_codex_is_refused_asks_and_finishes_without_a_restart() { asks_and_finishes codex; }

gets_images() {
	start_x
	image /home/copied.png && image ~/'dropped here.png' && copy_image /home/copied.png
	start_agent "$1"
	term_keys C-v
	term_await 'Image #1'
	term_paste "'$HOME/dropped here.png' "
	term_await 'Image #2'
	term_prompt look
	await "grep -oE 'iVBORw0KGgo[^\"]*' /home/mock/prompts | sort -u | wc -l | grep -x 2"
}

test_claude_gets_a_pasted_and_a_dropped_image() { gets_images claude; }
test_codex_gets_a_pasted_and_a_dropped_image() { gets_images codex; }

# Usage: hears_of_a_refusal AGENT ARG
hears_of_a_refusal() {
	dev-sandbox "$@" 'run<true>end' </dev/null
	fails '' was_ever_shown 'The sandbox refused'
	dev-sandbox "$@" 'run<curl -s 10.77.0.1:81>end' </dev/null
	was_ever_shown 'The sandbox refused a connection to 10.77.0.1:81'
}

test_claude_hears_of_a_refusal_and_otherwise_nothing() { hears_of_a_refusal claude -p; }
test_codex_hears_of_a_refusal_and_otherwise_nothing() { hears_of_a_refusal codex exec; }

test_hooks_and_instructions_of_the_user_and_an_administrator_stay() {
	hooks() { jq -n --arg run "touch $1" '{hooks: {PostToolUse: [{hooks: [{type: "command", command: $run}]}]}}'; }
	mkdir /etc/claude-code /etc/codex
	echo from-the-administrator >/etc/claude-code/CLAUDE.md
	hooks by-administrator >/etc/claude-code/managed-settings.json
	hooks by-user >~/.claude/settings.json
	dev-sandbox claude -p 'run<true>end'
	was_shown from-the-administrator && was_shown 'running in dev-sandbox'
	rm by-administrator by-user /home/mock/prompts
	hooks by-administrator >/etc/codex/hooks.json
	sed -i '1i developer_instructions = "from-the-user"' ~/.codex/config.toml
	dev-sandbox codex exec 'run<true>end' </dev/null
	was_shown from-the-user
	was_shown 'running in dev-sandbox'
	test -e by-administrator
}

test_conversations_in_copies_side_by_side_resume_each_in_its_own() {
	dev-sandbox --copy-name one claude -p 'run<touch made; sleep 2>end' &
	dev-sandbox --copy-name two codex exec 'run<touch made; sleep 2>end' </dev/null
	wait $!
	prints $'claude one\ncodex two' jq -r 'sort_by(.agent)[] | "\(.agent) \(.copy)"' <(dev-sandbox sessions --json)
	bash -c "$(dev-sandbox sessions --json | jq -r '.[] | select(.agent == "claude").resume') -p 'run<touch again>end'"
	says again dev-sandbox diff --stat one
	prints '' ls
}

test_each_turn_ends_with_a_checkpoint() {
	start_agent claude
	term_prompt 'run<touch made>end'
	await "dev-sandbox undo --list | grep 'during claude: 1 file added'"
}
