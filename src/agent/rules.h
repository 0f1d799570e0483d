/* What the profile does to a file of settings on its way in: lay over, filter, take notes. */
#pragma once

#include "agent/helper.h"

/* Refuses rules that make no sense. Rules of the form FILE... get the file's path as `value`. */
int rules_check(struct helper *helper, struct error *err);

/* Whether any rule is about the settings in the file that the sandbox has at `path`. */
bool rules_name_file(const struct helper *helper, const char *path);

/* The content that the sandbox is to have at `path`. `source` is the host's real file, or NULL. */
int rules_apply(struct helper *helper, const char *path, const char *source, struct buffer *content,
		struct error *err);

/* Takes notes from the files that rules name but that are not copied, such as the project's. */
void rules_read_others(struct helper *helper);
/* The same for a flag such as --mcp-config, whose value is JSON or the absolute path of some. */
void rules_read_flag(struct helper *helper, const char *flag, const char *value);
