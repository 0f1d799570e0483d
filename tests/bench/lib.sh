# shellcheck shell=bash
# For the benchmarks. They start with the capabilities of their own namespaces, to set things up.
# shellcheck source=tests/support/lib.sh
. "$STAGE/tests/support/lib.sh"

# Runs a command without those capabilities, as a user would.
as_user() { setpriv --ambient-caps=-all --inh-caps=-all "$@"; }

# Prints the median time in ms of each command. The commands take turns, ROUNDS times for RUNS runs
# each, so that a change in the machine's load meets them all alike.
median_ms() {
	local round
	for ((round = 0; round < ${ROUNDS:-5}; round++)); do
		as_user hyperfine -N --style none --warmup "${WARMUP:-3}" --runs "${RUNS:-60}" \
			--export-json "/home/round-$round.json" "$@" 2>/home/hyperfine.log ||
			{ cat /home/hyperfine.log >&2 && return 1; }
	done
	jq -rs '[map(.results) | transpose[] | map(.times[]) | sort | .[length / 2 | floor] * 1000] | @tsv' \
		/home/round-*.json
	rm /home/round-*.json
}

# Usage: report NAME UNIT OURS THEIRS TARGET, where TARGET bounds THEIRS / OURS from below.
# For rates, where more is better, put "rate" after it.
report() {
	awk -v name="$1" -v unit="$2" -v ours="$3" -v theirs="$4" -v target="$5" -v rate="${6:-}" 'BEGIN {
		if (ours == 0 || theirs == 0) { printf "%-52s could not be measured\n", name; exit }
		ratio = rate ? ours / theirs : theirs / ours
		printf "%-52s %9.2f against %9.2f %-5s %6.2fx  target %sx%s\n", name, ours, theirs, unit,
			ratio, target, (ratio >= target ? "" : "  MISSED")
	}'
}

# Usage: compare NAME TARGET OUR-COMMAND THEIR-COMMAND
compare() {
	local times
	times=$(median_ms "$3" "$4")
	report "$1" ms "${times%%$'\t'*}" "${times##*$'\t'}" "$2"
}

# bubblewrap with all namespaces and the least that a shell needs. Append binds and the command.
bubblewrap="bwrap --unshare-all --die-with-parent --ro-bind /usr /usr --symlink usr/bin /bin"
bubblewrap+=" --symlink usr/lib /lib --symlink usr/lib64 /lib64 --ro-bind /etc /etc --proc /proc"
bubblewrap+=" --dev /dev --tmpfs /tmp --tmpfs $HOME --bind $PWD $PWD"
