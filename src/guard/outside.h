/* What the confined server cannot do itself. Any other process does it directly. */
#pragma once

#include "guard/guard.h"
#include "guard/protocol.h"

/* The arguments of a process, one on a line. Allocated. */
char *outside_command_line(const struct guard *guard, pid_t pid);
/* Whether the host has this .git, which lies outside the roots. */
bool outside_worktree_exists(const struct guard *guard, const char *gitfile);
/* Writes the three-way merge of three files to the fourth. False after a conflict. */
bool outside_merge(const struct guard *guard, const int fds[4]);
/* history_search() */
bool outside_history(const struct guard *guard, const char *git_dir, const char *name,
		     const char *blob);

/* Sends `message`, and puts the answer in its place. Returns its value, or -1 with errno set. */
int outside_ask(int fd, struct message *message);
/* Answers the server until it has gone. It does not trust the questions. */
void outside_serve(const struct guard *guard, int fd);
