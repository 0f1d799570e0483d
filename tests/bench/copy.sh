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

scale=${scale:-1}
populate "$scale"
export ROUNDS=1 WARMUP=0 RUNS=3
size="$((scale * 2)),000 files"

# With a change, so that the time has the scan at exit but no removal.
ours=$(median_ms --prepare "dev-sandbox discard --all" "dev-sandbox --copy -- touch new")
report "$size: --copy, cp -a" ms "$ours" \
	"$(RUNS=1 median_ms --prepare "rm -rf /home/twin" "cp -a . /home/twin")" 5
rm -rf /home/twin
report "$size: a copy's size, the source's" kB \
	"$(kilobytes ~/.local/state/dev-sandbox/projects/project-*/copies)" "$(kilobytes src)" 0.7

as_user dev-sandbox --copy-name copy-1 -c 'echo | tee -a src/0/*' >/dev/null 2>/dev/null
for file in src/0/*; do sed -i '1i /* mine */' "$file"; done
RUNS=10 WARMUP=1 compare "$size: diff of 25, git diff" 0.5 "dev-sandbox diff" "git diff"
git checkout -q src
as_user dev-sandbox diff >/home/patch
as_user dev-sandbox apply 2>/dev/null
ours=$(RUNS=10 median_ms --prepare "dev-sandbox apply --undo" "dev-sandbox apply")
report "$size: apply of 25, git status and git apply" ms "$ours" \
	"$(RUNS=10 median_ms --prepare "git apply -R /home/patch" "sh -c 'git status; git apply /home/patch'")" 0.3
as_user dev-sandbox discard --all
