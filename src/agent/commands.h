/* See cli/verbs.h. */
COMMAND(login_command, "login", "PROFILE", "the agent's own login, once for all projects")
REPORT(agent)
