/* Git LFS keeps the content of large files beside the repository, named by its SHA-256. */
#pragma once

#include "copy/copy.h"

/* Gives the real `repository` each such object that only the copy has, if its name is true. */
int lfs_deliver(const struct copy *copy, const char *repository, struct error *err);
