#include "tools/derived.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/tree.h"
#include "plan/resolve.h"
#include "tools/plan.h"

#define STAMPS "stamps"

enum {
	FILE_SIZE_MAX = 64 << 20
};

static char *stamp_line(const char *path)
{
	struct stat status = { 0 };

	stat(path, &status);

	auto_free char *stamp = file_stamp(&status);

	return text_format("%s %s", stamp, path);
}

char *derived_check(int dir_fd)
{
	auto_free char *stamps = file_read_text(dir_fd, STAMPS, FILE_SIZE_MAX);
	char *rest = stamps, *summary = strsep(&rest, "\n");

	for (const char *line; (line = strsep(&rest, "\n"));) {
		const char *space = strchr(line, ' ');
		auto_free char *now = space ? stamp_line(space + 1) : NULL;

		if (!text_equal(now, line))
			return NULL;
	}
	return summary ? take_text(&stamps) : NULL;
}

void derived_stamp(struct deriving *derived, const char *path)
{
	auto_free char *line = stamp_line(path);

	buffer_format(&derived->stamps, "\n%s", line);
}

static bool shows_writable(const struct mount *mount)
{
	return mount->shows && mount_is_writable(mount);
}

void derived_describe(const struct plan *plan, struct buffer *description)
{
	list_each (mount, &plan->mounts)
		if (shows_writable(mount))
			buffer_format(description, "writable %s\n", mount->shows);
	list_each (cover, &plan->covers)
		if (cover->kind == MOUNT_HIDDEN)
			buffer_format(description, "hidden %s\n", cover->path);
}

static bool sandbox_writes(const struct plan *plan, const char *path)
{
	list_each (mount, &plan->mounts)
		if (shows_writable(mount) && path_below(path, mount->shows))
			return true;
	return path_below(path, plan->host->project) || path_below(path, plan->host->state_dir);
}

struct original derived_read(struct deriving *derived, const char *path)
{
	const struct plan *plan = derived->plan;

	derived_stamp(derived, path);

	struct resolved resolved = resolve_path(path);
	bool writable = sandbox_writes(plan, resolved.path);

	list_each (cover, &plan->covers)
		if (cover->kind == MOUNT_HIDDEN &&
		    (path_below(path, cover->path) || path_below(resolved.path, cover->path)))
			return (struct original){ 0 };
	list_each (link, &resolved.links)
		writable |= sandbox_writes(plan, link->target);
	if (writable)
		return (struct original){ .writable = resolved.path };

	char *text = file_read_text(AT_FDCWD, resolved.path, FILE_SIZE_MAX);

	if (!text && errno == EFBIG)
		say("%s is left out of the sandbox: it has more than %d MB", path,
		    FILE_SIZE_MAX >> 20);
	return (struct original){ .text = text };
}

const char *tools_derived_write(struct deriving *derived, const char *name, const char *text)
{
	auto_free char *before = file_read_text(derived->dir_fd, name, FILE_SIZE_MAX);

	if (!text_equal(before, text) &&
	    file_replace(derived->dir_fd, name, text, strlen(text), 0600) < 0 && !derived->failure)
		derived->failure = errno;
	list_add(&derived->written, name);
	return path_join(TOOLS_DERIVED_DIR, name);
}

const char *derived_write_copy(struct deriving *derived, const char *path, const char *text)
{
	return tools_derived_write(derived, text_format("%016" PRIx64, text_hash(path)), text);
}

int derived_finish(struct deriving *derived, const char *summary, struct error *err)
{
	auto_free char *lines = buffer_take(&derived->stamps);
	auto_free char *stamps = text_format("%s%s", summary, lines);

	if (!derived->incomplete && !derived->failure)
		tools_derived_write(derived, STAMPS, stamps);
	tree_remove_others(derived->dir_fd, ".", &derived->written);
	errno = derived->failure;
	return errno ? error_errno(err, "cannot keep your git and ssh settings in %s",
				   derived->plan->host->state_dir)
		     : 0;
}
