/* Content that cannot make the host run a program. For git's config, see settings.h. */
#pragma once

#include "guard/content.h"
#include "guard/rules.h"

/* `earlier` is what the host has, or had, at `path`. */
bool harmless(const struct guard *guard, const char *path, const struct content *version,
	      const struct content *earlier);
