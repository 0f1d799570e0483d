# What `make`, `make test` and `make lint` need.
{ pkgs }:

pkgs.mkShell {
  inputsFrom = [ (pkgs.callPackage ./package.nix { }) ];
  buildInputs = [ pkgs.criterion ];
  packages = with pkgs; [
    bubblewrap
    clang-tools
    curl
    dnsutils
    fish
    gdb
    git
    groff
    hyperfine
    iproute2
    jq
    less
    openssh
    openssl
    procps
    python3
    rsync
    shellcheck
    strace
    tmux
    xclip
    xvfb
    zsh
    zstd
  ];
}
