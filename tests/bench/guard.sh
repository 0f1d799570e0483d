# shellcheck shell=bash
# What the guard adds to a start and an exit in which nothing guarded changes.
# shellcheck source=tests/bench/lib.sh
. "$STAGE/tests/bench/lib.sh"

git() { command git -c user.name=t -c user.email=t@example.com -c protocol.file.allow=always "$@"; }

git init -q .
mkdir .vscode
touch .vscode/tasks.json .mcp.json
git add . && git commit -qm first
compare "launch in a repository, bare bubblewrap" 1 "dev-sandbox -- true" "$bubblewrap true"

git clone -q . /home/library
for i in {1..50}; do git submodule -q add /home/library "modules/$i"; done
# Twenty files a directory, as in Linux.
for i in {1..50}; do
	mkdir -p "src/$i"/{1..100}
	touch "src/$i"/{1..100}/{1..20}.c
done
git add . && git -c gc.auto=0 commit -qm files

read -r idle busy status < <(RUNS=10 median_ms "dev-sandbox -- true" \
	"dev-sandbox -- sh -c ': >src/1/1/new; mv src/1/1/new src/2/2'" "git status -s")
report "100,000 files, 50 submodules, 25 ms" ms "$idle" 25 1
report "the same with directories changed, 25 ms" ms "$busy" 25 1
report "the same, one git status" ms "$idle" "$status" 1
