# shellcheck shell=bash disable=SC2016,SC2035,SC2164 # Scripts are quoted, and tests run under -e.
# dev-sandbox diff
# shellcheck source=tests/copy/lib.sh
. "$STAGE/tests/copy/lib.sh"

setup() { make_project; }

added() { dev-sandbox diff "$@" | grep '^+'; }

test_patch_is_one_that_git_applies() {
	in_copy 'git mv src/lib lib; echo x >>src/a.txt; chmod +x src/a.txt; rm README; ln -s src README
		head -c 5000000 /dev/urandom >big; printf "a\0b" >"sp ace\""; printf end >"$(printf "new\nline")"'
	dev-sandbox diff >~/patch
	prints $'rename from src/lib/b.txt\nrename to lib/b.txt' grep ^rename ~/patch
	git apply ~/patch
	diff <(source_listing) <(within "$(copies_directory)/copy-1/tree" source_listing)
	says 'Binary files /dev/null and b/big differ' dev-sandbox diff --no-binary
}

test_patch_applies_where_a_directory_replaces_a_renamed_link() {
	ln -s src link
	in_copy 'mv link old; mkdir link; echo x >link/f'
	dev-sandbox diff | git apply
	prints src readlink old
	prints x cat link/f
}

test_is_against_the_snapshot_and_takes_paths() {
	echo uncommitted >>README
	in_copy 'echo 1 >>README; echo 2 >>src/a.txt; echo 3 >out.log'
	echo later >>README
	prints $' README    | 1 +\n src/a.txt | 1 +\n 2 files changed, 2 insertions(+)' dev-sandbox diff --stat
	prints $'+++ b/src/a.txt\n+2' within src added copy-1 .
	prints $'+++ b/README\n+1' added -- README
	prints $'+++ b/out.log\n+3' added --ignored out.log
	fails 'neither a copy nor a path' dev-sandbox diff typo
}

test_terminal_gets_colour_a_pager_and_no_control_characters() {
	in_copy 'printf "\033[2Jevil\033[8m\tend\n" >README; seq 100 >z'
	term_start
	term_type 'dev-sandbox diff'
	term_await '^\+.x1b.2Jevil.x1b.8m\s+end'
	term_await '^:$'
	tmux capture-pane -ep | grep $'\e\\[31m-readme'
	term_keys q
	term_type 'echo back$?'
	term_await back0
}

test_no_program_that_a_repository_names_is_run() {
	cat >snare <<-'END'
		git config core.fsmonitor 'touch ~/ran'
		git config diff.x.textconv 'touch ~/ran'
		git config merge.x.driver 'touch ~/ran'
		echo '* diff=x merge=x' >.gitattributes
		printf '#!/bin/sh\ntouch ~/ran /real/ran' >.git/hooks/reference-transaction
		chmod +x .git/hooks/reference-transaction
	END
	in_copy 'echo end >>src/a.txt; git commit -qam x; sh snare'
	sh snare
	sed -i 1d src/a.txt
	dev-sandbox diff
	dev-sandbox apply
	[[ ! -e ~/ran && ! -e .git/ran ]]
	git rev-parse dev-sandbox/copy-1
}
