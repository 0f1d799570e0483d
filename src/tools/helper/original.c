#include "tools/helper/original.h"

#include "base/file.h"
#include "base/path.h"
#include "plan/resolve.h"
#include "tools/plan.h"

enum {
	FILE_SIZE_MAX = 64 << 20
};

static bool lies_in(const struct derived *derived, const char *input, const char *path)
{
	strings directories = derived_find_all(&derived->job.inputs, input);

	list_each (directory, &directories)
		if (path_below(path, *directory))
			return true;
	return false;
}

bool original_is_writable(const struct derived *derived, const char *path)
{
	return (lies_in(derived, "writable", path) && resolve_is_changeable(path)) ||
	       path_below(path, derived->host.project) || path_below(path, derived->host.state_dir);
}

struct original original_read(struct derived *derived, const char *path)
{
	derived_depend(derived, path);

	struct resolved resolved = resolve_path(path);
	bool writable = original_is_writable(derived, resolved.path);

	if (lies_in(derived, "hidden", path) || lies_in(derived, "hidden", resolved.path))
		return (struct original){ 0 };
	list_each (link, &resolved.links)
		writable |= original_is_writable(derived, link->target);
	/* Inside, the system's files are the derived ones, which must not include themselves. */
	if (writable)
		return (struct original){ .writable =
						  path_below(path, "/etc") ? NULL : resolved.path };
	if (follow_was_planted(&derived->host, path, resolved.path)) {
		original_note_origin(derived, "your settings", "");
		original_note_missed(derived, path,
				     "an earlier sandbox could have made a link on the way");
		return (struct original){ 0 };
	}

	char *text = file_read_text(AT_FDCWD, resolved.path, FILE_SIZE_MAX);

	if (!text && errno == EFBIG)
		say("%s is left out of the sandbox: it has more than %d MB", path,
		    FILE_SIZE_MAX >> 20);
	return (struct original){ .text = text };
}

const char *original_write_copy(struct derived *derived, const char *path, const char *text)
{
	const char *name = tools_derived_name(path);

	derived_write(derived, name, text);
	return path_join(TOOLS_DERIVED_DIR, name);
}

void original_note_origin(struct derived *derived, const char *origin, const char *file)
{
	derived_note(derived, "origin", origin);
	derived_note(derived, "file", file);
}

void original_note_program(struct derived *derived, const char *path)
{
	derived_depend(derived, path);

	struct resolved resolved = resolve_path(path);

	if (resolved.failure || !resolved.file)
		return;
	derived_note(derived, "real", resolved.path);
	derived_note(derived, "program", path);
}

void original_note_missed(struct derived *derived, const char *path, const char *reason)
{
	derived_note(derived, "real", path);
	derived_note(derived, "missed", reason);
}
