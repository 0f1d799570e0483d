# shellcheck shell=bash disable=SC2016
# Patterns for `hide`.
# shellcheck source=tests/tools/lib.sh
. "$STAGE/tests/tools/lib.sh"

test_two_stars_reach_every_depth() {
	mkdir -p a/.b/c ~/elsewhere
	touch .envrc a/.envrc a/.b/c/.envrc a/.b/c/other ~/elsewhere/.envrc
	ln -s . a/loop
	prints ./a/.b/c/other dev-sandbox --hide '**/.envrc' -- find . -type f -readable
	prints ./.envrc dev-sandbox --hide 'a/**/**/[.o][et]*' -- find . -type f -readable
	chmod 0 a/.b
	refuses 'a/.b is closed to you' dev-sandbox --hide '**/.envrc' -- true
	chmod 400 a/.b
	refuses 'a/.b is closed to you' dev-sandbox --hide '**/.envrc' -- true
	chmod 700 a/.b
}

committed_example() {
	repository
	echo example >.env.example
	git add .env.example
	git commit -qm example
	echo made-up >.env
}

test_a_pattern_passes_over_a_tracked_file_and_says_so_once() {
	committed_example
	says '.env.example is not hidden, since git tracks it' dev-sandbox --hide '.env*' -- true
	prints '' sh -c 'dev-sandbox --hide ".env*" -- git status --short 2>&1'
	lacks made-up --hide '.env*'
	dev-sandbox --hide '.env*' -c 'echo edited >.env.example'
	same 'cat .env.example' --hide '.env*'
	refuses 'git tracks' dev-sandbox --hide .env.example -- true
}

test_a_file_that_is_no_longer_tracked_is_hidden_again() {
	committed_example
	same 'cat .env.example' --hide '.env*'
	git rm -q --cached .env.example
	fails 'Permission denied' dev-sandbox --hide '.env*' -- cat .env.example
}

test_the_sandbox_cannot_uncover_a_file_by_tracking_it() {
	committed_example
	dev-sandbox --hide '.env*' -c 'git update-index --add --cacheinfo 100644 $(git rev-parse :.env.example) .env'
	refuses 'git tracks' dev-sandbox --hide '.env*' -- cat .env
}

test_a_directory_with_a_tracked_file_is_not_passed_over() {
	repository
	echo made-up | save secrets/key
	touch secrets/.keep
	git add secrets/.keep
	refuses 'git tracks' dev-sandbox --hide 'secret*' -- true
}
