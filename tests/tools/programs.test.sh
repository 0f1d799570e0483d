# shellcheck shell=bash disable=SC2016,SC2088
# Real development tools. What they install or cache is the sandbox's, and stays.
# shellcheck source=tests/tools/lib.sh
. "$STAGE/tests/tools/lib.sh"

test_npm_builds_and_installs_globally() {
	needs npm
	echo '{ "name": "greet", "version": "1.0.0", "bin": "cli.js" }' | save greet/package.json
	printf '%s\n' '#!/usr/bin/env node' 'console.log("hello")' >greet/cli.js
	echo '{ "dependencies": { "greet": "file:greet-1.0.0.tgz" }, "scripts": { "build": "greet >built" } }' >package.json
	dev-sandbox --net none --env npm_config_offline=true -c 'set -e
		npm pack -s ./greet
		npm install -s
		npm run -s build
		npm install -sg ./greet-1.0.0.tgz'
	prints hello cat built
	prints hello dev-sandbox -c 'test -d ~/.npm/_cacache && greet'
	test ! -e ~/.npm -a ! -e ~/.local/bin
	# The host's own, in the usual prefix, is no obstacle.
	npm install -sg --offline --prefix ~/.local ./greet-1.0.0.tgz
	PATH=~/.local/bin:$PATH
	prints $'hello\n~/.local/sandbox/bin/greet' dev-sandbox --ephemeral --net none -c '
		greet && npm install -sg --offline ./greet-1.0.0.tgz && hash -r && command -v greet | sed "s,$HOME,~,"'
	prints ~/.local/sandbox dev-sandbox --with dotfiles -- npm prefix -g
}

test_pip_installs_in_a_venv_and_for_the_user() {
	local info=wheel/greet-1.dist-info
	python3 -c 'import ensurepip, pip' || skip "Python's venv and pip"
	printf '%s\n' 'Metadata-Version: 2.1' 'Name: greet' 'Version: 1' | save $info/METADATA
	printf '%s\n' 'Wheel-Version: 1.0' 'Root-Is-Purelib: true' >$info/WHEEL
	printf '%s\n' '[console_scripts]' 'greet = greet:main' >$info/entry_points.txt
	touch $info/RECORD
	echo 'def main(): print("hello")' >wheel/greet.py
	python3 -m zipfile -c greet-1-py3-none-any.whl wheel/*
	prints hello dev-sandbox -c 'set -e
		python3 -m venv --without-pip --system-site-packages .venv
		.venv/bin/python -m pip install -q --no-index *.whl
		.venv/bin/greet
		python3 -m pip install -q --no-index --user *.whl'
	prints hello dev-sandbox -- greet
	test ! -e ~/.local/lib
}

test_go_installs() {
	needs go
	echo 'module greet' >go.mod
	printf '%s\n' 'package main' 'func main() { println("hello") }' >main.go
	dev-sandbox -- go install
	says hello dev-sandbox -- greet
	prints go-build dev-sandbox -- ls ~/.cache
	test ! -e ~/go -a ! -e ~/.cache
}

test_cargo_installs() {
	cargo --version || skip cargo
	printf '%s\n' '[package]' 'name = "greet"' 'version = "1.0.0"' >Cargo.toml
	echo 'fn main() { println!("hello"); }' | save src/main.rs
	dev-sandbox -- cargo install -q --offline --debug --path .
	prints hello dev-sandbox -- greet
	test ! -e ~/.cargo/bin
}

test_gdb_stops_at_a_breakpoint() {
	printf '%s\n' 'int twice(int n) { return 2 * n; }' 'int main(void) { return twice(21); }' >a.c
	says '$1 = 21' dev-sandbox -c 'cc -g a.c && gdb -batch -ex "break twice" -ex run -ex "print n" a.out'
}

chromium=(chromium --headless --disable-gpu --disable-background-networking --dump-dom
	'data:text/html,<script>document.write(6 * 7)</script>')

test_chromium_runs_headless() {
	needs chromium
	says '>42<' dev-sandbox --net none -- "${chromium[@]}" --no-sandbox
}

test_chromiums_own_sandbox_needs_nested() {
	needs chromium
	says '>42<' dev-sandbox --net none --with nested -- "${chromium[@]}"
	fails sandbox dev-sandbox --net none -- "${chromium[@]}"
}
