# shellcheck shell=bash
# For the tests of nix/, of which $STAGE/tests/flake has a copy.

flake=$STAGE/tests/flake

# Prints the profile for the options on standard input.
render() {
	nix-instantiate --store dummy:// --eval --json --readonly-mode \
		--expr "import $flake/nix/profile.nix ($(cat))" | jq -j .
	return "${PIPESTATUS[0]}"
}

# Makes those options the user's configuration, as the Home Manager module does.
configure() {
	mkdir -p "$(dirname ~/.config/dev-sandbox/"${1:-config.ini}")"
	render >~/.config/dev-sandbox/"${1:-config.ini}"
}

# Makes /home/nixpkgs a flake with the lib in $1 and stand-in packages, and a store to build in.
use_stand_in() {
	mkdir /home/nixpkgs
	cp -R "$1/lib" /home/nixpkgs/lib
	cp "$STAGE/tests/nix/stand-in.nix" /home/nixpkgs/default.nix
	echo '{ outputs = _: { lib = import ./lib; }; }' >/home/nixpkgs/flake.nix
}

own_nix() {
	NIX_STORE_DIR=/home/nix/store NIX_STATE_DIR=/home/nix/var NIX_LOG_DIR=/home/nix/log \
		nix --extra-experimental-features 'nix-command flakes' --offline --quiet \
		--option sandbox false --option build-users-group '' "$@"
}

# Evaluates or builds the expression on standard input, which may use `flake`, `pkgs` and `lib`.
with_flake() {
	own_nix "$@" --impure --expr "
		let
		  nixpkgs = { outPath = /home/nixpkgs; inherit lib; };
		  lib = import /home/nixpkgs/lib;
		  pkgs = import nixpkgs { system = builtins.currentSystem; };
		  flake = (import $flake/flake.nix).outputs { self = flake; inherit nixpkgs; };
		in $(cat)"
}
