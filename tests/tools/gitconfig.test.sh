# shellcheck shell=bash disable=SC2016,SC2088
# Git has the user's settings, without their tokens.
# shellcheck source=tests/tools/lib.sh
. "$STAGE/tests/tools/lib.sh"

global_identity='git config --global user.name; git config --global user.email'

test_identity_aliases_and_ignore_file_come_along() {
	echo '*.swp' | save ~/.config/git/ignore
	repository
	git config --global alias.who 'log --format="%an <%ae>"'
	touch a a.swp
	prints $'Test Er <tester@example.com>\na' dev-sandbox -c 'git add -A; git commit -qm a; git who; git ls-files'
}

test_stored_tokens_stay_outside() {
	echo https://me:made-up@example.com >~/.git-credentials
	save ~/.gitconfig <<-END
		[user] name = Me
		[user] password = made-up
		[credential] helper = !echo password=made-up
		[github] token = made-up
		[sendemail] smtpPass = made-up
		[http "https://example.com"] extraHeader = Authorization: made-up
		[url "https://made-up@example.com/"] insteadOf = ex:
		[alias] up = push https://me:made-up@example.com/repo
		[diff "https://made-up@example.com/"] binary = true
		[includeIf "hasconfig:remote.*.url:https://made-up@example.com/**"] path = more
		[include] path = more
	END
	printf '%s\n' '[gitlab] token = made-up' '[user] email = me@example.com' >~/more
	same 'git config user.name; git config user.email'
	lacks made-up
}

test_settings_that_name_the_hosts_helpers_stay_outside() {
	for key in editor fsmonitor sshCommand askPass gitProxy; do git config --global core.$key x; done
	prints 'core.editor x' dev-sandbox -- git config --get-regexp '^core' '^x$'
}

test_a_private_key_is_not_taken_for_its_public_half() {
	ssh-keygen -q -t ed25519 -N '' -f ~/id
	git config --global user.signingKey ~/id
	says 'key::ssh-ed25519 ' dev-sandbox -- git config user.signingKey
	cp ~/id ~/id.pub
	prints ~/id dev-sandbox -- git config user.signingKey
}

test_values_arrive_exactly() {
	git config --global alias.odd $' a"b\\c #;\t\n[core]\npager = x '
	git config --global 'diff.a"b.c.x' y
	same 'git config --get-regexp "^(alias|diff|core.pager)"'
}

test_conditional_includes_apply_where_they_do_outside() {
	save ~/.gitconfig <<-END
		[user] email = home@example.com
		[includeIf "gitdir:~/work/"] path = ~/work.inc
		[includeIf "gitdir:./club/"] path = club.inc
	END
	printf '%s\n' '[user] email = work@example.com' '[commit] gpgsign' >~/work.inc
	echo '[user] email = club@example.com' >~/club.inc
	for at in project work/a club/b; do git init -q ~/$at; done
	prints home@example.com sh -c 'dev-sandbox -- git config user.email 2>&1'
	says 'are not signed' within ~/work/a dev-sandbox -- true
	prints work@example.com within ~/work/a dev-sandbox -- git config user.email
	prints club@example.com within ~/club/b dev-sandbox -- git config user.email
}

test_later_edits_on_the_host_arrive() {
	printf '%s\n' '[user] name = A' '[include] path = later' >~/.gitconfig
	prints A dev-sandbox -- git config user.name
	git config -f ~/later user.name B
	prints B dev-sandbox -- git config user.name
	rm ~/later
	prints A dev-sandbox -- git config user.name
}

test_global_settings_are_global_inside_too() {
	printf '%s\n' '[user]' name=Old email=old@example.com | save ~/.config/git/config
	same "$global_identity"
	printf '%s\n' '[user]' name=Me email=me@example.com >~/.gitconfig
	same "$global_identity"
	dev-sandbox -- git config --global user.name Inside
	same "$global_identity" --ephemeral
	dev-sandbox --ephemeral -- git config --global user.name Inside
	same "$global_identity" --ro ~/.gitconfig
}

test_global_settings_made_inside_stay_inside_and_outlast_the_hosts_edits() {
	repository
	dev-sandbox -c 'git config --global user.name Inside; git config --global user.own kept
		echo "# a note" >>~/.gitconfig'
	prints 'Test Er' git config --global user.name
	git config --global user.name New
	git config --global user.email new@example.com
	prints $'Inside\nnew@example.com' dev-sandbox -c "$global_identity"
	prints '# a note' dev-sandbox -c 'git config --global user.name Again; grep note ~/.gitconfig'
	rm ~/.gitconfig
	prints $'user.name=Again\nuser.own=kept' dev-sandbox -- git config --global -l
}

test_a_home_of_an_earlier_release_goes_on_following_the_host() {
	repository
	released -- git config --global user.name Inside
	git config --global user.email new@example.com
	prints $'Inside\nnew@example.com' dev-sandbox -c "$global_identity"
}

test_whatever_the_sandbox_puts_at_its_global_file_reaches_nothing_outside() {
	echo '[user] secret = made-up' >~/secret
	repository
	dev-sandbox -c 'ln -sf ~/secret ~/.gitconfig'
	same 'git config --get-regexp ^user'
	dev-sandbox -c 'rm ~/.gitconfig; mkfifo ~/.gitconfig'
	dev-sandbox -- rm ~/.gitconfig
	same "$global_identity"
	prints '[user] secret = made-up' cat ~/secret
}

test_an_identity_in_variables_and_a_private_authority_come_along() {
	echo certificate >~/office.pem
	git config --global http.sslCAInfo ~/office.pem
	export GIT_AUTHOR_NAME=Me GIT_AUTHOR_EMAIL=me@example.com
	same 'git var GIT_AUTHOR_IDENT | cut -d">" -f1; cat $(git config http.sslCAInfo)'
}

test_an_unchanged_configuration_starts_no_git() {
	repository
	printf '#!/bin/sh\necho >>/home/calls; exec /usr/bin/git "$@"' | save /home/spy/git
	chmod +x /home/spy/git
	PATH=/home/spy:$PATH
	dev-sandbox -- true
	rm -f /home/calls
	dev-sandbox -- true
	test ! -e /home/calls
}

test_hidden_and_private_paths_are_not_added() {
	echo '*.o' >~/ignore
	repository
	git config --global core.excludesFile '~/ignore'
	mkdir sub
	touch a a.o .env sub/.env 'odd [1] '
	prints $'a\nsub/.env' dev-sandbox --hide .env --hide 'odd*' --private build -c '
		touch build/x; git add -A && git ls-files'
}

test_a_configuration_in_the_project_cannot_bring_other_files_in() {
	echo made-up >~/private
	printf '%s\n' '[user] name = Me' '[core] excludesFile = ~/private' >gitconfig
	mkdir -p ~/.config/git
	ln -s project/gitconfig ~/.gitconfig
	ln -s ~/project/attributes ~/.config/git/attributes
	ln -s ~/private attributes
	prints Me dev-sandbox -- git config user.name
	lacks made-up
}

test_nor_can_one_in_a_writable_share() {
	echo made-up >~/ignore
	echo '[core] excludesFile = ~/ignore' | save ~/shared/gitconfig
	git config --global include.path ~/shared/gitconfig
	prints made-up dev-sandbox --ro ~/shared -- grep -rsh made-up /run
	lacks made-up --rw ~/shared
}

# The host believes them, and the project's other sandboxes share them.
test_the_filtered_copies_are_read_only() {
	repository
	dev-sandbox -- cat /etc/gitconfig
	fails 'Read-only file system' dev-sandbox -c 'echo >>/etc/gitconfig'
}

test_a_profile_chooses_what_comes_along() {
	printf '%s\n' '[user] name = Me' '[lfs] batch = false' >~/.gitconfig
	prints '' dev-sandbox --hide ~/.gitconfig -- git config -l
	configure '[tools]' 'git-settings = lfs.* !user.*'
	prints 'lfs.batch false' dev-sandbox -- git config --get-regexp '^(user|lfs)'
	configure '[tools]' 'git-config = user.name Agent'
	prints Agent dev-sandbox -- git config user.name
}

test_a_broken_file_is_named_and_the_sandbox_starts() {
	echo '[user' >~/.gitconfig
	says '.gitconfig is left out of the sandbox' dev-sandbox -- true
	printf '\xef\xbb\xbf[User]\r\n  Name = Me\r\n[include]\r\npath = .gitconfig\r\n' >~/.gitconfig
	prints Me dev-sandbox -- git config user.name
}
