# shellcheck shell=bash disable=SC2016,SC2035,SC2164 # Scripts are quoted, and tests run under -e.
# Working in a copy.
# shellcheck source=tests/copy/lib.sh
. "$STAGE/tests/copy/lib.sh"

setup() { make_project; }

# Usage: in_one SCRIPT. Runs it in the copy called "one".
in_one() { dev-sandbox --copy-name one "${@:2}" -c "set -e; $1"; }

test_nothing_inside_alters_the_project_or_its_history() {
	listing >~/before
	prints "$PWD"$'\nfirst\nreal' in_copy 'pwd; git log --format=%s; cat node_modules/pkg/index.js'
	in_copy 'echo x >>README; git commit -qam second; git gc -q --prune=now
		echo x >node_modules/pkg/index.js; rm -rf .git src node_modules/*; test ! -e .git'
	fails Read-only dev-sandbox --copy -- touch /run/dev-sandbox/objects/0/x
	listing | diff ~/before -
}

test_no_share_leads_to_the_real_project() {
	dev-sandbox --copy --rw . --rw src -c 'rm README src/a.txt'
	ls README src/a.txt
	refuses 'the real project could be' dev-sandbox --copy --bind src /other -- true
	dev-sandbox --copy --ro-bind src /other -- ls /other/a.txt
}

test_vanishes_unless_something_changed() {
	in_copy 'git status -s; touch README; echo x >y; rm y' &>~/said
	prints '' cat ~/said
	prints '' ls -A "$(copies_directory)"
	exits 3 'kept the copy copy-1: 1 file changed, 1 added, 1 deleted;' \
		in_copy 'echo x >>README; touch new; rm src/a.txt; exit 3'
	says 'only ignored files changed' in_copy 'echo x >out.log'
	says ': 1 commit;' in_copy 'git commit -q --allow-empty -m x'
}

test_change_that_restores_size_and_time_is_found() {
	in_copy 'cp -p README /tmp/r; echo README >README; touch -r /tmp/r README'
	says +README dev-sandbox diff
}

test_named_copies_are_apart_and_can_be_entered_again() {
	in_one 'echo 1 | tee README node_modules/new'
	dev-sandbox --copy-name two -c 'echo 2 >README'
	prints $'1\n1' in_one 'cat README node_modules/new'
	prints $'2\npkg' dev-sandbox --copy-name two -c 'cat README; ls node_modules'
	fails "name one of this project's copies: one (1 file changed)" dev-sandbox apply
	fails "there is no copy 'three'" dev-sandbox discard three
	dev-sandbox discard one
	prints 'two          1 file changed' dev-sandbox diff --list
	dev-sandbox discard
	prints '' ls -A "$(copies_directory)"
	prints readme cat README
	refuses 'will not do' dev-sandbox --copy-name ../x -- true
}

test_copy_in_use_can_be_read_but_not_taken() {
	dev-sandbox --copy-name one -c 'echo 1 >README; exec sleep 600' &>/dev/null &
	await 'dev-sandbox diff | grep -x +1'
	fails 'a sandbox is working' dev-sandbox apply
	fails 'a sandbox is working' dev-sandbox discard
	prints readme in_copy 'cat README'
	kill -9 $!
	await dev-sandbox apply
	prints 1 cat README
}

test_later_edits_on_the_host_do_not_show() {
	in_one 'touch x'
	echo later | tee README src/new top
	prints $'readme\n?? x' in_one 'cat README; git status -s'
}

test_directories_can_be_renamed_even_around_an_overlay() {
	mv node_modules src/
	prints overlayfs in_one 'echo 1 >src/node_modules/new; git mv src app; stat -fc %T app/node_modules'
	prints $'1\nreal' in_one 'cd app/node_modules; cat new pkg/index.js'
	dev-sandbox apply
	prints 'app/a.txt app/lib src/node_modules' echo app/* src/*
}

test_small_ignored_directories_are_ordinary() {
	mkdir src/node_modules && echo x >src/node_modules/x
	in_copy 'mv src/node_modules src/old'
	dev-sandbox --copy --copy-ignored copy -- mv node_modules old
}

test_overlay_can_be_removed_and_made_anew() {
	ln -s . here
	listing >~/before
	says 'only ignored files changed' \
		in_one 'stat -fc %T node_modules | grep overlayfs; rm -rf node_modules; mkdir node_modules'
	prints '' in_one 'ls -A node_modules'
	in_copy 'git clean -qfdX; test ! -e node_modules'
	in_copy 'rm -r node_modules/*; cd src; rmdir $OLDPWD/here/node_modules/'
	in_copy 'rm -r node_modules/*; ln -s node_modules link; rmdir link/ node_modules/. || rmdir node_modules'
	in_copy 'find node_modules -delete'
	listing | diff ~/before -
}

test_rmdir_takes_nothing_but_an_emptied_overlay() {
	fails 'failed to remove' in_one 'touch node_modules/mine; rmdir node_modules'
	fails 'not empty' in_one 'rmdir src'
	fails busy in_one 'rmdir node_modules' --private node_modules
	prints mine in_one 'rm -r node_modules/pkg; mkdir /tmp/node_modules; ln -s node_modules l
		! rmdir l && rmdir /tmp/node_modules; ls node_modules'
}

admin_all_is_copied_where_an_overlay_fails() {
	mkdir -p node_modules/m && mount -t tmpfs none node_modules/m && echo in >node_modules/m/f
}
test_all_is_copied_where_an_overlay_fails() {
	prints in in_copy 'cat node_modules/m/f; rm -r node_modules'
}

test_survives_the_removal_of_a_real_ignored_directory() {
	in_one 'touch node_modules/new'
	rm -r node_modules
	prints new in_one 'ls node_modules'
}

test_works_outside_git() {
	rm -rf .git
	in_copy 'echo x >README; echo y >out.log'
	dev-sandbox apply
	prints x cat README
	prints 'README node_modules src' echo *
}

test_hidden_and_private_paths_pass_in_neither_way() {
	mkdir .venv && echo s3cret | tee .env .venv/x node_modules/pkg/key
	prints 2 in_one 'ls .venv; touch .venv/y deep/er/z new; cat .env node_modules/pkg/key 2>&1 | grep -c denied' \
		--hide .env --hide node_modules/pkg/key --private .venv --private deep/er
	fails '' grep -rs s3cret "$(copies_directory)"
	in_one 'echo changed >.env; rm -r .venv'
	dev-sandbox apply --ignored
	prints $'s3cret\ns3cret' cat .env .venv/*
	prints 'README new node_modules src' echo *
}

test_ignores_what_git_ignores() {
	local version
	printf '%b\n' '\xef\xbb\xbf*.o\r' '!keep.o' /top out/ '!out/no' 'a/**/z' 'b/**' '**/c/d' '\\#x' 'sp\\ ' \
		'q?[0-9]   ' '*.log' >.gitignore
	printf '%s\n' '!*.o' /lib/top >src/.gitignore
	echo '*.mine' >~/rules && git config --global core.excludesFile ~/rules
	echo '*.info' >.git/info/exclude
	rm -r node_modules && git add . && git commit -qm rules
	cat >~/make <<-'END'
		for d in . src src/lib a a/m/n b out x/out x/c; do
			mkdir -p $d
			for f in f.o keep.o top no z d '#x' 'sp ' qq1 qq f.mine f.info :x; do echo $d $f >"$d/$f"; done
		done
		echo >src/out; echo >out/forced; git add -f out/forced
	END
	for version in 2 4; do
		git update-index --index-version $version
		dev-sandbox --copy -- sh <~/make
		rm -rf ~/twin && cp -a . ~/twin
		within ~/twin sh -c 'sh ~/make; git add -A; git diff --cached --numstat' >~/expected
		dev-sandbox diff | git apply --numstat | diff ~/expected -
		dev-sandbox discard
	done
}

test_tracked_file_that_a_pattern_matches_is_source() {
	git add -f node_modules/pkg/index.js && git commit -qm forced
	in_copy 'echo new | tee node_modules/pkg/index.js node_modules/pkg/1.js'
	dev-sandbox apply
	prints new cat node_modules/pkg/{index,1}.js
}

test_special_unreadable_and_huge_files_do_no_harm() {
	in_copy 'rm .gitignore .git/index; mkfifo .gitignore .git/index pipe; truncate -s 100G big
		mkdir shut; echo x >shut/f; chmod 0 shut/f shut'
	exits 1 'big is over 256 MB' sh -c 'dev-sandbox diff >~/patch'
	prints 2 grep -c ^diff ~/patch
	dev-sandbox apply
	prints 'README big node_modules shut src' echo *
	prints 0 stat -c %a shut
	prints 0 stat -c %b big
}

test_newer_format_is_refused() {
	in_copy 'touch x'
	sed -i 1s/1/2/ "$(copies_directory)/copy-1/record"
	refuses 'from a newer dev-sandbox' dev-sandbox apply
}

test_record_or_base_that_reaches_out_is_refused() {
	local field copy
	touch ~/victim
	in_copy 'touch x'
	copy=$(copies_directory)/copy-1
	cp "$copy/record" ~
	for field in l../.ssh r/srv/git 'gs*' n../x; do
		cat ~/record <(printf '%s\0' "$field") >"$copy/record"
		refuses 'reaches beyond the project' dev-sandbox --copy-name copy-1 -- true
		refuses 'reaches beyond the project' dev-sandbox apply
	done
	cp ~/record "$copy"
	printf '1 33188 0 0 0 0 0 0 %s\0' ~/victim >>"$copy/base/list"
	refuses 'Bad message' dev-sandbox apply --ignored
	dev-sandbox discard
	ls ~/victim
}

test_npm_installs_over_an_overlay() {
	command -v npm || skip npm
	local version
	rm -r node_modules && mkdir dep && touch dep/{1..300}.js
	for version in 1 2; do
		echo "{\"name\": \"dep\", \"version\": \"$version.0.0\"}" >dep/package.json
		tar -czf dep-$version.tgz dep
	done
	rm -r dep && echo '{}' >package.json
	npm install --offline --no-audit ./dep-1.tgz
	in_copy 'npm install --offline --no-audit ./dep-2.tgz; grep 2.0.0 node_modules/dep/package.json'
	in_copy 'npm ci --offline --no-audit; rm -rf node_modules; npm ci --offline --no-audit
		grep 1.0.0 node_modules/dep/package.json'
	grep 1.0.0 node_modules/dep/package.json
}
