/* See cli/verbs.h. */
COMMAND(log_command, "log", "[--json]", "connections made and refused")
COMMAND(allow_command, "allow", "[--save] HOST[:PORT]", "widen a running sandbox's network")
/* `doctor` runs this one inside. */
COMMAND(try_gateway_command, "try-gateway", .inside = true)
REPORT(net)
