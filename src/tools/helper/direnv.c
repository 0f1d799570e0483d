/*
 * An .envrc of the project that the user allowed on the host is allowed inside. Direnv keeps a file
 * for each, which holds the path and is named by a hash of the path and the content.
 */
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "tools/helper/home_file.h"
#include "tools/helper/jobs.h"
#include "tools/helper/original.h"
#include "tools/plan.h"

enum {
	PERMISSION_SIZE_MAX = 1 << 16
};

void derive_direnv_permissions(struct derived *derived)
{
	const char *directory =
		host_movable_path(&derived->host, "XDG_DATA_HOME", ".local/share", "direnv/allow");
	strings names = original_read(derived, directory).writable ? (strings){ 0 }
								   : file_names_trusted(directory);

	list_each (name, &names) {
		auto_free char *text =
			file_read_trusted(path_join(directory, *name), PERMISSION_SIZE_MAX);
		auto_free char *path = text ? text_slice(text, strcspn(text, "\n")) : NULL;
		auto_free char *real = path ? realpath(path_parent(path), NULL) : NULL;
		const char *inside = path_join(HOME_DIRENV_ALLOW, *name);

		if (real && path_below(real, derived->host.project) &&
		    home_file_read(derived, inside))
			home_file_write(derived, inside, text);
	}
}
