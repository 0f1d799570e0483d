# shellcheck shell=bash disable=SC2016,SC2035,SC2164 # Scripts are quoted, and tests run under -e.
# Random work, then random wreckage inside, then undo, equals a `cp -a` taken before the run.
# shellcheck source=tests/undo/lib.sh
. "$STAGE/tests/undo/lib.sh"

rounds=12

setup() { make_project; }

# Each round goes on from the last, so checkpoints build on each other.
check_seeds() {
	local seed wreck=$STAGE/tests/undo/wreck.sh
	for ((seed = $1; seed < $1 + rounds; seed++)); do
		echo "seed $seed" >~/log
		bash "$wreck" work $seed 6 >>~/log
		rm -rf ~/twin && cp -a . ~/twin
		within ~/twin picture >~/remembered
		run "bash $wreck wreck $seed $((seed % 6 + 1)); echo $seed >changed"
		cat ~/said >>~/log
		(undo &>>~/log && is_as_remembered) || { cat ~/log >&2 && return 1; }
	done
}

test_with_the_guard() {
	options=(--ro "$STAGE")
	check_seeds 1
}

test_without_the_guard() {
	options=(--ro "$STAGE" --no-guard)
	check_seeds 100001
}
