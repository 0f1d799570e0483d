/*
 * A stamp lists the files that a job's result depends on, so the launcher can tell with one stat
 * each that there is nothing to do. Its entries end with NULs: the format and the job's key, then
 * "SIGNATURE PATH" for a file, or "#NAME=VALUE" for a note. A stamp of another format is stale.
 */
#pragma once

#include "agent/plan.h"

/* An entry after which the files are ranked, those most likely to change first. */
#define STAMP_RANKED "-"

/* True if nothing that the job's stamp lists has changed. The notes, if wanted, come either way. */
bool stamp_is_current(const struct agent_job *job, strings *notes);
/* The same, as far as the first `count` of the ranked files tell. */
bool stamp_seems_current(const struct agent_job *job, size_t count);
/* The value of a note, or NULL. */
const char *stamp_find(const strings *notes, const char *name);

/* The entry for a path, which need not exist. Take it before reading the file. Allocated. */
char *stamp_entry(const char *path);
char *stamp_note(const char *name, const char *value);
int stamp_write(const struct agent_job *job, const strings *entries, struct error *err);
