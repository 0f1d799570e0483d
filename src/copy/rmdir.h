/*
 * An overlaid directory is a mount point, which the kernel lets only another mount namespace
 * remove. So the sandbox's rmdir calls wait for a helper (seccomp_unotify(2)). It removes
 * an overlay that has been emptied, and lets every other call go on.
 *
 * No protection rests on this. All that a call can get is the removal of a directory in the
 * copy's own tree.
 */
#pragma once

/* Answers calls until no process is left that could make one. `copy` is the path of the copy. */
int rmdir_serve(int listener_fd, const char *project, const char *copy);
