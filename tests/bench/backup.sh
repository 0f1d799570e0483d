# shellcheck shell=bash
# backup, against tar and zstd with their defaults. A backup ends with the file on disk, so the peer
# is made to sync too.
# shellcheck source=tests/bench/lib.sh
. "$STAGE/tests/bench/lib.sh"

as_user dev-sandbox -- true
state=$(echo ~/.local/state/dev-sandbox/projects/*)
home=$state/homes/shell

measure() {
	RUNS=2 ROUNDS=3 WARMUP=1 compare "backup of $1, tar | zstd" 0.83 "dev-sandbox backup --force /home/ours" \
		"sh -c 'tar -C $state -cf - . | zstd -q >/home/theirs && sync /home/theirs'"
	rm -rf "${home:?}"/*
}

echo history >"$home/file"
measure "one file"
python3 - "$home" <<'END'
import os, sys
for number in range(50000):
    directory = "%s/%d" % (sys.argv[1], number // 50)
    os.makedirs(directory, exist_ok=True)
    open("%s/%d.js" % (directory, number), "w").write("module.exports = %d;\n" % number * 20)
END
measure "50,000 small files"
cp -R /usr/include "$home"
measure "/usr/include"
head -c 200M /dev/urandom >"$home/random"
measure "200 MB of random bytes"
