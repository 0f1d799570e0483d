/* See cli/verbs.h. */
COMMAND(sessions_command, "sessions", "[--json]", "past Claude and Codex conversations")
COMMAND(serve_command, "serve", "[stop]", "a web page for all sandboxes, and named dev URLs")
/* A launch in a copy runs this one. */
COMMAND(held_in_command, "held-in", .inside = true)
REPORT(web)
