# The package that each agent's profile brings.
pkgs: {
  claude = pkgs.claude-code;
  codex = pkgs.codex;
}
