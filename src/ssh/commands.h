/* See cli/verbs.h. */
COMMAND(ssh_config_command, "ssh-config", "", "a Host block for editors' remote modes")
