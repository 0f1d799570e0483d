# shellcheck shell=bash
# For the tests of `serve` and `sessions`.

# The page's URL, starting the server if need be; its port; and the dev URL of PORT.NAME.
page() { dev-sandbox serve; }
server_port() { page | sed -E 's|http://[^:]*:([0-9]+)/.*|\1|'; }
url() { echo "http://$1.localhost:$(server_port)"; }

get() { curl -sS --max-time 60 "$@"; }
status() { get -o /dev/null -w '%{http_code}\n' "$@"; }

# Usage: post ACTION NAME=VALUE... Prints the body and the status, as if the page had sent the form.
post() {
	local action=$1 field fields=()
	for field in "${@:2}"; do fields+=(--data-urlencode "$field"); done
	get -w '%{http_code}\n' -H "Origin: $(page | cut -d/ -f-3)" "${fields[@]}" "$(page)$action"
}

# Usage: app DIRECTORY PORT [OPTION...]. Runs app.py in a sandbox of that project.
app() (
	mkdir -p "$1" && cd "$1" && cp "$STAGE/tests/web/app.py" .
	dev-sandbox "${@:3}" -- python3 app.py "${1#"$HOME/"}" "$2" "${ADDRESS:-127.0.0.1}" &>/dev/null &
	await test -e "listening-$2"
)

uuid() { printf '%08d-0000-4000-8000-000000000000' "$1"; }

# Usage: claude_said NUMBER DIRECTORY PROMPT [FILED-UNDER]. Prints the transcript's path.
claude_said() {
	local under=${4:-$2} file
	file=~/.claude/projects/${under//[^A-Za-z0-9]/-}/$(uuid "$1").jsonl
	mkdir -p "${file%/*}"
	jq -nc --arg cwd "$2" --arg prompt "$3" \
		'{type: "queue-operation", operation: "dequeue"},
		 {parentUuid: null, type: "user", message: {role: "user", content: $prompt}, cwd: $cwd}' >"$file"
	touch -d "@$((1700000000 + $1 * 60))" "$file"
	echo "$file"
}

codex_said() {
	local file
	file=~/.codex/sessions/2023/11/14/rollout-2023-11-14T22-13-20-$(uuid "$1").jsonl
	mkdir -p "${file%/*}"
	jq -nc --arg cwd "$2" --arg prompt "$3" '
		def user(text): {type: "response_item", payload: {type: "message", role: "user",
			content: [{type: "input_text", text: text}]}};
		{type: "session_meta", payload: {cwd: $cwd, base_instructions: {text: ("You are. " * 2000)}}},
		user("# AGENTS.md instructions for it"), user("<environment_context>"), user($prompt)' >"$file"
	touch -d "@$((1700000000 + $1 * 60))" "$file"
	echo "$file"
}

# Makes the profile "claude" run a stand-in, which writes its arguments to ./started.
fake_claude() {
	mkdir -p ~/.config/dev-sandbox/profiles
	printf '%s\n' '[sandbox]' "command = sh -c 'echo \"\$@\" >started; exec sleep 600' claude" \
		>~/.config/dev-sandbox/profiles/claude.ini
}
