/* The project's .sandbox.env: lines of [export] NAME=VALUE. Nothing in it is expanded. */
#pragma once

#include "config/settings.h"

/* Appends a KEY_ENV setting for each variable in `text`, which source_read() gave for `path`. */
int dotenv_read(const char *text, const char *path, setting_list *variables, struct error *err);
