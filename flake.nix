{
  description = "A rootless Linux sandbox for shells and coding agents";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixpkgs-unstable";

  outputs =
    { self, nixpkgs }:
    let
      inherit (nixpkgs) lib;

      pkgsFor =
        system:
        import nixpkgs {
          inherit system;
          config.allowUnfreePredicate = package: lib.getName package == "claude-code";
        };
      eachSystem =
        f:
        lib.genAttrs [ "x86_64-linux" "aarch64-linux" ] (
          system: f (pkgsFor system) self.packages.${system}
        );

      app = package: {
        type = "app";
        program = lib.getExe package;
        meta = { inherit (package.meta) description; };
      };
    in
    {
      packages = eachSystem (
        pkgs: packages:
        let
          # callPackage would fill `symlinks` and `runCommand` with nixpkgs' own.
          variant = profile: lib.makeOverridable (import ./nix/variant.nix pkgs) { inherit profile; };
        in
        {
          default = packages.dev-sandbox;
          dev-sandbox = variant "shell";
          dev-sandbox-claude = variant "claude";
          dev-sandbox-codex = variant "codex";
        }
      );

      apps = eachSystem (
        pkgs: packages: {
          default = app packages.dev-sandbox;
          claude = app packages.dev-sandbox-claude;
          codex = app packages.dev-sandbox-codex;
        }
      );

      checks = eachSystem (
        pkgs: packages: {
          inherit (packages) dev-sandbox;
          nixos = pkgs.testers.runNixOSTest (import ./nix/test.nix self);
        }
      );

      devShells = eachSystem (pkgs: packages: { default = pkgs.callPackage ./nix/shell.nix { }; });

      nixosModules.default.imports = [ ./nix/nixos.nix ];
      homeModules.default.imports = [ ./nix/home-manager.nix ];
    };
}
