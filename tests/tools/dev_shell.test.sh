# shellcheck shell=bash disable=SC2016
# A development shell's variables come along, and the rest of the host's do not.
# shellcheck source=tests/tools/lib.sh
. "$STAGE/tests/tools/lib.sh"

setup() {
	export OF_THE_HOST=made-up
}

# A store of the test's own, and a shell that needs no nixpkgs.
nix_project() {
	needs nix-shell
	export NIX_STORE_DIR=/home/nix/store NIX_STATE_DIR=/home/nix/var NIX_LOG_DIR=/home/nix/log
	export NIX_BUILD_SHELL=/bin/bash NIX_PATH=''
	export NIX_CONFIG=$'sandbox = false\nbuild-users-group =\nsubstituters =
experimental-features = nix-command\naccess-tokens = example.com=made-up'
	save stdenv/setup <<-'END'
		export PATH=/usr/bin:/bin NIX_CFLAGS_COMPILE="-isystem $buildInputs" CC=gcc FROM_SETUP=$buildInputs/x
		runHook() { eval "${!1}"; }
	END
	echo header | save library/a.h
	save shell.nix <<-'END'
		derivation {
		  name = "nix-shell"; system = builtins.currentSystem; builder = "/bin/bash";
		  stdenv = ./stdenv; buildInputs = ./library; outputs = [ "out" ];
		  PLAIN = "a \"b\""; SECRET_KEY = "public"; shellHook = "export HOOKED=1 ALSO=2";
		}
	END
	save compare <<-END
		PATH=$PATH
		. $STAGE/tests/support/lib.sh
		. $STAGE/tests/tools/lib.sh
		set -e
		same 'printenv NIX_CFLAGS_COMPILE CC FROM_SETUP PLAIN SECRET_KEY HOOKED ALSO IN_NIX_SHELL
			cat \$buildInputs/a.h; mktemp >/dev/null' --ro /home/nix/store
		lacks 'made''-up'
		echo compared
	END
}

test_nix_shell() {
	nix_project
	says compared nix-shell --run 'bash compare'
}

test_nix_develop() {
	nix_project
	says compared nix develop --offline -f shell.nix --command bash compare
}

test_devenv() {
	export NIX_STORE=/home/store IN_NIX_SHELL=impure DEVENV_DOTFILE=$PWD/.devenv GREET=hello
	echo '{ "variables": { "GREET": { "type": "exported", "value": "hello" } } }' | save /home/store/a-env
	mkdir -p .devenv/gc
	ln -s /home/store/a-env .devenv/gc/shell
	same 'printenv GREET DEVENV_DOTFILE'
	sed s/GREET/OF_THE_HOST/ /home/store/a-env >forged
	ln -sf "$PWD/forged" .devenv/gc/shell
	lacks made-up
}

test_outside_such_a_shell_nothing_of_nix_comes() {
	export CC=made-up NIX_CFLAGS_COMPILE=made-up A=/nix/store/made-up
	lacks made-up
}

load_envrc() {
	needs direnv
	cat >.envrc
	direnv allow
	eval "$(direnv export bash)"
}

test_direnv() {
	echo made-up >~/token
	load_envrc <<-'END'
		export MODE=dev DATABASE_URL=postgres://dev:dev@localhost/a
		export API_TOKEN=$(cat ~/token) REMOTE=https://me:$(cat ~/token)@example.com
		export OPAQUE=$(cat ~/token)1a2b3c4d5e6f
	END
	says '$API_TOKEN of your development shell stays outside' dev-sandbox -- true
	prints '' sh -c 'dev-sandbox -- true 2>&1'
	same 'printenv MODE DATABASE_URL'
	lacks made-up
	same 'printenv API_TOKEN' --env API_TOKEN
	prints '' dev-sandbox --unsetenv MODE -c 'echo $MODE'
}

test_another_projects_envrc_gives_nothing() {
	load_envrc <<<'export MODE=dev'
	mkdir ../other
	prints '' dev-sandbox --project ../other -c 'echo $MODE'
}

test_what_a_hidden_file_sets_stays_hidden() {
	echo MODE=private >.env
	touch other
	load_envrc <<<dotenv
	prints private dev-sandbox --hide other -c 'echo $MODE'
	prints '' dev-sandbox --hide .env -c 'echo $MODE'
	says 'they come from a hidden file' dev-sandbox --hide .envrc explain
}

test_an_allowed_envrc_is_allowed_inside() {
	needs direnv
	echo 'export MODE=dev' | tee .envrc | save ~/other/.envrc
	fails blocked dev-sandbox -- direnv exec . true
	direnv allow
	direnv allow ~/other
	same 'direnv exec . printenv MODE'
	same 'direnv exec . printenv MODE' --ephemeral
	lacks /other/
	echo 'export MODE=changed' >.envrc
	fails blocked dev-sandbox -- direnv exec . true
}

test_what_the_sandbox_adds_to_a_loaded_file_brings_nothing_in() {
	echo made-up | save ~/private/diary
	export HOST_TOKEN=made-up
	dev-sandbox -c 'printf "%s\n" MODE=dev TERMINFO_DIRS=$HOME/private "B=\${HOST_TOKEN}" >.env'
	load_envrc <<<dotenv
	same 'printenv MODE'
	lacks made-up
}
