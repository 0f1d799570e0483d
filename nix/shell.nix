# What `make`, `make test` and `make lint` need.
{ pkgs }:

pkgs.mkShell {
  inputsFrom = [ (pkgs.callPackage ./package.nix { }) ];
  buildInputs = [ pkgs.criterion ];
  packages = with pkgs; [
    bubblewrap
    clang-tools
    fish
    gdb
    git
    hyperfine
    iproute2
    jq
    less
    procps
    python3
    shellcheck
    strace
    tmux
    zsh
  ];
}
