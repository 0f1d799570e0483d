# shellcheck shell=bash
# dev-sandbox's own commands, run inside a sandbox.

inside() { dev-sandbox --ro "$STAGE" "${options[@]}" -- "$STAGE/bin/dev-sandbox" "$@"; }

test_commands_about_the_host_say_to_run_them_there() {
	local command
	for command in log ls explain trust stop sessions diff backup destroy; do
		fails "run 'dev-sandbox $command' on the host" inside "$command"
	done
	says 'usage: dev-sandbox' inside log --help
}

test_nested_sandboxes_have_their_commands() {
	options=(--with nested)
	says 'sandboxes started in here' inside ls
	prints '[]' inside ls --json
}
