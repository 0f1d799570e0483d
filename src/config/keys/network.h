/* [network]. */
KEY(NET, "network", "mode", "net", VALUE_CHOICE, .argument = "host|none",
    .help = "what the sandbox can reach")
