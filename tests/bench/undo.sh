# shellcheck shell=bash
# A whole run of `true` with both its checkpoints, against `git status`: 15,000 files, times $scale.
# shellcheck source=tests/bench/lib.sh
. "$STAGE/tests/bench/lib.sh"

# The source is the machine's C headers, cut short and numbered so that no two are the same.
populate() {
	python3 - "$1" <<'PYTHON' | git fast-import --quiet
import glob, itertools, os, sys
headers = [open(path, "rb").read(4000) for path in glob.glob("/usr/include/*/*.h") if os.path.isfile(path)]
out = sys.stdout.buffer
out.write(b"commit refs/heads/main\ncommitter t <t@example.com> 0 +0000\ndata 0\n")
for number, header in zip(range(int(sys.argv[1])), itertools.cycle(headers)):
    content = b"/* %d */\n%s" % (number, header)
    out.write(b"M 644 inline src/%d/%d/%d.h\ndata %d\n%s" % (number // 400, number // 20, number, len(content), content))
PYTHON
	git reset -q --hard
	# Uncommitted work of about a megabyte, and a large ignored directory.
	echo node_modules >.gitignore
	mkdir node_modules && touch node_modules/{1..2000}.js
	head -c 1M /dev/urandom >notes
	echo | tee -a src/0/0/* >/dev/null
	sleep 1 && git status >/dev/null
}

scale=${scale:-1}
size="$((scale * 15)),000 files"
git init -q -b main .
populate $((scale * 15000))
run="dev-sandbox --checkpoint -- true"
as_user dev-sandbox -- true
state=$(echo ~/.local/state/dev-sandbox/projects/project-*)/undo

export ROUNDS=3 RUNS=$((scale > 1 ? 2 : 8)) WARMUP=1
first=$(median_ms --prepare "rm -rf $state" "$run" "git status")
report "$size: first run, three git status" ms "${first%$'\t'*}" "$(jq -n "3 * ${first#*$'\t'}")" 1
later=$(median_ms "$run" "git status")
report "$size: later run, three git status" ms "${later%$'\t'*}" "$(jq -n "3 * ${later#*$'\t'}")" 1
report "$size: checkpoints, the work and 2% of the project" kB \
	"$(find "$state" -links 1 -printf '%k\n' | jq -s add)" "$(($(du -sk src | cut -f1) / 50 + 1024))" 1

undone=$(median_ms --prepare "dev-sandbox --checkpoint -- rm -r src/1" "dev-sandbox undo" \
	"sh -c 'git status; git checkout src/1'")
report "$size: undo of 400, git status and checkout" ms "${undone%$'\t'*}" "${undone#*$'\t'}" 0.25
