/* [packages] */
KEY(PACKAGES, "packages", "install", .type = VALUE_WORDS, .list = true, .argument = "PACKAGE...",
    .help = "system packages that a launch installs for this project, if it lacks them")
