/*
 * An overlaid directory is a mount point, which the kernel lets only another mount namespace
 * remove. So the sandbox's rmdir calls wait for the supervisor (seccomp_unotify(2)). It removes
 * an overlay that has been emptied, and lets every other call go on.
 *
 * No protection rests on this. All that a call can get is the removal of a directory in the
 * copy's own tree.
 */
#pragma once

/* Answers one call. `listener_fd` is from confine_report_rmdir(); `tree_fd` is the copy's tree. */
void rmdir_answer(int listener_fd, const char *project, int tree_fd);
