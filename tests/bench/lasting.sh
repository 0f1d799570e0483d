# shellcheck shell=bash
# Joining and listing running sandboxes.
# shellcheck source=tests/bench/lib.sh
. "$STAGE/tests/bench/lib.sh"

as_user dev-sandbox up
compare "exec, bare bubblewrap" 1 "dev-sandbox exec -- true" "$bubblewrap true"
compare "a launch that joins, bare bubblewrap" 1 "dev-sandbox -- true" "$bubblewrap true"
for i in {2..100}; do
	mkdir ~/"project-$i"
	as_user dev-sandbox --project ~/"project-$i" up
done
report "ls of 100 sandboxes, 50 ms" ms "$(RUNS=5 median_ms "dev-sandbox ls --no-disk")" 50 1
as_user dev-sandbox stop --all
