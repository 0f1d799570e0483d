import ./module.nix (
  { packages, files }:
  {
    environment.systemPackages = packages;
    environment.etc = files;
  }
)
