/* Working on a copy. */
KEY(COPY, "copy", "enabled", "copy", VALUE_FLAG,
    .help = "work on a snapshot of the project; then see diff, apply and discard")
KEY(COPY_NAME, .option = "copy-name", .type = VALUE_WORD, .argument = "NAME",
    .help = "work on the copy of that name, which is made if there is none")
KEY(COPY_IGNORED, "copy", "ignored", "copy-ignored", VALUE_CHOICE, .argument = "overlay|copy",
    .help = "how large ignored directories get into a new copy")
