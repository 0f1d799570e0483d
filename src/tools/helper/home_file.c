#include "tools/helper/home_file.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "tools/helper/original.h"

enum {
	FILE_SIZE_MAX = 64 << 20
};

const char *home_file_root(const struct derived *derived)
{
	const char *home = derived_find(&derived->job.inputs, "home");

	return home && *home && !derived->preview ? home : NULL;
}

char *home_file_read(struct derived *derived, const char *path)
{
	strings replaced = derived_find_all(&derived->job.inputs, "replaced");

	list_each (other, &replaced)
		if (path_below(path, *other))
			return NULL;
	if (!home_file_root(derived))
		return derived_find(&derived->job.inputs, "home") ? text_copy("") : NULL;

	auto_free char *file = path_join(home_file_root(derived), path);
	char *text = file_read_text(AT_FDCWD, file, FILE_SIZE_MAX);

	if (text || errno == ENOENT)
		return text ? text : text_copy("");
	derived_depend(derived, file);
	return NULL;
}

int home_file_write(struct derived *derived, const char *path, const char *text)
{
	if (!home_file_root(derived)) {
		if (*text && !derived->preview) {
			original_write_copy(derived, path, text);
			derived_note(derived, "seed", path);
		}
		return 0;
	}

	auto_free char *file = path_join(home_file_root(derived), path),
		       *directory = path_parent(file);
	auto_free char *before = home_file_read(derived, path);
	int result = 0;

	if (!text_equal(before, text)) {
		auto_close int fd = file_make_directory(AT_FDCWD, directory, 0700);

		result = *text ? file_replace(fd, path_name(path), text, strlen(text), 0644)
			       : unlinkat(fd, path_name(path), 0);
	}
	derived_depend(derived, file);
	return result;
}
