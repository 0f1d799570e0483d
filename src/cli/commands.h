/* See cli/verbs.h. */
COMMAND(explain_command, "explain", "[PATH|HOST[:PORT]] [--json]",
	"the plan, or why one thing is (not) reachable")
COMMAND(doctor_command, "doctor", "", "what this machine supports, and how to mend what it lacks",
	.inside = true)
COMMAND(diagnose_command, "diagnose", "FAILURE", NULL, .inside = true)
COMMAND(trust_command, "trust", "", "show and accept the project's .dev-sandbox.ini")
COMMAND(up_command, "up", "[PROFILE]", "keep a sandbox running in the background", .inside = true)
COMMAND(exec_command, "exec", "[-- COMMAND...]", "join this project's running sandbox")
COMMAND(attach_command, "attach", "[PID]", "come back to a command started with --detach")
COMMAND(ls_command, "ls", "[--json] [--no-disk]", "the running sandboxes")
COMMAND(stop_command, "stop", "[--all]", "end this project's sandboxes, or all")
