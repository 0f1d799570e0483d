/* Mounting by descriptor. Each function returns -1 with errno set on failure. */
#pragma once

#include <linux/mount.h>
#include <stdbool.h>

/* Attributes that every mount gets, apart from those for devices. */
#define BIND_WRITABLE (MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV)
#define BIND_READ_ONLY (BIND_WRITABLE | MOUNT_ATTR_RDONLY)

/* A new, unattached file system. `options` are pairs of name and value (or ""), then NULL. */
int bind_create(const char *type, const char *const *options, unsigned attributes);

/* Attaches `tree_fd`, from bind_create(), on top of `target_fd`. */
int bind_attach(int tree_fd, int target_fd);

/* Shows `name` in `dir_fd` ("" for itself), with the mounts in it, on top of `target_fd`. */
int bind_at(int dir_fd, const char *name, int target_fd, unsigned attributes);

/* An unattached copy of the mount at `name` in `dir_fd`, with the mounts in it. */
int bind_clone(int dir_fd, const char *name);

/* A writable, unattached view of the directory `fd`, which is on a read-only mount of ours. */
int bind_reopen(int fd);

/* Adds attributes to the mount at `fd` and, with AT_RECURSIVE in `flags`, to those in it. */
int bind_restrict(int fd, unsigned flags, unsigned attributes);

/* Gives the mount at `fd`, and those in it, a propagation such as MS_SHARED. */
int bind_propagate(int fd, unsigned propagation);

/* Whether `fd` is the top of a mount. */
bool bind_is_top(int fd);
