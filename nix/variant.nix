# A package of the flake. It cannot write to /etc as a module can, so it has a copy of the built
# installation, in which its options follow the shipped profile.
pkgs:
{
  profile,
  name ? if profile == "shell" then "dev-sandbox" else "dev-sandbox-${profile}",
  # null takes the agent from PATH.
  agentPackage ? (import ./agents.nix pkgs).${profile} or null,
  binds ? [ ],
  roBinds ? [ ],
  symlinks ? { },
  envs ? { },
  extraArgs ? [ ],
  extraRuntimeInputs ? [ ],
  settings ? { },
  runCommand ? null,
}:

let
  inherit (pkgs) lib;

  program = pkgs.callPackage ./package.nix { };

  render = import ./profile.nix;

  # Of the installation's own files, only the fragment "site" counts as the user's: it may allow a
  # private address, and its secrets never go inside.
  usersOwn = [
    "network"
    "secrets"
    "secret-rules"
  ];
  site = render {
    inherit extraArgs;
    settings = removeAttrs settings (builtins.attrNames (removeAttrs settings usersOwn));
  };

  own = render {
    inherit
      binds
      roBinds
      symlinks
      envs
      runCommand
      ;
    settings = removeAttrs settings usersOwn;
    extraRuntimeInputs = lib.optional (agentPackage != null) agentPackage ++ extraRuntimeInputs;
  };

  prefix = pkgs.runCommand "dev-sandbox-${profile}-${program.version}" { inherit (program) meta; } ''
    cp -r ${program} $out
    chmod -R u+w $out
    cd $out/share/dev-sandbox/profiles
    cp ${pkgs.writeText "site.ini" site} with/site.ini
    cat ${pkgs.writeText "${profile}.ini" "${own}[sandbox]\nwith = site\n"} >>${profile}.ini
  '';
in
pkgs.callPackage ./command.nix { } {
  inherit profile name;
  prefix = if own == render { } && site == render { } then program else prefix;
}
