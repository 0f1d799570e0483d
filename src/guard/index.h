/*
 * Git checks a path when it enters the index, and trusts it from then on. One written there by
 * other means, such as ../x, would have the host's git write outside the project, or run in a
 * repository that is not under guard.
 */
#pragma once

#include "base/text.h"

/* The size of an object's name. The file does not say which; the repository's config does. */
enum {
	INDEX_SHA1 = 20,
	INDEX_SHA256 = 32
};

/* Whether the index file is well formed, and all its paths stay in the work tree. */
bool index_is_sound(int fd, size_t id_size);

/* Adds its paths to `paths`, reading it by whichever size makes it sound; none if neither does. */
void index_list(int fd, strings *paths);
