/* [sandbox], and the options that choose what is read. */
KEY(PROFILE, .option = "profile", .type = VALUE_TEXT, .argument = "NAME|FILE", .per_launch = true,
    .help = "the profile to use")
KEY(PROJECT, .option = "project", .type = VALUE_PATH, .per_launch = true, .argument = "DIR",
    .help = "the writable project (default: the enclosing git work tree)")
KEY(NO_PROJECT_CONFIG, .option = "no-project-config", .type = VALUE_FLAG,
    .help = "ignore .dev-sandbox.ini and .sandbox.env")
KEY(DETACH, .option = "detach", .type = VALUE_FLAG, .per_launch = true,
    .help = "run without the terminal; come back with attach")
KEY(EXTENDS, "sandbox", "extends", .type = VALUE_WORD, .argument = "PROFILE",
    .help = "the profile that this one builds on")
KEY(WITH, "sandbox", "with", "with", VALUE_WORD, .list = true, .argument = "NAME",
    .help = "add a profile fragment, such as ssh-agent, gh, gpu or nested")
KEY(BESIDE, "sandbox", "beside", .type = VALUE_WORD, .list = true, .argument = "PROFILE",
    .help = "add another profile, but for its command, so that its program can be run too")
KEY(OPTIONS, "sandbox", "options", .type = VALUE_WORDS, .list = true, .argument = "OPTION...",
    .help = "settings written as on the command line")
KEY(COMMAND, "sandbox", "command", .type = VALUE_WORDS, .argument = "PROGRAM ARG...",
    .help = "what the profile runs (default: your shell)")
KEY(SETUP, "sandbox", "setup", .type = VALUE_TEXT, .list = true, .argument = "SCRIPT",
    .help = "run inside at every start, before the command")
KEY(HOME, "sandbox", "home", .type = VALUE_CHOICE, .argument = "persistent|ephemeral",
    .help = "whether the sandbox's home is kept")
KEY(HOSTNAME, "sandbox", "hostname", "hostname", VALUE_WORD, .argument = "NAME",
    .help = "the host name inside")
KEY(CHDIR, "sandbox", "chdir", "chdir", VALUE_PATH, .per_launch = true, .argument = "DIR",
    .help = "where the command starts")
KEY(NESTED, "sandbox", "nested", .type = VALUE_FLAG,
    .help = "allow user namespaces and mounts inside")
KEY(CALLS, "sandbox", "calls", .type = VALUE_CHOICE, .list = true, .argument = "perf|io_uring",
    .help = "allow these system calls, which are otherwise refused")
