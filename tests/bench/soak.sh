# shellcheck shell=bash
# 10,000 launches, after which there must be no more processes, mounts or state than before.
# shellcheck source=tests/bench/lib.sh
. "$STAGE/tests/bench/lib.sh"

census() {
	echo "$(pgrep -cvx bash) processes, $(wc -l </proc/self/mountinfo) mounts," \
		"$(find ~/.local | wc -l) files, $(du -sk ~/.local | cut -f1) kB of state"
}

git init -q
ROUNDS=1 RUNS=100 median_ms "dev-sandbox -- true" >/dev/null
echo "before: $(census)"
ROUNDS=1 RUNS=10000 median_ms "dev-sandbox -- true" >/dev/null
echo "after:  $(census)"
