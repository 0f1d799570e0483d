/*
 * Large ignored directories are not copied: the sandbox sees the real one through an overlay. In
 * the tree there is only a mark under the mount point, by which it is found after a rename.
 */
#pragma once

#include "copy/copy.h"

/* Makes a layer of the directory `path`. False if no overlay can be mounted on that. */
bool layer_add(struct copy *copy, const struct child *directory);

/* The layer whose mount point `path` is in the tree, or NULL. */
struct layer *layer_at(const struct copy *copy, const char *path);

/* Opens what the sandbox wrote over the layer's source. */
int layer_open_upper(const struct copy *copy, const struct layer *layer);
/* In that: whether a directory hides the real one, rather than adding to it. */
bool layer_is_opaque(int upper_fd, const char *path);
