# shellcheck shell=bash disable=SC2016,SC2088
# The user's toolchains run, without their credentials and caches.
# shellcheck source=tests/tools/lib.sh
. "$STAGE/tests/tools/lib.sh"

test_tools_run_and_their_tokens_stay_hidden() {
	while read -r programs secret; do
		echo made-up-token | save ~/"$secret"
		program ~/"$programs/tool" ran
		PATH=~/$programs:$PATH prints ran dev-sandbox -- tool </dev/null
		PATH=~/$programs:$PATH lacks made-up-token
	done <<-END
		.nvm/versions/node/v22.1.0/bin .nvm/versions/node/v22.1.0/etc/npmrc
		.npm-global/bin .npm-global/etc/npmrc
		.pyenv/shims .pyenv/versions/3.12.1/pip.conf
		.asdf/shims .asdf/installs/nodejs/22.1.0/etc/npmrc
		.local/share/mise/shims .config/mise/config.toml
		miniforge3/condabin miniforge3/.condarc
		.sdkman/candidates/java/current/bin .m2/settings.xml
		.cargo/bin .cargo/credentials.toml
		go/bin go/pkg/mod/private/file
		.local/share/pnpm .local/share/pnpm/store/v10/files/private
		.local/share/pnpm/bin .local/share/pnpm/store/v11/index.db
		.local/bin .local/share/uv/credentials/credentials.toml
		../linuxbrew/.linuxbrew/bin ../linuxbrew/.linuxbrew/etc/homebrew/brew.env
	END
}

test_one_that_is_not_on_path_is_absent() {
	program ~/.pyenv/shims/tool ran
	program ~/.local/bin/tool ran
	fails 'No such file' dev-sandbox -- ls ~/.pyenv
	fails 'not found' dev-sandbox -- tool
}

test_they_are_read_only() {
	for directory in ~/.pyenv/shims ~/.local/bin; do
		program "$directory/tool" ran
		PATH=$directory:$PATH fails 'Read-only file system' dev-sandbox -c 'echo planted >$(command -v tool)'
	done
}

test_a_secret_looks_empty_unless_it_is_asked_for() {
	echo made-up | save ~/miniconda3/conda-meta/state
	PATH=~/miniconda3/bin:$PATH
	prints '' dev-sandbox -- cat ~/miniconda3/conda-meta/state
	same 'cat ~/miniconda3/conda-meta/state' --ro ~/miniconda3/conda-meta/state
}

test_a_secret_that_the_host_replaces_looks_empty_again() {
	echo old | save ~/miniconda3/conda-meta/state
	PATH=~/miniconda3/bin:$PATH dev-sandbox up
	echo new >~/new
	mv ~/new ~/miniconda3/conda-meta/state
	await 'dev-sandbox exec test ! -s ~/miniconda3/conda-meta/state'
}

test_a_variable_cannot_share_the_home() {
	echo made-up | save ~/.local/share/private
	for prefix in ~ ~/.local /home; do
		CONDA_PREFIX=$prefix PATH=$prefix/bin:$PATH lacks made-up
	done
}

test_not_even_where_the_home_has_no_programs_or_settings() {
	echo made-up >~/private
	printf '%s\n' '[tools]' 'programs =' | save /home/config/dev-sandbox/config.ini
	XDG_CONFIG_HOME=/home/config CONDA_PREFIX=~ PATH=~/bin:$PATH lacks made-up
}

test_nor_the_directory_of_the_users_settings() {
	echo made-up | save ~/.config/gh/hosts.yml
	echo shared | save ~/conda/file
	CONDA_PREFIX=~/conda PATH=~/conda/bin:$PATH same 'cat ~/conda/file'
	CONDA_PREFIX=~/.config PATH=~/.config/bin:$PATH lacks made-up
}

test_a_virtualenv_in_the_project_stays_writable_and_first() {
	program .venv/bin/tool venv
	export VIRTUAL_ENV=$PWD/.venv
	PATH=$VIRTUAL_ENV/bin:$PATH
	prints venv dev-sandbox -c 'touch .venv/new && install -D /bin/true ~/.local/bin/tool && tool'
}

test_a_nix_profile_is_followed_through_its_links() {
	local profiles=~/.local/state/nix/profiles
	program /home/store/abc-profile/bin/tool ran
	mkdir -p $profiles
	ln -s /home/store/abc-profile $profiles/profile-1-link
	ln -s profile-1-link $profiles/profile
	ln -s $profiles/profile ~/.nix-profile
	PATH=~/.nix-profile/bin:$PATH same tool
}

test_a_home_that_is_spelled_through_a_link_has_them_too() {
	ln -s tester /home/link
	HOME=/home/link
	program ~/.pyenv/shims/a a
	program ~/.local/bin/b b
	PATH=~/.pyenv/shims:~/.local/bin:$PATH same 'a; b'
}

test_what_is_installed_inside_outranks_the_hosts_and_leaves_it_alone() {
	program ~/.local/lib/node_modules/tool/cli host
	mkdir ~/.local/bin
	ln -s ../lib/node_modules/tool/cli ~/.local/bin/tool
	PATH=~/.local/bin:$PATH
	prints host dev-sandbox -- tool
	program ./new inside
	dev-sandbox -- install -D new ~/.local/bin/tool
	prints inside dev-sandbox -- tool
	prints host tool
}

test_rustup_can_add_a_toolchain_beside_the_hosts() {
	program ~/.rustup/toolchains/stable/bin/rustc host
	same '~/.rustup/toolchains/stable/bin/rustc'
	dev-sandbox -- mkdir ~/.rustup/toolchains/nightly
	prints $'nightly\nstable' dev-sandbox -- ls ~/.rustup/toolchains
	prints stable ls ~/.rustup/toolchains
}

test_mise_knows_the_users_versions_but_not_their_variables() {
	mkdir -p ~/.local/share/mise
	printf '%s\n' '[env]' "A = 'made-up'" '[tools]' "node = '22'" '[settings]' "github_token = 'made-up'" |
		save ~/.config/mise/config.toml
	prints $'[tools]\nnode = \'22\'' dev-sandbox -- cat /etc/mise/conf.d/host.toml
}

test_mises_versions_are_not_read_through_a_link_in_the_project() {
	mkdir -p ~/.local/share/mise ~/.config/mise
	printf '%s\n' '[tools]' "node = '22'" >~/other.toml
	ln -s ~/other.toml link
	ln -s ~/other.toml ~/.config/mise/config.toml
	says node dev-sandbox -- cat /etc/mise/conf.d/host.toml
	ln -sf "$PWD/link" ~/.config/mise/config.toml
	fails 'No such file' dev-sandbox -- cat /etc/mise/conf.d/host.toml
}

test_locales_work() {
	LANG=C.UTF-8 prints $'UTF-8\n1' dev-sandbox -c 'locale charmap; printf é | wc -m'
}

test_history_is_kept_for_each_project() {
	mkdir ../other
	term_start
	for shell in bash zsh; do
		term_type "clear; SHELL=$(command -v $shell) dev-sandbox"
		term_await '^.sandbox'
		term_type "echo typed-in-$shell-\$((1+1))"
		term_await "^typed-in-$shell-2"
		term_type 'clear; exit'
		term_await '^host'
		dev-sandbox -- grep typed-in-$shell ~/.${shell}_history
		dev-sandbox --project ../other -- test ! -e ~/.${shell}_history
		test ! -e ~/.${shell}_history
	done
}
