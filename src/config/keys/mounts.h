/* [mounts], [symlinks] and [follow]. */
KEY(RO, "mounts", "ro", "ro", VALUE_PATH, .list = true, .separator = "->", .argument = "PATH",
    .help = "share read-only")
KEY(RW, "mounts", "rw", "rw", VALUE_PATH, .list = true, .separator = "->", .argument = "PATH",
    .help = "share writable")
KEY(DEV, "mounts", "dev", .type = VALUE_PATH, .list = true, .separator = "->", .argument = "PATH",
    .help = "share with access to devices")
KEY(HIDE, "mounts", "hide", "hide", VALUE_PATH, .list = true, .argument = "PATH",
    .help = "make unreadable; may be a pattern")
KEY(PRIVATE, "mounts", "private", "private", VALUE_PATH, .list = true, .separator = "if",
    .argument = "PATH", .help = "the sandbox keeps its own, apart from the host's")
KEY(TMPFS, "mounts", "tmpfs", "tmpfs", VALUE_PATH, .list = true, .argument = "PATH",
    .help = "an empty, writable directory that vanishes at exit")
KEY(DIR, "mounts", "dir", "dir", VALUE_PATH, .list = true, .argument = "PATH",
    .help = "a directory that must exist")
KEY(SYMLINK, "mounts", "symlink", .type = VALUE_LINK, .list = true, .separator = "->",
    .argument = "PATH -> TARGET", .help = "a symbolic link")
KEY(SYMLINKS, "symlinks", .type = VALUE_LINK, .argument = "TARGET", .help = "a symbolic link")
KEY(FOLLOW_PATHS, "follow", "paths", .type = VALUE_WORDS, .list = true, .argument = "VARIABLE...",
    .help = "share read-only the paths that these variables name")
KEY(FOLLOW_COMMANDS, "follow", "commands", .type = VALUE_WORDS, .list = true,
    .argument = "VARIABLE...", .help = "share read-only the programs that these variables run")
KEY(FOLLOW_NEVER, "follow", "never", .type = VALUE_WORDS, .list = true,
    .argument = "PATH|[!]PATTERN...", .help = "keys and tokens, into which no setting is followed")
