# programs.dev-sandbox, for NixOS and Home Manager alike. `install` turns the packages, and the
# files of a configuration directory, into the definitions of either.
install:
{
  config,
  lib,
  pkgs,
  ...
}:

let
  inherit (lib) mkOption types;
  cfg = config.programs.dev-sandbox;

  profiles = {
    default = "shell";
    claude = "claude";
    codex = "codex";
  };

  option =
    type: default: example: description:
    mkOption {
      inherit type default description;
      example = lib.literalExpression example;
    };

  # Strings, since Nix would copy a path's content into the store for all to read.
  bindList = types.listOf (
    types.either types.str (
      types.addCheck (types.listOf types.str) (pair: lib.length pair == 2)
      // {
        description = "pair of strings";
      }
    )
  );
  text = types.either types.str types.package;
  value = types.oneOf [
    types.bool
    types.int
    text
  ];

  sharedOptions = {
    binds =
      option bindList [ ] ''[ "$HOME/.cache/uv" [ "$HOME/.histfile" "$HOME/history" ] ]''
        "Paths to share writable; a pair gives the source and the path inside. Variables expand at run time.";
    roBinds = option bindList [ ] ''[ "$HOME/.zshrc" ]'' "Paths to share read-only, written as in `binds`.";
    symlinks =
      option (types.attrsOf text) { } ''{ "/usr/bin/python" = "''${pkgs.python3}/bin/python"; }''
        "Symbolic links to make inside, with their targets.";
    envs =
      option (types.attrsOf text) { } ''{ EDITOR = "nano"; }''
        "Variables to set inside. A value that starts with `$HOME` is expanded at run time.";
    extraArgs =
      option (types.listOf types.str) [ ] ''[ "--hostname" "box" ]''
        "Options of {manpage}`dev-sandbox(1)`, which include bubblewrap's for mounts and variables.";
    extraRuntimeInputs =
      option (types.listOf types.package) [ ] "[ pkgs.git ]"
        "Packages to put at the front of `PATH` inside.";
    settings =
      option (types.attrsOf (types.attrsOf (types.either value (types.listOf value)))) { }
        ''{ network = { mode = "allowlist"; allow = [ "*.github.com" ]; }; }''
        "Any other key of {manpage}`dev-sandbox(5)`, by section.";
  };

  variantOptions =
    variant: profile:
    sharedOptions
    // {
      enable = lib.mkEnableOption "dev-sandbox's ${profile} profile";
      name = option (types.strMatching "[^/]+") (
        if variant == "default" then "dev-sandbox" else "dev-sandbox-${profile}"
      ) ''"${profile}box"'' "The name of the executable.";
      runCommand =
        option (types.nullOr (types.either types.str (types.nonEmptyListOf types.str))) null
          ''[ "codex" "--search" ]''
          "What to run instead of the profile's command.";
    }
    // lib.optionalAttrs (variant != "default") {
      agentPackage = mkOption {
        type = types.nullOr types.package;
        default = (import ./agents.nix pkgs).${profile};
        defaultText = lib.literalMD "nixpkgs' package of the agent";
        description = "The agent; `null` takes it from `PATH`.";
      };
    };

  enabled = lib.filterAttrs (variant: _: cfg.${variant}.enable) profiles;

  shared = lib.getAttrs (lib.attrNames sharedOptions);

  profileFile =
    variant: profile:
    let
      own = cfg.${variant};
      agent = own.agentPackage or null;
    in
    lib.nameValuePair "dev-sandbox/profiles/${profile}.ini" {
      text = import ./profile.nix (
        shared own
        // {
          inherit (own) runCommand;
          extraRuntimeInputs = lib.optional (agent != null) agent ++ own.extraRuntimeInputs;
        }
      );
    };

  command =
    variant: profile:
    pkgs.callPackage ./command.nix { } {
      inherit profile;
      inherit (cfg.${variant}) name;
      prefix = cfg.package;
    };
in
{
  options.programs.dev-sandbox =
    sharedOptions
    // lib.mapAttrs variantOptions profiles
    // {
      package = mkOption {
        type = types.package;
        default = pkgs.callPackage ./package.nix { };
        defaultText = lib.literalMD "built from the flake's source with your nixpkgs";
        description = "The program that every variant runs.";
      };
    };

  config = lib.mkIf (enabled != { }) (install {
    # An agent's sandbox needs the plain command too, for trust, review and login.
    packages = lib.mapAttrsToList command (enabled // { inherit (profiles) default; });
    files = lib.mapAttrs' profileFile enabled // {
      "dev-sandbox/config.ini".text = import ./profile.nix (shared cfg);
    };
  });
}
