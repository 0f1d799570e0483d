/* One profile file. */
#pragma once

#include "config/value.h"

/* Appends the settings in `text`, which source_read() gave for `path`. */
int ini_read(const char *text, const char *path, const struct host *host, setting_list *settings,
	     struct error *err);
