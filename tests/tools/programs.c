/* Real development tools. What they install or cache is the sandbox's, and stays. */
#include "tools/tools.h"

Test(programs, npm_builds_and_installs_globally)
{
	need("command -v npm", "npm");
	put("greet/package.json", "{\"name\":\"greet\",\"version\":\"1.0.0\",\"bin\":\"cli.js\"}");
	put("greet/cli.js", "#!/usr/bin/env node\nconsole.log('hello')\n");
	put("package.json", "{\"dependencies\":{\"greet\":\"file:greet-1.0.0.tgz\"},"
			    "\"scripts\":{\"build\":\"greet >built\"}}");
	assert_prints(
		"dev-sandbox --net none --env npm_config_offline=true -c 'npm pack -s ./greet && "
		"npm install -s && npm run -s build && npm install -sg ./greet-1.0.0.tgz' >&2; "
		"cat built; dev-sandbox -c 'greet; test -d ~/.npm/_cacache'; "
		"test ! -e ~/.npm -a ! -e ~/.local/bin",
		"hello\nhello");
	/* The host's own, in the usual prefix, is no obstacle. */
	assert_prints(
		"npm install -sg --offline --prefix ~/.local ./greet-1.0.0.tgz; PATH=~/.local/bin:$PATH; "
		"dev-sandbox --ephemeral --net none -c 'greet; npm install -sg --offline ./greet-1.0.0.tgz "
		"&& hash -r && command -v greet'",
		"hello\n" TEST_HOME "/.local/sandbox/bin/greet");
	assert_prints("dev-sandbox --with dotfiles -- npm prefix -g", TEST_HOME "/.local/sandbox");
}

Test(programs, pip_installs_in_a_venv_and_for_the_user)
{
	need("python3 -c 'import ensurepip, pip'", "Python's venv and pip");
	put("wheel/greet.py", "def main(): print('hello')\n");
	put("wheel/greet-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: greet\nVersion: 1\n");
	put("wheel/greet-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n");
	put("wheel/greet-1.dist-info/entry_points.txt", "[console_scripts]\ngreet = greet:main\n");
	put("wheel/greet-1.dist-info/RECORD", "");
	assert_prints(
		"python3 -m zipfile -c greet-1-py3-none-any.whl wheel/*; "
		"dev-sandbox -c 'python3 -m venv --without-pip --system-site-packages .venv && "
		".venv/bin/python -m pip install -q --no-index *.whl && .venv/bin/greet && "
		"python3 -m pip install -q --no-index --user *.whl'; dev-sandbox -- greet; "
		"test ! -e ~/.local/lib",
		"hello\nhello");
}

Test(programs, go_installs)
{
	need("command -v go", "go");
	put("go.mod", "module greet\n");
	put("main.go", "package main\nfunc main() { println(\"hello\") }\n");
	assert_prints("dev-sandbox -- go install; dev-sandbox -c 'greet; ls ~/.cache' 2>&1; "
		      "test ! -e ~/go -a ! -e ~/.cache",
		      "hello\ngo-build");
}

Test(programs, cargo_installs)
{
	need("cargo --version", "cargo");
	put("Cargo.toml", "[package]\nname = \"greet\"\nversion = \"1.0.0\"\n");
	put("src/main.rs", "fn main() { println!(\"hello\"); }\n");
	assert_prints("dev-sandbox -- cargo install -q --offline --debug --path .; "
		      "dev-sandbox -- greet; test ! -e ~/.cargo/bin",
		      "hello");
}

Test(programs, gdb_stops_at_a_breakpoint)
{
	put("a.c", "int twice(int n) { return 2 * n; }\nint main(void) { return twice(21); }\n");
	assert_prints("dev-sandbox -c 'cc -g a.c && gdb -batch -ex \"break twice\" -ex run "
		      "-ex \"print n\" a.out' | tail -1",
		      "$1 = 21");
}

#define CHROMIUM                                                                                   \
	"chromium --headless --disable-gpu --disable-background-networking --dump-dom "            \
	"'data:text/html,<script>document.write(6 * 7)</script>'"

Test(programs, chromium_runs_headless)
{
	need("command -v chromium", "chromium");
	assert_runs("dev-sandbox --net none -- " CHROMIUM " --no-sandbox | grep '>42<'");
}

Test(programs, chromiums_own_sandbox_needs_nested)
{
	need("command -v chromium", "chromium");
	assert_runs("dev-sandbox --net none --with nested -- " CHROMIUM " | grep '>42<'");
	assert_fails("dev-sandbox --net none -- " CHROMIUM, "sandbox");
}
