/* The command's environment. */
KEY(ENV, "env", NULL, "env", VALUE_TEXT, .argument = "NAME[=VALUE]",
    .help = "pass the host's value of a variable, or set one")
KEY(ENV_PATH, "env-paths", .type = VALUE_PATH, .argument = "PATH",
    .help = "set a variable to a path, expanded")
KEY(PASS_ENV, "pass-env", "name", .type = VALUE_WORD, .list = true, .argument = "NAME",
    .help = "pass the host's value; may be a pattern")
KEY(UNSET_ENV, "pass-env", "unset", "unsetenv", VALUE_WORD, .list = true, .argument = "NAME",
    .help = "remove a variable")
KEY(PATH, "sandbox", "path", .type = VALUE_PATH, .list = true, .argument = "DIR",
    .help = "put a directory at the front of PATH")
