/*
 * The flake and the modules, with nixpkgs' real lib and stand-in packages. NIXPKGS_LIB must name a
 * checkout of nixpkgs or nixpkgs.lib that every user can read, outside /home.
 */
#include "support/world.h"

#define LIB ". $STAGE/tests/nix/lib.sh; "

/* The options of NixOS and Home Manager that the modules define. */
#define EVALUATE                                                                                              \
	"let any = lib.mkOption { type = lib.types.raw; default = null; };\n"                                 \
	"  evaluate = modules: (lib.evalModules { specialArgs = { inherit pkgs; };\n"                         \
	"    modules = modules ++ [ { options = { environment.systemPackages = any;\n"                        \
	"      environment.etc = any; home.packages = any; xdg.configFile = any; users = any; }; } ];\n"      \
	"  }).config;\n"                                                                                      \
	"  tree = packages: files: pkgs.runCommand \"tree\" { } (\"mkdir -p $out/dev-sandbox/profiles\\n\"\n" \
	"    + lib.concatMapStrings (p: \"cp -R --no-preserve=mode -s ${p}/. $out\\n\") packages\n"           \
	"    + lib.concatStrings (lib.mapAttrsToList\n"                                                       \
	"      (name: file: \"ln -s ${pkgs.writeText \"file\" file.text} $out/${name}\\n\") files));\n"       \
	"in "

#define OPTIONS                                                                                       \
	"{ programs.dev-sandbox = { roBinds = [ \"/home/nix/store\" ]; envs.EDITOR = \"nano\";\n"     \
	"  binds = [ \"$HOME/.cache/uv\" [ \"$HOME/.histfile\" \"$HOME/history\" ] ];\n"              \
	"  symlinks.\"/usr/bin/snake\" = \"${pkgs.python3}/bin/python3\";\n"                          \
	"  extraArgs = [ \"--hostname\" \"box\" ];\n"                                                 \
	"  claude = { enable = true; name = \"claudebox\"; extraRuntimeInputs = [ pkgs.git ]; };\n"   \
	"  codex = { enable = true; runCommand = [ \"sh\" \"-c\" \"codex; snake; echo $EDITOR\" ];\n" \
	"    settings.network.mode = \"allowlist\"; }; }; }"

static void use_lib(void)
{
	const char *lib = getenv("NIXPKGS_LIB");

	if (!lib)
		cr_skip_test("needs NIXPKGS_LIB");
	assert_runs(text_format(LIB "use_stand_in '%s'", lib));
}

static const char *with_flake(const char *command, const char *expression)
{
	return text_format(LIB "with_flake %s <<'END'\n%s\nEND", command, expression);
}

static void check_variants(void)
{
	assert_prints("ls ~/tree/bin", "claudebox\ndev-sandbox\ndev-sandbox-codex");
	assert_prints("~/tree/bin/claudebox --sandbox-hostname own", "stand-in claude in own");
	assert_prints("~/tree/bin/dev-sandbox-codex",
		      "stand-in codex in box\nstand-in python3\nnano");
	assert_prints("~/tree/bin/dev-sandbox --profile claude -- git", "stand-in git");
	assert_runs("test -e ~/tree/share/man/man1/dev-sandbox.1");
}

Test(flake, outputs_are_well_formed)
{
	use_lib();
	assert_runs(LIB "cp -R $flake /home/flake; own_nix flake check --impure --no-build "
			"--no-write-lock-file --override-input nixpkgs /home/nixpkgs /home/flake");
}

Test(flake, packages_take_override)
{
	use_lib();
	assert_runs(
		with_flake("build -o ~/plain", "flake.packages.${builtins.currentSystem}.default"));
	assert_prints("~/plain/bin/dev-sandbox -- uname -n", "sandbox");
	assert_runs(with_flake(
		"build -o ~/box",
		"flake.packages.${builtins.currentSystem}.dev-sandbox-claude.override { name = \"it's\";\n"
		"  roBinds = [ \"/home/nix/store\" ]; extraArgs = [ \"--hostname\" \"box\" ]; }"));
	assert_prints("~/box/bin/it\\'s", "stand-in claude in box");
	assert_runs(with_flake(
		"build -o ~/own",
		"flake.packages.${builtins.currentSystem}.dev-sandbox-codex.override {\n"
		"  agentPackage = null; runCommand = [ \"printenv\" \"DEV_SANDBOX_PROFILE\" ]; }"));
	assert_prints("~/own/bin/dev-sandbox-codex", "codex");
}

Test(flake, nixos_module_writes_profiles_and_names_executables)
{
	use_lib();
	assert_runs(with_flake("build -o ~/tree",
			       EVALUATE "with (evaluate [ flake.nixosModules.default " OPTIONS
					" ]).environment; tree systemPackages etc"));
	sh_admin("own_etc; ln -s ~/tree/dev-sandbox /etc/dev-sandbox");
	check_variants();
}

Test(flake, home_manager_module_shares_the_options)
{
	use_lib();
	assert_runs(with_flake("build -o ~/tree",
			       EVALUATE "with evaluate [ flake.homeModules.default " OPTIONS
					" ]; tree home.packages xdg.configFile"));
	assert_runs("mkdir ~/.config; ln -s ~/tree/dev-sandbox ~/.config/dev-sandbox");
	check_variants();
}

Test(flake, module_is_inert_until_enabled_and_checks_types)
{
	use_lib();
	assert_prints(with_flake("eval", EVALUATE
				 "(evaluate [ flake.nixosModules.default ]).environment.etc"),
		      "null");
	assert_fails(
		with_flake(
			"eval --json", EVALUATE
			"(evaluate [ flake.nixosModules.default { programs.dev-sandbox = {\n"
			"  default.enable = true; binds = [ /home/tester ]; }; } ]).environment.etc"),
		"is not of type");
}

Test(flake, machine_and_script_of_the_nixos_test_are_valid)
{
	use_lib();
	assert_runs(with_flake(
		"eval --json", EVALUATE
		"(evaluate [ flake.checks.x86_64-linux.nixos.test.nodes.machine ]).environment"));
	assert_runs(with_flake("eval --raw >script.py",
			       "flake.checks.x86_64-linux.nixos.test.testScript"));
	assert_runs("python3 -m py_compile script.py");
}
