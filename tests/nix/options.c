/* Nix options, rendered by Nix and read by the launcher. */
#include "support/world.h"

#define LIB ". $STAGE/tests/nix/lib.sh; "

static void configure(const char *file, const char *options)
{
	need("command -v nix-instantiate", "Nix");
	assert_runs(text_format(LIB "configure %s <<'END'\n%s\nEND", file, options));
}

Test(nix, awkward_values_arrive_intact)
{
	configure(
		"config.ini",
		"{ envs = { A = \" a \\\"b\\\" ; 'c' # d\\n\\te\\\\n $HOME \"; EMPTY = \"\"; };\n"
		"  extraArgs = [ \"--setenv\" \"B\" \"x ; \\\"y\\\"\\n\" \"--hostname\" \"box\" ];\n"
		"  settings.env.C = \"[env] ; 'z'\"; }");
	assert_prints(
		"dev-sandbox -c 'printf \"<%s>\" \"$A\" \"${EMPTY-unset}\" \"$B\" \"$C\"; uname -n'",
		"< a \"b\" ; 'c' # d\n\te\\n $HOME ><><x ; \"y\"\n><[env] ; 'z'>box");
	configure("config.ini", "{ extraArgs = [ \"--env=A=one \\\"word\\\"\" ]; }");
	assert_prints("dev-sandbox -- printenv A", "one \"word\"");
}

Test(nix, home_expands_at_run_time)
{
	put("~/'a -> b; \"c\"'/file", "awkward");
	put("~/.histfile", "history");
	configure("config.ini",
		  "{ binds = [ [ \"$HOME/.histfile\" \"$HOME/history\" ] \"$HOME/missing\" ];\n"
		  "  roBinds = [ \"$HOME/a -> b; \\\"c\\\"\" ];\n"
		  "  envs = { A = \"$HOME/x$y\"; B = \"\\${HOME}\"; }; }");
	assert_runs("! grep /home/tester ~/.config/dev-sandbox/config.ini");
	assert_prints(
		"dev-sandbox -c 'cat ~/a*/file; echo \" $A $B\"; echo + >>~/history'; cat ~/.histfile",
		"awkward " TEST_HOME "/x$y " TEST_HOME "\nhistory+");
	assert_fails("dev-sandbox -c 'touch ~/a*/file'", "Read-only file system");
}

Test(nix, links_appear_even_in_read_only_directories)
{
	configure("config.ini", "{ symlinks.\"/usr/bin/a = b\" = \"/bin/echo\"; }");
	assert_prints("dev-sandbox -- '/usr/bin/a = b' linked", "linked");
}

Test(nix, variant_adds_to_the_common_options)
{
	assert_runs(
		"for name in one two three; do mkdir -p ~/$name/bin; "
		"printf '#!/bin/sh\\necho %s' $name >~/$name/bin/which-one; done; chmod +x ~/*/bin/*");
	configure("config.ini",
		  "{ roBinds = [ \"$HOME/one\" ]; envs = { A = \"common\"; B = \"common\"; };"
		  "  extraRuntimeInputs = [ \"" TEST_HOME "/one\" ]; }");
	configure(
		"profiles/work.ini",
		"{ roBinds = [ \"$HOME/two\" \"$HOME/three\" ]; envs.B = \"own\";\n"
		"  extraRuntimeInputs = [ { bin = \"" TEST_HOME "/two\"; } \"" TEST_HOME
		"/three\" ];\n"
		"  runCommand = [ \"sh\" \"-c\" \"echo $A $B \\\"$0\\\"; ls ~/one; which-one\" ]; }");
	assert_prints("dev-sandbox work 'an argument'", "common own an argument\nbin\ntwo");
	assert_prints("dev-sandbox -c 'echo $B; which-one; test ! -e ~/two'", "common\none");
}

Test(nix, settings_reach_any_key)
{
	put("~/data/file", "data");
	configure(
		"profiles/work.ini",
		"{ settings = { network.mode = \"none\"; mounts.ro = [ \"~/data -> /data\" ];\n"
		"    sandbox = { nested = true; command = \"sh -c 'unshare -U cat /data/file'\"; }; }; }");
	assert_prints("dev-sandbox work", "data");
	assert_prints("dev-sandbox --profile work -- ip -o link | cut -d' ' -f2", "lo:");
}

Test(nix, bad_options_stop_the_evaluation)
{
	need("command -v nix-instantiate", "Nix");
	assert_fails(LIB "render <<<'{ envs.\"A\\n[mounts]\" = \"x\"; }'", "is not a valid name");
	assert_fails(LIB "render <<<'{ settings.env.\"A = b\" = \"x\"; }'", "is not a valid name");
	assert_fails(LIB "render <<<'{ binds = [ [ \"/a\" ] ]; }'", "neither a path nor a pair");
}

Test(nix, every_file_parses)
{
	need("command -v nix-instantiate", "Nix");
	assert_runs(LIB
		    "nix-instantiate --store dummy:// --parse $flake/flake.nix $flake/nix/*.nix");
}
