/* See cli/verbs.h. */
COMMAND(allow_command, "allow", "[--save] --ro PATH | --rw PATH | HOST[:PORT]",
	"widen a running sandbox")
COMMAND(requests_command, "requests", "[--json] [--grant ID [--save] | --deny ID]",
	"what sandboxes have asked for, and your answer")
COMMAND(ask_command, "ask", "[--why TEXT] --ro PATH | --rw PATH | --install PACKAGE | HOST[:PORT]",
	"inside a sandbox: ask the user for more, and wait", .inside = true)
/* The supervisor runs the first, and the terminal's relay the second. */
COMMAND(server_command, "request-server", .inside = true)
COMMAND(gesture_command, "gesture", .inside = true)
REPORT(ask)
