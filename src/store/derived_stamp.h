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

/* The field for `path` as it is now, with its target if it is a link. */
static inline char *stamp_field(const char *path, struct stat *status)
{
	if (fstatat(AT_FDCWD, path, status, AT_NO_AUTOMOUNT | AT_SYMLINK_NOFOLLOW) < 0) {
		*status = (struct stat){ 0 };
		return text_format("- %s", path);
	}

	auto_free char *own = file_stamp(status);
	bool leads_on =
		S_ISLNK(status->st_mode) && fstatat(AT_FDCWD, path, status, AT_NO_AUTOMOUNT) == 0;
	auto_free char *target = leads_on ? file_stamp(status) : NULL;

	return text_format("%s>%s %s", own, target ? target : "", path);
}
