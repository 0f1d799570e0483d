# One executable called `name` that starts `profile` with the installation in `prefix`.
{
  lib,
  makeBinaryWrapper,
  runCommand,
}:
{
  prefix,
  profile,
  name,
}:

let
  # The launcher takes its profile from the name that it is called by.
  ownName = if profile == "shell" then "dev-sandbox" else "dev-sandbox-${profile}";
  command = "$out/bin/${lib.escapeShellArg name}";
in
runCommand (lib.strings.sanitizeDerivationName name)
  {
    nativeBuildInputs = [ makeBinaryWrapper ];
    meta = prefix.meta // {
      mainProgram = name;
    };
  }
  ''
    mkdir -p $out/bin
    ${
      if name == ownName then
        "ln -s ${prefix}/bin/dev-sandbox ${command}"
      else
        "makeWrapper ${prefix}/bin/dev-sandbox ${command} --argv0 ${ownName} --set DEV_SANDBOX_COMMAND ${lib.escapeShellArg name}"
    }
    ${lib.optionalString (profile == "shell") ''
      mkdir $out/share
      cp -r ${prefix}/share/{bash-completion,fish,man,zsh} $out/share
    ''}
  ''
