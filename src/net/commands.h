/* See cli/verbs.h. */
COMMAND(log_command, "log", "[--json]", "connections made and refused")
/* `doctor` runs this one inside. */
COMMAND(try_gateway_command, "try-gateway", .inside = true)
REPORT(net)
