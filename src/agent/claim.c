#include "agent/claim.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "store/store.h"

#define CLAIMS "claims"

static char *name_of(const char *path)
{
	return text_format(CLAIMS "/%016" PRIx64, text_hash(path));
}

int claim_make(const struct work *work, const char *path)
{
	auto_free char *name = name_of(path);

	mkdirat(work->dir_fd, CLAIMS, 0700);
	return mknodat(work->dir_fd, name, S_IFREG | 0600, 0) < 0 && errno != EEXIST ? -1 : 0;
}

bool claim_contradicts(const struct work *work, const char *path, const char *directory)
{
	auto_free char *own = store_path(&work->host, ""), *name = name_of(path);
	auto_free char *claim = path_join(path_below(work->job.directory, own), name);
	strings states = store_all(&work->host);
	struct error ignored;

	list_each (state, &states) {
		auto_close int fd = file_open(AT_FDCWD, *state, O_PATH);
		auto_free char *project =
			faccessat(fd, claim, F_OK, 0) == 0 ? store_project(fd, &ignored) : NULL;

		if (project && !path_below(directory, project))
			return true;
	}
	return false;
}
