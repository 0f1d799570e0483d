/* The user's toolchains run, without their credentials and caches. */
#include "tools/tools.h"

static const struct manager {
	const char *programs;
	const char *secret;
} managers[] = {
	{ ".nvm/versions/node/v22.1.0/bin", ".nvm/versions/node/v22.1.0/etc/npmrc" },
	{ ".npm-global/bin", ".npm-global/etc/npmrc" },
	{ ".pyenv/shims", ".pyenv/versions/3.12.1/pip.conf" },
	{ ".asdf/shims", ".asdf/installs/nodejs/22.1.0/etc/npmrc" },
	{ ".local/share/mise/shims", ".config/mise/config.toml" },
	{ "miniforge3/condabin", "miniforge3/.condarc" },
	{ ".sdkman/candidates/java/current/bin", ".m2/settings.xml" },
	{ ".cargo/bin", ".cargo/credentials.toml" },
	{ "go/bin", "go/pkg/mod/private/file" },
	{ ".local/share/pnpm", ".local/share/pnpm/store/v10/files/private" },
	{ ".local/share/pnpm/bin", ".local/share/pnpm/store/v11/index.db" },
	{ ".local/bin", ".local/share/uv/credentials/credentials.toml" },
	{ "../linuxbrew/.linuxbrew/bin", "../linuxbrew/.linuxbrew/etc/homebrew/brew.env" },
};

Test(toolchains, tools_run_and_their_tokens_stay_hidden)
{
	for (const struct manager *at = managers; at < managers + COUNT(managers); at++) {
		put(text_format("~/%s", at->secret), "made-up-token");
		assert_prints(text_format(LIB
					  "program ~/%s/tool ran; PATH=~/%s:$PATH; "
					  "dev-sandbox -c 'tool; ! grep -rs made-up-token /home'",
					  at->programs, at->programs),
			      "ran");
	}
}

Test(toolchains, one_that_is_not_on_path_is_absent)
{
	assert_fails(LIB "program ~/.pyenv/shims/tool ran; dev-sandbox -- ls ~/.pyenv",
		     "No such file");
	assert_fails(LIB "program ~/.local/bin/tool ran; dev-sandbox -- tool", "not found");
}

Test(toolchains, they_are_read_only)
{
	assert_fails(LIB "program ~/.pyenv/shims/tool ran; PATH=~/.pyenv/shims:$PATH; "
			 "dev-sandbox -c 'echo planted >$(command -v tool)'",
		     "Read-only file system");
	assert_fails(LIB "program ~/.local/bin/tool ran; PATH=~/.local/bin:$PATH; "
			 "dev-sandbox -c 'echo planted >$(command -v tool)'",
		     "Read-only file system");
}

Test(toolchains, a_secret_looks_empty_unless_it_is_asked_for)
{
	put("~/miniconda3/.condarc", "channels");
	assert_prints("PATH=~/miniconda3/bin:$PATH dev-sandbox -- cat ~/miniconda3/.condarc", "");
	assert_prints("PATH=~/miniconda3/bin:$PATH dev-sandbox --ro ~/miniconda3/.condarc -- "
		      "cat ~/miniconda3/.condarc",
		      "channels");
}

Test(toolchains, a_secret_that_the_host_replaces_looks_empty_again)
{
	put("~/miniconda3/.condarc", "old");
	assert_prints(
		"mkfifo go; PATH=~/miniconda3/bin:$PATH dev-sandbox -c 'touch up; read <go; "
		"timeout 20 sh -c \"while [ -s ~/miniconda3/.condarc ]; do sleep 0.02; done\" && echo empty' & "
		"await test -e up; echo new >~/new; mv ~/new ~/miniconda3/.condarc; echo >go; wait $!",
		"empty");
}

Test(toolchains, a_variable_cannot_share_the_home)
{
	put("~/.local/share/private", "private");
	assert_runs(
		"for prefix in ~ ~/.local /home; do CONDA_PREFIX=$prefix PATH=$prefix/bin:$PATH "
		"dev-sandbox -- test ! -e ~/.local/share/private; done");
}

Test(toolchains, not_even_where_the_home_has_no_programs_or_settings)
{
	put("~/private", "private");
	put("/home/config/dev-sandbox/config.ini", "[tools]\nprograms =\n");
	assert_fails("XDG_CONFIG_HOME=/home/config CONDA_PREFIX=~ PATH=~/bin:$PATH "
		     "dev-sandbox -- cat ~/private",
		     "No such file");
}

Test(toolchains, nor_the_directory_of_the_users_settings)
{
	put("~/.config/gh/hosts.yml", "made up");
	put("~/conda/file", "shared");
	assert_prints(
		"for prefix in ~/conda ~/.config; do CONDA_PREFIX=$prefix PATH=$prefix/bin:$PATH "
		"dev-sandbox -c 'cat ~/conda/file ~/.config/gh/* || true'; done",
		"shared");
}

Test(toolchains, a_virtualenv_in_the_project_stays_writable_and_first)
{
	assert_prints(LIB "program .venv/bin/tool venv; export VIRTUAL_ENV=$PWD/.venv; "
			  "PATH=$VIRTUAL_ENV/bin:$PATH; dev-sandbox -c 'touch .venv/new; "
			  "mkdir -p ~/.local/bin; cp /bin/true ~/.local/bin/tool; tool'",
		      "venv");
}

Test(toolchains, a_nix_profile_is_followed_through_its_links)
{
	assert_prints(
		LIB "program /home/store/abc-profile/bin/tool ran; p=~/.local/state/nix/profiles; "
		    "mkdir -p $p; ln -s /home/store/abc-profile $p/profile-1-link; "
		    "ln -s profile-1-link $p/profile; ln -s $p/profile ~/.nix-profile; "
		    "PATH=~/.nix-profile/bin:$PATH; dev-sandbox -- tool",
		"ran");
}

Test(toolchains, a_home_that_is_spelled_through_a_link_has_them_too)
{
	assert_prints(LIB "ln -s tester /home/link; HOME=/home/link; program ~/.pyenv/shims/a a; "
			  "program ~/.local/bin/b b; PATH=~/.pyenv/shims:~/.local/bin:$PATH; "
			  "dev-sandbox -c 'a; b'",
		      "a\nb");
}

Test(toolchains, what_is_installed_inside_outranks_the_hosts_and_leaves_it_alone)
{
	assert_prints(
		LIB "program ~/.local/lib/node_modules/tool/cli host; mkdir ~/.local/bin; "
		    "ln -s ../lib/node_modules/tool/cli ~/.local/bin/tool; "
		    "PATH=~/.local/bin:$PATH; dev-sandbox -- tool; program ./new inside; "
		    "dev-sandbox -c 'install -D new ~/.local/bin/tool'; dev-sandbox -- tool; tool",
		"host\ninside\nhost");
}

Test(toolchains, rustup_can_add_a_toolchain_beside_the_hosts)
{
	assert_prints(LIB
		      "cd ~; program .rustup/toolchains/stable/bin/rustc host; cd project; "
		      "dev-sandbox -c 'cd ~/.rustup/toolchains; stable/bin/rustc; mkdir nightly'; "
		      "dev-sandbox -- ls ~/.rustup/toolchains; ls ~/.rustup/toolchains",
		      "host\nnightly\nstable\nstable");
}

Test(toolchains, mise_knows_the_users_versions_but_not_their_variables)
{
	put("~/.config/mise/config.toml", "[env]\nTOKEN = 'made up'\n[tools]\nnode = '22'\n"
					  "[settings]\ngithub_token = 'made up'\n");
	assert_prints("mkdir -p ~/.local/share/mise/shims; PATH=~/.local/share/mise/shims:$PATH; "
		      "dev-sandbox -- cat /etc/mise/conf.d/host.toml",
		      "[tools]\nnode = '22'");
}

Test(toolchains, mises_versions_are_not_read_through_a_link_in_the_project)
{
	put("~/other.toml", "[tools]\nnode = '22'\n");
	assert_prints("mkdir -p ~/.local/share/mise/shims ~/.config/mise; "
		      "PATH=~/.local/share/mise/shims:$PATH; ln -s ~/other.toml link; "
		      "for to in ~/other.toml $PWD/link; do ln -sf $to ~/.config/mise/config.toml; "
		      "dev-sandbox -- grep -s node /etc/mise/conf.d/host.toml || echo absent; done",
		      "node = '22'\nabsent");
}

Test(toolchains, locales_work)
{
	assert_prints("LANG=C.UTF-8 dev-sandbox -c 'locale charmap; printf é | wc -m'", "UTF-8\n1");
}

Test(toolchains, history_is_kept_for_each_project)
{
	assert_runs(
		"mkdir ../other; term_start; for shell in bash zsh; do "
		"term_type \"clear; SHELL=$(command -v $shell) dev-sandbox\"; "
		"term_await '^.sandbox'; term_type \"echo typed-in-$shell-\\$((1+1))\"; "
		"term_await \"^typed-in-$shell-2\"; term_type 'clear; exit'; term_await '^host'; "
		"dev-sandbox -- grep typed-in-$shell ~/.${shell}_history; "
		"dev-sandbox --project ../other -- test ! -e ~/.${shell}_history; "
		"test ! -e ~/.${shell}_history; done");
}
