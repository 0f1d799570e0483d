# shellcheck shell=bash
# Starting and ending a sandbox, and working in one.
# shellcheck source=tests/bench/lib.sh
. "$STAGE/tests/bench/lib.sh"

binds() {
	for ((i = 0; i < $1; i++)); do printf ' --ro-bind /home/shared/%s /home/shared/%s' $i $i; done
}

mkdir -p /home/shared/{0..1999}
ours="dev-sandbox --net none"
compare "default launch, bare bubblewrap" 1 "dev-sandbox -- true" "$bubblewrap true"
git init -q .
compare "the same in a git repository" 1 "dev-sandbox -- true" "$bubblewrap true"
compare "20 binds, bubblewrap" 2 "$ours $(binds 20) -- true" "$bubblewrap $(binds 20) true"
RUNS=10 compare "200 binds, bubblewrap" 16 "$ours $(binds 200) -- true" "$bubblewrap $(binds 200) true"
read -r few many < <(RUNS=10 median_ms "$ours $(binds 200) -- true" "$ours $(binds 2000) -- true")
report "2,000 binds, ten times 200" ms "$many" "$(jq -n "$few * 10")" 1

# As in a container.
mount --bind /etc/hosts /etc/hosts
RUNS=20 compare "with a mount in /etc, bare bubblewrap" 1 "dev-sandbox -- true" "$bubblewrap true"
umount /etc/hosts

as_user dev-sandbox -- sh -c 'touch started; exec sleep 60' &
await test -e started
kilobytes=$(for pid in $(pgrep -x 'dev-sandbox|sandbox'); do cat "/proc/$pid/smaps_rollup"; done 2>/dev/null |
	awk '/^Pss_Anon/ { sum += $2 } END { print sum }')
pkill -x sleep
wait
report "private memory, 2 MB" kB "$kilobytes" 2048 1

mkdir -p src/{0..99}
touch src/{0..99}/{0..199}.c
git add . && git -c gc.auto=0 -c user.name=t -c user.email=t@example.com commit -qm files
{
	printf '#include <%s.h>\n' stdio stdlib math pthread
	for i in {1..150}; do echo "int f$i(int n) { int s = 0; while (n--) s += n * $i % 7; return s; }"; done
} >big.c
ROUNDS=21 RUNS=1 WARMUP=0 compare "a compile, outside" 0.98 "dev-sandbox -- cc -O2 -c big.c" "cc -O2 -c big.c"
status="sh -c 'for i in 1 2 3 4 5 6 7 8 9 10; do git status -s; done'"
ROUNDS=21 RUNS=1 WARMUP=0 compare "ten git status of 20,000 files, outside" 0.98 "dev-sandbox -- $status" "$status"
