# shellcheck shell=bash
# Starting on a copy, and its diff and apply: 2,000 source files with 50,000 ignored ones,
# times $scale.
# shellcheck source=tests/bench/lib.sh
. "$STAGE/tests/bench/lib.sh"

# The source is the machine's C headers, over and over.
populate() {
	python3 - "$1" <<'PYTHON'
import glob, itertools, os, sys
scale = int(sys.argv[1])
headers = itertools.cycle(sorted(filter(os.path.isfile, glob.glob("/usr/include/*/*.h"))))
for pattern, count, content in (("src/%d/%d.h", 2000, lambda: open(next(headers), "rb").read()),
                                ("node_modules/%d/%d.js", 50000, lambda: b"module.exports = 1;\n")):
    for number in range(count * scale):
        path = pattern % (number // 25, number)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(content())
PYTHON
	echo node_modules >.gitignore
	git init -q . && git add . && git -c user.name=t -c user.email=t@example.com -c gc.auto=0 commit -qm files
}

kilobytes() { du -sk "$1" 2>/dev/null | cut -f1 || true; }

# Usage: wall_and_processor_ms RUNS PREPARATION COMMAND. Prints the two medians.
wall_and_processor_ms() {
	local run TIMEFORMAT='%R %U %S'
	for ((run = 0; run < $1; run++)); do
		as_user sh -c "$2" 2>/dev/null || return
		{ time as_user sh -c "$3" &>/dev/null; } 2>&1 || return
	done >/home/times
	jq -Rrs '[split("\n")[:-1][] | split(" ") | map(tonumber * 1000) | [.[0], .[1] + .[2]]] |
		transpose | map(sort | .[length / 2 | floor]) | @tsv' /home/times
}

# Usage: report_both NAME TARGET OURS THEIRS. On a busy machine the second line says more.
report_both() {
	report "$size: $1" ms "${3%$'\t'*}" "${4%$'\t'*}" "$2"
	report "  processor time" ms "${3#*$'\t'}" "${4#*$'\t'}" "$2"
}

scale=${scale:-1}
populate "$scale"
size="$((scale * 2)),000 files"

# With a change, so that the time has the scan at exit but no removal.
ours=$(wall_and_processor_ms 3 "dev-sandbox discard --all" "dev-sandbox --copy -- touch new")
theirs=$(wall_and_processor_ms 1 true "cp -a . /home/twin")
report_both "--copy, cp -a" 5 "$ours" "$theirs"
rm -rf /home/twin
report "$size: a copy's size, the source's" kB \
	"$(kilobytes ~/.local/state/dev-sandbox/projects/project-*/copies)" "$(kilobytes src)" 0.7

as_user dev-sandbox --copy-name copy-1 -c 'echo | tee -a src/0/*' >/dev/null 2>/dev/null
for file in src/0/*; do sed -i '1i /* mine */' "$file"; done
ours=$(wall_and_processor_ms 9 true "dev-sandbox diff")
theirs=$(wall_and_processor_ms 9 true "git diff")
report_both "diff of 25, git diff" 0.5 "$ours" "$theirs"
git checkout -q src
as_user dev-sandbox diff >/home/patch
as_user dev-sandbox apply 2>/dev/null
ours=$(wall_and_processor_ms 9 "dev-sandbox apply --undo" "dev-sandbox apply")
theirs=$(wall_and_processor_ms 9 "git apply -R /home/patch" "git status; git apply /home/patch")
report_both "apply of 25, git status and git apply" 0.3 "$ours" "$theirs"
as_user dev-sandbox discard --all
