/* Working on a copy. */
KEY(COPY, "copy", "enabled", "copy", VALUE_FLAG, .per_launch = true,
    .help = "work on a snapshot of the project; then see diff, apply and discard")
KEY(COPY_NAME, .option = "copy-name", .type = VALUE_WORD, .per_launch = true, .argument = "NAME",
    .help = "work on the copy of that name, which is made if there is none")
KEY(COPY_IGNORED, "copy", "ignored", "copy-ignored", VALUE_CHOICE, .per_launch = true,
    .argument = "overlay|copy", .help = "how large ignored directories get into a new copy")
