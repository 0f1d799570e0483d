# A package of the flake. It cannot write to /etc as a module can, so it has a copy of the built
# installation, in which its options follow the shipped profile.
{
  lib,
  pkgs,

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
  program = pkgs.callPackage ./package.nix { };

  text = import ./profile.nix {
    inherit
      binds
      roBinds
      symlinks
      envs
      extraArgs
      settings
      ;
    extraRuntimeInputs = lib.optional (agentPackage != null) agentPackage ++ extraRuntimeInputs;
    # Unless it is overridden, callPackage passes nixpkgs' function of this name.
    runCommand = if lib.isFunction runCommand then null else runCommand;
  };

  prefix = pkgs.runCommand "dev-sandbox-${profile}-${program.version}" { inherit (program) meta; } ''
    cp -r ${program} $out
    chmod -R u+w $out
    cat ${pkgs.writeText "${profile}.ini" text} >>$out/share/dev-sandbox/profiles/${profile}.ini
  '';
in
pkgs.callPackage ./command.nix { } {
  inherit profile name;
  prefix = if text == import ./profile.nix { } then program else prefix;
}
