/* [guard]. */
KEY(GUARD_PATH, "guard", "path", .type = VALUE_WORD, .list = true, .argument = "PATTERN",
    .help = "a path that the host's tools run unasked, in any directory of the project")
KEY(GUARD_GIT, "guard", "git", .type = VALUE_WORD, .list = true, .argument = "PATTERN",
    .help = "the same, in any git directory")
KEY(GUARD_WHEN, "guard", "when", .type = VALUE_TEXT, .list = true,
    .argument = "FILE WORD PATTERN...",
    .help = "paths that are guarded if FILE, or with 'hooks' an installed git hook, has WORD")
KEY(GUARD_TOOL, "guard", "tool", .type = VALUE_TEXT, .list = true, .argument = "DIR PROGRAM...",
    .help = "a guarded directory that is covered before it exists, if you have a PROGRAM or ~/PATH")
KEY(GUARD_DATA, "guard", "data", .type = VALUE_WORD, .list = true, .argument = "PATTERN",
    .help = "a part of a guarded directory that nothing runs")
KEY(GUARD_JSON, "guard", "json", .type = VALUE_TEXT, .list = true, .argument = "PATTERN KEY...",
    .help = "keys of a JSON file that may change without review")
KEY(GUARD_PROSE, "guard", "prose", .type = VALUE_TEXT, .list = true, .argument = "PATTERN KEY...",
    .help = "Markdown that needs no review if it has no command and only these front matter keys")
KEY(GUARD_SETTING, "guard", "setting", .type = VALUE_TEXT, .list = true,
    .argument = "KEY[=VALUE]...", .help = "git settings that reach the host without review")
KEY(GUARD_OWN_SETTING, "guard", "own-setting", .type = VALUE_TEXT, .list = true,
    .argument = "KEY[=VALUE]...", .help = "git settings that stay inside without being mentioned")
KEY(GUARD_PACKAGES, "guard", "packages", .type = VALUE_WORD, .list = true, .argument = "NAME",
    .help = "a directory of installed packages, in which only git directories are guarded")
KEY(GUARD_SKIP, "guard", "skip", .type = VALUE_PATH, .list = true, .argument = "DIR",
    .help = "a directory that is not searched at all, and so not guarded")
KEY(NO_GUARD, .option = "no-guard", .type = VALUE_FLAG,
    .help = "let the sandbox change git's hooks and the other files that the host runs")
