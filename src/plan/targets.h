/* What a command line or a program needs in order to run, for plan/follow.h. */
#pragma once

#include "base/host.h"
#include "base/text.h"

struct command_word {
	const char *text;
	/* It stands where the shell looks for a program. */
	bool first;
};

typedef LIST(struct command_word) command_words;

/* The value of a variable, or NULL to leave it as it is written. */
typedef const char *targets_lookup(void *context, const char *name);

/*
 * The words of a line for the shell, without quotes and with variables expanded. Of NAME=VALUE and
 * --OPTION=VALUE only the value is given, and where output is redirected to is left out.
 * Without a `lookup`, only the home is expanded.
 */
command_words targets_split(const struct host *host, const char *line, targets_lookup *lookup,
			    void *context);

/* What "#!" names in the file `real`, looking past env. NULL unless that is a program. */
const char *targets_interpreter(const char *real);

/* The directory that the program at `path` is installed in, with what of it the program needs. */
struct installation {
	/* NULL if it stands alone. */
	const char *root;
	strings parts;
};

struct installation targets_installation(const struct host *host, const char *path);

struct script_needs {
	/* The scripts and settings beside it that it mentions, and the scripts that it names by
	 * path. */
	strings files;
	/* Its other paths in the home. They may be the very things that it protects. */
	strings data;
};

/* What the `text` of `script` seems to need. */
struct script_needs targets_script_needs(const struct host *host, const char *script,
					 const char *text);
