#include "copy/bundle.h"

#include "base/file.h"
#include "base/path.h"
#include "base/progress.h"
#include "git/confined.h"

enum {
	TIMEOUT_S = 600
};

char *bundle_save(const struct copy *copy, const char *repository)
{
	auto_free char *directory = store_path(copy->host, BUNDLES);
	auto_free char *path = text_format("%s/%s-XXXXXX.bundle", directory, copy->record.name);

	mkdir(directory, 0700);

	auto_close int fd = mkostemps(path, sizeof ".bundle" - 1, O_CLOEXEC);
	struct confined_git git = { copy->host, .in_fd = -1, .out_fd = fd, .timeout_s = TIMEOUT_S };

	list_add(&git.rows,
		 (struct mount){ MOUNT_READ_ONLY, "/tree", path_join(copy->path, COPY_TREE) });
	strings_add(&git.arguments, "--git-dir", path_join("/tree", repository), "bundle", "create",
		    "-q", "-", "--all", "--not", "--remotes");
	progress_begin("saving the commits of a new repository");
	/* Git refuses to make an empty one. */
	if (fd >= 0 && git_confined(&git, UNREPORTED) == 0 && fdatasync(fd) == 0)
		return take_text(&path);
	unlink(path);
	return NULL;
}
