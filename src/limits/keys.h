/* [limits]. */
KEY(MEMORY, "limits", "memory", "memory", VALUE_SIZE, .argument = "SIZE",
    .help = "the most memory that the sandbox may use, such as 8G")
KEY(PIDS, "limits", "pids", "pids", VALUE_NUMBER, .argument = "N",
    .help = "the most processes and threads at once (default: 8192)")
KEY(TMP, "limits", "tmp", .type = VALUE_SIZE, .argument = "SIZE",
    .help = "the room in /tmp and an ephemeral home (default: half the memory)")
