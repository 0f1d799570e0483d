/* [guard]. */
KEY(GUARD_PATH, "guard", "path", .type = VALUE_WORD, .list = true, .argument = "PATTERN",
    .help = "a path that the host's tools run unasked, in any directory of the project")
KEY(GUARD_GIT, "guard", "git", .type = VALUE_WORD, .list = true, .argument = "PATTERN",
    .help = "the same, in any git directory")
KEY(GUARD_PACKAGES, "guard", "packages", .type = VALUE_WORD, .list = true, .argument = "NAME",
    .help = "a directory of installed packages, in which only git directories are guarded")
KEY(GUARD_SKIP, "guard", "skip", .type = VALUE_PATH, .list = true, .argument = "DIR",
    .help = "a directory that is not searched at all, and so not guarded")
KEY(NO_GUARD, .option = "no-guard", .type = VALUE_FLAG,
    .help = "let the sandbox change git's hooks and the other files that the host runs")
