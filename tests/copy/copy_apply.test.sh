# shellcheck shell=bash disable=SC2016,SC2035,SC2164 # Scripts are quoted, and tests run under -e.
# dev-sandbox apply: the files, and its undo.
# shellcheck source=tests/copy/lib.sh
. "$STAGE/tests/copy/lib.sh"

setup() { make_project; }

# Usage: conflicts REASON ARG... That `apply` names it, and changes no file.
conflicts() {
	source_listing >~/unchanged
	exits 1 "$1" dev-sandbox apply "${@:2}"
	source_listing | diff ~/unchanged -
}

test_merges_with_what_the_user_changed() {
	in_copy 'sed -i s/^2$/two/ src/a.txt; chmod +x src/lib/b.txt; echo same >both; ln -s README l'
	sed -i 's/^19$/nineteen/' src/a.txt
	echo mine | tee -a src/lib/b.txt README
	echo same >both
	dev-sandbox apply
	prints $'two\nnineteen' grep '[a-z]' src/a.txt
	prints mine tail -1 src/lib/b.txt
	test -x src/lib/b.txt
	prints $'readme\nmine' cat l
	fails 'this project has no copy' dev-sandbox diff
}

test_edits_follow_renames_on_either_side() {
	in_copy 'git mv src/lib lib; sed -i s/^102$/theirs/ lib/b.txt; sed -i s/^2$/two/ src/a.txt'
	sed -i 's/^119$/ours/' src/lib/b.txt
	mv src/a.txt c.txt
	dev-sandbox apply
	prints $'theirs\nours\ntwo' grep -h '[a-z]' lib/b.txt c.txt
	prints '' ls src
}

test_users_edit_follows_a_plain_rename() {
	in_copy 'git mv src moved'
	sed -i 1s/1/one/ src/a.txt && cp src/a.txt ~/edited
	dev-sandbox apply
	cmp moved/a.txt ~/edited
	test ! -e src
	dev-sandbox apply --undo
	cmp src/a.txt ~/edited
	test ! -e moved
}

test_conflict_changes_nothing_and_keeps_the_copy() {
	in_copy 'echo a >README; rm src/a.txt; echo a >>src/lib/b.txt; echo a >new; touch fine'
	echo b | tee README new >>src/a.txt
	rm src/lib/b.txt
	conflicts 'conflict: README: changed on both sides'
	conflicts 'conflict: new: added on both sides'
	conflicts 'conflict: src/a.txt: to be deleted'
	conflicts 'conflict: src/lib/b.txt: to be changed'
	git checkout -q . && rm new
	dev-sandbox apply
	prints a cat README fine
}

test_binaries_and_different_renames_conflict() {
	(printf '\0' && seq 20) >bin
	in_copy 'echo a >>bin; mv src/a.txt one'
	sed -i 2d bin
	mv src/a.txt two
	conflicts 'bin: changed on both sides'
	conflicts 'src/a.txt: renamed to two'
}

test_directory_with_the_users_files_stays() {
	in_copy 'rm -r src/lib; touch src/lib'
	touch src/lib/mine.log
	conflicts 'src/lib: to be a file'
	conflicts 'src/lib: to be a file' --markers
	dev-sandbox --copy-name copy-1 -- rm src/lib
	dev-sandbox apply
	prints mine.log ls src/lib
}

test_follows_no_link_out_of_the_project() {
	mkdir ~/outside && echo private >~/outside/b.txt
	in_copy 'echo x >src/lib/new'
	mv src/lib ~/lib && ln -s ~/outside src/lib
	conflicts 'src/lib: to be a directory'
	rm src/lib && mv ~/lib src
	dev-sandbox discard
	in_copy 'rm -r src/lib; ln -s ~/outside src/lib; ln -s ~/outside/b.txt leak'
	[[ $(dev-sandbox diff) != *private* ]]
	dev-sandbox apply
	test -L src/lib
	dev-sandbox apply --undo
	prints private cat ~/outside/*
}

test_setuid_bits_and_git_directories_stay_behind() {
	in_copy 'echo x >tool; chmod 6755 tool; git init -q sub; echo x >sub/f; touch .git/hooks/x'
	says 'sub/.git was made in the copy and stays behind' dev-sandbox apply
	prints 755 stat -c %a tool
	prints f ls -A sub
	test ! -e .git/hooks/x
}

# Where the file system ignores case, that is a git directory.
test_git_directory_in_capitals_stays_behind() {
	in_copy 'mkdir -p sub/.GIT; touch sub/file sub/.GIT/config'
	dev-sandbox apply
	prints file ls -A sub
}

test_ignored_files_come_only_when_asked_for() {
	mkdir node_modules/{gone,redone}
	touch node_modules/{gone,redone}/old old.log
	in_copy 'echo x >README; echo x >new.log; rm old.log; cd node_modules; echo x >pkg/index.js
		rm -r gone redone pkg/1.js; mkdir redone; touch redone/new'
	says 'ignored files stay behind' dev-sandbox apply
	prints old.log echo *.log
	prints real cat node_modules/pkg/index.js
	dev-sandbox apply --undo
	echo mine >new.log
	conflicts 'new.log: ignored, and changed' --ignored
	rm new.log
	dev-sandbox apply --ignored
	prints new.log echo *.log
	cd node_modules
	prints x cat pkg/index.js
	prints 'pkg redone redone/new' echo * redone/*
	[[ ! -e pkg/1.js && -e pkg/2.js ]]
}

test_file_added_by_force_in_an_overlay_arrives() {
	in_copy 'cd node_modules/pkg; echo x | tee index.js new.js other.js; git add -f index.js new.js'
	prints $'-real\n+x\n+x' grep '^[-+][rx]' <(dev-sandbox diff)
	dev-sandbox apply
	prints $'x\nx' cat node_modules/pkg/{index,new}.js
	test ! -e node_modules/pkg/other.js
	in_copy 'git add -f node_modules/pkg/index.js'
	dev-sandbox apply
	prints x git show dev-sandbox/copy-1-index:node_modules/pkg/index.js
}

test_guarded_files_wait_for_review() {
	in_copy 'echo evil >.mcp.json; echo x >README; git add .; git commit -qm x'
	says review dev-sandbox apply
	prints x cat README
	test ! -e .mcp.json
	dev-sandbox review --accept .mcp.json
	prints evil cat .mcp.json
}

test_rules_of_the_profile_that_ran_count_too() {
	printf '[sandbox]\nextends = base\n[guard]\npath = run.sh\n' >~/strict.ini
	dev-sandbox --copy --profile ~/strict.ini -c 'echo x | tee run.sh other.sh'
	dev-sandbox apply
	prints other.sh echo *.sh
}

test_file_saved_while_it_merges_is_not_overwritten() {
	in_copy 'sed -i s/^2$/two/ src/a.txt; echo theirs >README'
	mkdir ~/bin
	cat >~/bin/git <<-END
		#!/bin/sh
		[ \$1 != merge-file ] || { sleep 0.02; echo saved >$PWD/README; }
		exec /usr/bin/git "\$@"
	END
	chmod +x ~/bin/git
	sed -i 19d src/a.txt
	PATH=~/bin:$PATH fails 'README was saved just now' dev-sandbox apply
	conflicts 'README: changed on both sides'
}

test_undo_keeps_later_edits_and_brings_the_copy_back() {
	fails 'nothing to undo' dev-sandbox apply --undo
	in_copy 'sed -i s/^2$/two/ src/a.txt; echo x >new; rm README'
	dev-sandbox apply
	sed -i 's/^19$/later/' src/a.txt
	echo y >new
	conflicts 'conflict: new' --undo
	in_copy 'touch other'
	echo x >new
	says 'the copy copy-1-2 is back' dev-sandbox apply --undo
	prints ' M src/a.txt' git status -s
	prints later grep '[a-z]' src/a.txt
	prints x dev-sandbox --copy-name copy-1-2 -- cat new
}

# Kills it before its first, second, third... call of each kind, until it gets through.
test_can_be_finished_or_undone_after_a_kill_at_any_point() {
	strace -o /dev/null true || skip strace
	local kills=0 call n
	source_listing >~/old
	in_copy 'rm -r src/lib README; echo x >src/lib; mkdir README; echo y >README/f; echo z >>src/a.txt'
	within "$(copies_directory)/copy-1/tree" source_listing >~/new
	for call in renameat,renameat2 unlinkat mkdirat; do
		for ((n = 1; ; n++)); do
			strace -o /dev/null -e "inject=$call:signal=KILL:when=$n" dev-sandbox apply && break
			if ((++kills % 2)); then
				dev-sandbox apply || true
				source_listing | diff ~/new -
			fi
			dev-sandbox apply --undo || true
			source_listing | diff ~/old -
		done
		source_listing | diff ~/new -
		dev-sandbox apply --undo
	done
	((kills > 10))
}

mutate=$STAGE/tests/copy/mutate.py
contents() { source_listing | grep -E '^[0-9]| l 777 '; }

test_project_equals_the_copy_after_random_changes() {
	local seed
	for seed in {1..8}; do
		python3 "$mutate" "1$seed" 40
		source_listing >~/old
		dev-sandbox --copy -- python3 - "$seed" 60 <"$mutate"
		within "$(copies_directory)/copy-1/tree" source_listing >~/new
		source_listing | diff ~/old -
		# A patch knows no empty directories and few modes, so of it only the contents are checked.
		dev-sandbox diff >~/patch
		rm -rf ~/twin && cp -a . ~/twin
		find ~/twin -name .git -prune -o -type d -print0 | sort -zr | xargs -0 rmdir --ignore-fail-on-non-empty
		git -C ~/twin apply --allow-empty ~/patch
		dev-sandbox apply
		source_listing | diff ~/new -
		diff <(contents) <(within ~/twin contents)
		dev-sandbox apply --undo
		source_listing | diff ~/old -
		dev-sandbox discard
	done
}

whole_listing() { listing -name .git -prune -o; }

# With --ignored the project ends up as the sandbox saw it after the script.
arrives_whole() {
	whole_listing >~/old
	in_copy "$(declare -f listing whole_listing); $1; whole_listing" >~/new
	dev-sandbox apply --ignored
	whole_listing | diff ~/new -
	dev-sandbox apply --undo
	whole_listing | diff ~/old -
	dev-sandbox discard
}

test_overlay_that_was_removed_remade_or_moved_arrives_when_asked_for() {
	mv node_modules src/
	arrives_whole 'rm -r src/node_modules'
	arrives_whole 'rm -r src/node_modules; mkdir -p src/node_modules/pkg; echo real >src/node_modules/pkg/index.js'
	arrives_whole 'rm -r src/node_modules; touch src/node_modules'
	arrives_whole 'rm -r src/node_modules/pkg; ln -s .. src/node_modules/pkg'
	arrives_whole 'mv src app; rm app/node_modules/pkg/1.js; touch app/node_modules/x'
}

test_project_equals_the_copy_after_random_changes_in_an_overlay() {
	local seed
	# What makes it large gets a name that mutate.py spares.
	mv node_modules/pkg node_modules/node_modules
	cp "$mutate" .
	for seed in {1..8}; do
		within node_modules python3 ../mutate.py "1$seed" 40
		arrives_whole "(cd node_modules; python3 ../mutate.py $seed 30)"
	done
}
