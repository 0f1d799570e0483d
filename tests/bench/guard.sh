# shellcheck shell=bash
# What the guard costs: at the start, in git's commands, and at the exit.
# shellcheck source=tests/bench/lib.sh
. "$STAGE/tests/bench/lib.sh"

printf '[user]\nname = t\nemail = t@example.com\n[gc]\nauto = 0\n' >~/.gitconfig
mkdir ~/.claude .vscode
git init -q .
echo '{"tasks": 1}' | tee .vscode/tasks.json >.mcp.json
git add . && git commit -qm first
compare "launch in a repository, without the guard" 0.5 "dev-sandbox -- true" "dev-sandbox --no-guard -- true"

# The median time in ms until the command runs.
until_start() {
	for _ in {1..31}; do
		before=$EPOCHREALTIME
		# shellcheck disable=SC2016 # The shell inside expands it.
		echo "$before $(as_user dev-sandbox -- bash -c 'echo $EPOCHREALTIME')"
	done | awk '{ print ($2 - $1) * 1000 }' | sort -n | sed -n 16p
}

small=$(until_start)
for i in {1..250}; do mkdir -p "empty/$i"/{1..200}; done
report "start with 50,000 directories, with 3" ms "$(until_start)" "$small" 0.8
sleep 2 && as_user dev-sandbox -- true
report "whole run with 50,000 directories, 500 ms" ms "$(ROUNDS=1 RUNS=9 median_ms "dev-sandbox -- true")" 500 1
rm -r empty

for i in {1..30}; do
	mkdir -p "src/$i"/{1..25}
	for file in "src/$i"/{1..25}/{1..20}.c; do echo "$file" >"$file"; done
done
git add . && git commit -qm files && git gc -q
sleep 1
git status >/dev/null

# Usage: in_and_out NAME TARGET HYPERFINE-ARGUMENT... The launch is not part of the time.
in_and_out() {
	local round side
	for round in 1 2 3 4 5; do
		as_user dev-sandbox -- hyperfine -N --style none -w 3 -r 10 --export-json /dev/stdout "${@:3}" >"/home/in-$round" 2>/dev/null
		as_user hyperfine -N --style none -w 3 -r 10 --export-json "/home/out-$round" "${@:3}" 2>/dev/null
	done
	for side in in out; do
		jq -s '[.[].results[0].times[]] | sort | .[length / 2 | floor] * 1000' /home/$side-? >/home/$side
	done
	report "$1" ms "$(cat /home/in)" "$(cat /home/out)" "$2"
}

in_and_out "git status on 15,000 files, outside" 0.87 "git status"
in_and_out "git commit -a on 15,000 files, outside" 0.67 --prepare "sh -c 'echo >>src/1/1/1.c'" "git commit -qam x"

seq -f "create refs/tags/v%.0f $(git rev-parse HEAD)" 50000 | git update-ref --stdin
# shellcheck disable=SC2016
ended=$(as_user dev-sandbox -- bash -c 'for i in {1..30}; do echo $i >.vscode/$i; done; echo $EPOCHREALTIME' 2>/dev/null)
report "exit with 50,000 tags and 30 pending files, 500 ms" ms "$(awk "BEGIN { print ($EPOCHREALTIME - $ended) * 1000 }")" 500 1
