/* Checkpoints. */
KEY(CHECKPOINT, "undo", "enabled", "checkpoint", VALUE_FLAG, .per_launch = true,
    .help = "take checkpoints for undo; the default for agents, interactive shells and up")
KEY(NO_CHECKPOINT, .option = "no-checkpoint", .type = VALUE_FLAG, .per_launch = true,
    .help = "take none")
KEY(UNDO_INTERVAL, "undo", "interval", .type = VALUE_NUMBER, .per_launch = true,
    .argument = "SECONDS", .help = "the time between checkpoints during a run")
KEY(UNDO_DAYS, "undo", "days", .type = VALUE_NUMBER, .per_launch = true, .argument = "N",
    .help = "how long checkpoints are kept")
KEY(UNDO_SIZE, "undo", "size", .type = VALUE_SIZE, .per_launch = true, .argument = "SIZE",
    .help = "the most that the checkpoints of a project may take")
KEY(UNDO_FILE_SIZE, "undo", "file-size", .type = VALUE_SIZE, .per_launch = true, .argument = "SIZE",
    .help = "a larger file is left out, unless git has it")
