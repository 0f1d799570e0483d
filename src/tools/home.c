#include "tools/home.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"

enum {
	FILE_SIZE_MAX = 64 << 20
};

static const char *const paths[] = { HOME_GITCONFIG, HOME_KNOWN_HOSTS };

/* The row of the sandbox's own home, unless another one decides what is at `path`. */
static const struct mount *find_home(const struct plan *plan, const char *path)
{
	auto_free char *inside = path_join(plan->host->home, path);
	const struct mount *row = mount_find(&plan->mounts, inside);
	bool own = row && (row->kind == MOUNT_STATE || row->kind == MOUNT_EMPTY);

	return own && text_equal(row->target, plan->host->home) ? row : NULL;
}

void home_describe(const struct plan *plan, struct buffer *description)
{
	for (size_t i = 0; i < COUNT(paths); i++) {
		const struct mount *home = find_home(plan, paths[i]);

		if (home)
			buffer_format(description, "%s in %s\n", paths[i],
				      home->source ? home->source : "memory");
	}
}

char *home_read(struct deriving *derived, const char *path)
{
	const struct mount *home = find_home(derived->plan, path);

	if (!home || !home->source)
		return home ? text_copy("") : NULL;

	auto_free char *file = path_join(home->source, path);
	char *text = file_read_text(AT_FDCWD, file, FILE_SIZE_MAX);

	if (text || errno == ENOENT)
		return text ? text : text_copy("");
	derived_stamp(derived, file);
	return NULL;
}

int home_write(struct deriving *derived, const char *path, const char *text)
{
	const struct mount *home = find_home(derived->plan, path);

	if (!home->source) {
		tools_derived_write(derived, path_name(path), text);
		return 0;
	}

	auto_free char *file = path_join(home->source, path), *directory = path_parent(file);
	auto_free char *before = home_read(derived, path);
	int result = 0;

	if (!text_equal(before, text)) {
		auto_close int fd = file_make_directory(AT_FDCWD, directory, 0700);

		result = file_replace(fd, path_name(path), text, strlen(text), 0644);
	}
	derived_stamp(derived, file);
	return result;
}

void home_seed(struct mount *home, int derived_fd)
{
	static struct mount seeds[COUNT(paths)];

	for (size_t i = 0; i < COUNT(paths); i++) {
		seeds[i] = (struct mount){ MOUNT_FILE, paths[i], .seed = home->seed };
		seeds[i].content = file_read_text(derived_fd, path_name(paths[i]), FILE_SIZE_MAX);
		if (seeds[i].content && *seeds[i].content)
			home->seed = &seeds[i];
	}
}
