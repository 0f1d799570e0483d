/* [ask]. */
KEY(ASK_HOOKS, "ask", "hooks", .type = VALUE_LINK, .list = true, .separator = "->",
    .argument = "PATH -> FILE",
    .help = "an agent's hooks; each directory gets the first that the host has no file for")
KEY(ASK_PASTE, "ask", "paste", .type = VALUE_CHOICE, .argument = "xclip|path",
    .help = "how Ctrl-V gives the profile's command an image (default: xclip)")
