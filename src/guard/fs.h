/* Serves a place over FUSE: turns the kernel's requests into calls of view.h. */
#pragma once

#include "base/loop.h"

struct fs;

/* Takes over `fuse_fd`. It lasts until the kernel has let go of the mount, or fs_end_all(). */
struct fs *fs_serve(struct loop *loop, int fuse_fd, const char *path, mode_t type);
/* Answers for a mount that is not attached yet, until `fd` is readable. */
void fs_serve_until(struct fs *fs, int fd);
/* Each place at or below `from` is now that far below `to`. */
void fs_move(const char *from, const char *to);
/* Closes every file that the sandbox had open. */
void fs_end_all(void);
