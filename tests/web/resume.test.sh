# shellcheck shell=bash disable=SC2016
# Resuming a conversation that was held in a copy

setup() {
	# shellcheck source=tests/web/lib.sh
	. "$STAGE/tests/web/lib.sh"
	fake_claude
	claude_said 1 "$PWD" hello
}

# Usage: hold NUMBER OPTION... What an agent's hook does as a conversation starts.
hold() {
	dev-sandbox "${@:2}" -c "touch made; echo '{\"session_id\":\"$(uuid "$1")\"}' | dev-sandbox hook SessionStart"
	await "test -e ~/.local/state/dev-sandbox/projects/*/conversations/$(uuid "$1")"
}

resume_command() { dev-sandbox sessions --json | jq -r ".[] | select(.id == \"$(uuid "$1")\").resume"; }
in_copy() { find ~/.local/state/dev-sandbox/projects/*/copies/"$1"/tree -name started -size +0 | grep .; }

test_command_and_page_enter_the_copy() {
	claude_said 2 "$PWD" beside
	hold 1 --copy-name trial
	hold 2 --copy-name other
	prints "cd $PWD && dev-sandbox --project . --copy-name trial claude --resume $(uuid 1)" resume_command 1
	says 'in the copy other' dev-sandbox sessions
	prints 303 post start "project=$PWD" "id=$(uuid 1)"
	await in_copy trial
	test ! -e started
}

test_copy_that_is_gone_is_named_and_nothing_starts() {
	hold 1 --copy
	dev-sandbox discard
	dev-sandbox --copy -- touch another-of-that-name
	fails 'the copy copy-1, which is gone' bash -c "$(resume_command 1)"
	says 'copy-1, which is gone' get "$(page)"
	says 'copy-1, which is gone' post start "project=$PWD" "id=$(uuid 1)"
	prints '[]' dev-sandbox ls --json
}

test_conversation_that_went_on_in_the_real_project_stays_there() {
	hold 1 --copy
	hold 1
	await '[[ $(resume_command 1) != *copy* ]]'
	prints "cd $PWD && dev-sandbox claude --resume $(uuid 1)" resume_command 1
}

test_agent_that_runs_no_hook_is_known_by_its_transcripts_time() {
	dev-sandbox --copy-name trial claude &
	await in_copy trial
	touch "$(claude_said 2 "$PWD" meanwhile)"
	pkill -x sleep
	wait $! || true
	says '--copy-name trial' resume_command 2
	prints "cd $PWD && dev-sandbox claude --resume $(uuid 1)" resume_command 1
}

test_directory_that_the_sandbox_made_a_link_leads_into_no_other_project() {
	mkdir ~/other
	dev-sandbox -- ln -s ~/other part
	claude_said 2 "$PWD/part" forged
	bash -c "$(resume_command 2)" &
	await test -s started
	test ! -e ~/other/started
}
