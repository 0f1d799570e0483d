# shellcheck shell=bash
# What an agent's hook adds to a tool call, and how long a grant takes.
# shellcheck source=tests/bench/lib.sh
. "$STAGE/tests/bench/lib.sh"

git init -q .
mkdir -p /home/shared/{0..400}
as_user dev-sandbox --net allowlist up

# Usage: hook_against NAME. Agents run a hook through a shell, with their JSON as its input.
hook_against() {
	local times
	times=$(as_user dev-sandbox exec -c 'hyperfine -N --style none --warmup 5 --runs 300 --export-json /dev/stdout \
		"sh -c \"dev-sandbox hook PostToolUse </tmp/input\"" 2>/dev/null' | jq '.results[0].median * 1000')
	report "$1, 3 ms" ms "$times" 3 1
}

as_user dev-sandbox exec -c 'echo "{\"session_id\": \"a\"}" >/tmp/input'
hook_against "the hook"
# shellcheck disable=SC2016 # The sandbox expands it.
as_user dev-sandbox exec -c 'for n in $(seq 100); do curl -s http://host-$n.example; done
	head -c 1M /dev/zero >>/tmp/input'
hook_against "the hook after 100 refusals, with 1 MB of output"

# Each run shares one more directory.
cat >/home/next <<'END'
read -r n </home/count && echo $((n + 1)) >/home/count && exec dev-sandbox allow --ro "/home/shared/$n"
END
echo 0 >/home/count
RUNS=20 compare "allow --ro, a launch of bubblewrap" 0.5 "sh /home/next" "$bubblewrap true"
compare "requests, ls" 0.5 "dev-sandbox requests" "dev-sandbox ls --no-disk"
as_user dev-sandbox stop
