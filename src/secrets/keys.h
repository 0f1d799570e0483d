/* [secrets], and what goes with it. */
KEY(SECRET, "secrets", NULL, "secret", VALUE_WORDS, .argument = "NAME=HOST[,HOST...]",
    .help = "the variable works at these hosts; inside is a placeholder")
KEY(BROKER, "network", "broker", .type = VALUE_FLAG,
    .help = "keep the agent's and the fragments' tokens outside (default: yes)")
KEY(NO_BROKER, .option = "no-broker", .type = VALUE_FLAG,
    .help = "put the agent's and the fragments' real tokens inside")
KEY(SECRET_FILE, "secret-files", .type = VALUE_PATH, .separator = "->", .argument = "FILE -> PATH",
    .help = "show a YAML file of hosts, as gh's, with placeholders for its tokens")
KEY(SECRET_PERMIT, "secret-rules", "permit", .type = VALUE_WORDS, .list = true,
    .argument = "NAME METHODS HOST/PATH...",
    .help = "the secret works only for requests that such a line names")
KEY(SECRET_DENY, "secret-rules", "deny", .type = VALUE_WORDS, .list = true,
    .argument = "NAME METHODS HOST/PATH...", .help = "the secret never works for these requests")
KEY(SECRET_HEADER, "secret-rules", "header", .type = VALUE_WORDS, .list = true,
    .argument = "NAME HEADER...", .help = "the secret may be sent in these headers too")
KEY(SECRET_PREFIX, "secret-rules", "prefix", .type = VALUE_WORDS, .list = true,
    .argument = "TEXT...", .help = "where a value starts like this, so does its placeholder")
KEY(SECRET_EXPOSED, "secret-rules", "exposed", .type = VALUE_WORDS, .list = true,
    .argument = "NAME|PATH...", .help = "secrets that cannot be brokered; say so if they go inside")
