/* Profiles, the project's files and options, laid over each other. */
#pragma once

#include "base/host.h"
#include "config/settings.h"

/* `profile` is a name or a file. `options` are the command line's. May ask about trust. */
int layers_load(const struct host *host, const char *profile, const struct settings *options,
		struct settings *settings, struct error *err);

/* Where profiles are looked for, lowest precedence first: shipped, the system's, the user's. */
strings layers_directories(const struct host *host);

/* The names in `folder` ("profiles" or "profiles/with") of all those directories. */
strings layers_list(const struct host *host, const char *folder);

/* The name that `profile`, itself a name or a file, goes by. Allocated. */
char *layers_profile_name(const char *profile);
