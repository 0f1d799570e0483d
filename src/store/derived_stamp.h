/* The fields of a stamp, for the two halves of store/derived.h. */
#pragma once

#include <inttypes.h>

#include "base/file.h"
#include "store/derived.h"

#define STAMP_FILE "stamp"

enum {
	STAMP_SIZE_MAX = 256 << 20
};

static inline char *stamp_heading(const struct derived_job *job)
{
	return text_format("dev-sandbox stamp 2 " VERSION " %" PRIx64, derived_key(job));
}

/* The field for `path` as it is now. A missing file gets a zeroed `status`. */
static inline char *stamp_field(const char *path, struct stat *status)
{
	if (fstatat(AT_FDCWD, path, status, AT_NO_AUTOMOUNT) < 0)
		*status = (struct stat){ 0 };

	auto_free char *stamp = file_stamp(status);

	return text_format("%s %s", stamp, path);
}
