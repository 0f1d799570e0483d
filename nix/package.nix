# The C program, as `make install` lays it out. Everything else here only adds profiles and names.
{
  lib,
  stdenv,
  buildPackages,
  pkgsBuildBuild,
  pkg-config,
  scdoc,
  inih,
  fuse3,
  jansson,
  libarchive,
  libcap,
  libevent,
  libmd,
  libseccomp,
  openssl,
  zstd,
}:

stdenv.mkDerivation {
  pname = "dev-sandbox";
  version = lib.removePrefix "VERSION = " (
    lib.findFirst (lib.hasPrefix "VERSION = ") null (
      lib.splitString "\n" (builtins.readFile ../Makefile)
    )
  );

  src = builtins.path {
    name = "dev-sandbox-source";
    path = ../.;
    filter =
      path: type:
      lib.any (name: lib.hasPrefix "${toString ../.}/${name}" path) [
        "LICENSE"
        "Makefile"
        "README.md"
        "docs"
        "profiles"
        "src"
        "tests"
      ];
  };

  strictDeps = true;
  # The seccomp filters are written by a program that runs during the build.
  depsBuildBuild = [
    buildPackages.stdenv.cc
    pkgsBuildBuild.libseccomp
    pkgsBuildBuild.pkg-config
  ];
  nativeBuildInputs = [
    pkg-config
    scdoc
  ];
  buildInputs = [
    inih
    fuse3
    jansson
    libarchive
    libcap
    libevent
    libmd
    libseccomp
    openssl
    zstd
  ];

  makeFlags = [ "PREFIX=${placeholder "out"}" ];
  enableParallelBuilding = true;

  meta = {
    description = "Rootless Linux sandbox for shells and coding agents";
    license = lib.licenses.mit;
    mainProgram = "dev-sandbox";
    platforms = [
      "x86_64-linux"
      "aarch64-linux"
    ];
  };
}
