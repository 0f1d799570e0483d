/* [tools] and [env-commands]: the user's own tools and keys. */
KEY(TOOLCHAIN, "tools", "toolchain", .type = VALUE_PATH, .list = true, .separator = "if",
    .argument = "PATH [if DIR]", .help = "share read-only when PATH leads into it, or into DIR")
KEY(EACH, "tools", "each", .type = VALUE_PATH, .list = true, .separator = "if",
    .argument = "DIR/PATTERN [if DIR]",
    .help = "share each match read-only; the sandbox can add its own beside them")
KEY(EACH_DEVICE, "tools", "each-device", .type = VALUE_PATH, .list = true,
    .argument = "DIR/PATTERN", .help = "share each matching device")
KEY(PROGRAMS, "tools", "programs", .type = VALUE_PATH, .list = true, .separator = "if",
    .argument = "DIR [if DIR]",
    .help = "the sandbox's own directory, on PATH; the host's follows it as DIR-host")
KEY(SECRETS, "tools", "secrets", .type = VALUE_WORDS, .list = true, .argument = "PATTERN...",
    .help = "these look empty in the toolchains since the previous such line")
KEY(TOOL_VERSIONS, "tools", "versions", .type = VALUE_PATH, .list = true, .separator = "->",
    .argument = "FILE -> PATH", .help = "show only the [tools] table of a toolchain's TOML file")
KEY(GIT_SETTINGS, "tools", "git-settings", .type = VALUE_WORDS, .list = true,
    .argument = "[!]PATTERN...", .help = "which of your git settings come along")
KEY(GIT_CONFIG, "tools", "git-config", .type = VALUE_WORDS, .list = true, .argument = "NAME VALUE",
    .help = "add a git setting")
KEY(KNOWN_HOSTS, "tools", "known-hosts", .type = VALUE_PATH, .argument = "FILE",
    .help = "the hosts that ssh knows")
KEY(SSH_CONFIG, "tools", "ssh-config", .type = VALUE_PATH, .argument = "FILE",
    .help = "an ssh configuration to bring along")
KEY(SOCKET, "tools", "socket", .type = VALUE_PATH, .list = true, .separator = "->",
    .argument = "PATH [-> PATH]", .help = "share a service's socket, or say that it is missing")
KEY(GPG_AGENT, "tools", "gpg-agent", .type = VALUE_FLAG,
    .help = "share gpg-agent's restricted socket, and your public keys")
KEY(NIX_UNTRUSTED, "tools", "nix-untrusted", .type = VALUE_FLAG,
    .help = "refuse to start for one of Nix's trusted users")
KEY(NOTICE, "tools", "notice", .type = VALUE_TEXT, .list = true, .argument = "TEXT",
    .help = "say this at every start")
KEY(ENV_COMMAND, "env-commands", .type = VALUE_WORDS, .argument = "PROGRAM ARG...",
    .help = "set a variable that has no value yet to what a command prints on the host")
