/* What the programs in a directory such as ~/.local/bin need from outside it. */
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "plan/resolve.h"
#include "plan/targets.h"
#include "tools/helper/jobs.h"
#include "tools/helper/original.h"

static void note_needs(struct derived *derived, const char *directory, const char *name)
{
	auto_free char *path = path_join(directory, name),
		       *content = file_read_link(AT_FDCWD, path);
	const char *real = resolve_path(path).path;
	const char *interpreter =
		original_is_writable(derived, real) ? NULL : targets_interpreter(real);
	bool leaves = content && strchr(content, '/');
	/* An interpreter that is only named is on PATH, and is there if its toolchain is. */
	bool elsewhere = interpreter && *interpreter == '/' && !path_below(interpreter, "/bin") &&
			 !path_below(interpreter, "/usr/bin");

	if (leaves || elsewhere) {
		derived_depend(derived, path);
		original_note_origin(derived, host_shorten_home(&derived->host, path), path);
	}
	if (leaves)
		original_note_program(derived, path_absolute(directory, content));
	if (elsewhere)
		original_note_program(derived, path_absolute("/", interpreter));
}

void derive_programs(struct derived *derived)
{
	strings directories = derived_find_all(&derived->job.inputs, "programs");

	list_each (directory, &directories) {
		if (original_read(derived, *directory).writable)
			continue;

		strings names = file_names_trusted(*directory);

		strings_sort(&names);
		list_each (name, &names)
			note_needs(derived, *directory, *name);
	}
}
