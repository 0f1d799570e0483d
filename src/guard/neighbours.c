#include "guard/neighbours.h"

#include "base/file.h"
#include "guard/plan.h"
#include "guard/scan.h"
#include "store/store.h"

neighbour_list neighbours_find(const struct host *host)
{
	strings states = store_all(host);
	neighbour_list found = { 0 };

	list_each (state, &states) {
		auto_close int fd = file_open(AT_FDCWD, *state, O_PATH | O_DIRECTORY);
		strings marks = file_names(fd, GUARD_DIRECTORY "/" SITE_OPEN);
		struct neighbour other = { *host };

		if (marks.count && (other.host.project = store_project(fd, UNREPORTED)) &&
		    snapshot_load(fd, GUARD_DIRECTORY "/" BASELINE, &other.baseline, UNREPORTED) >
			    0)
			list_add(&found, other);
	}
	return found;
}

entry_list neighbours_vet(const struct site *site, const neighbour_list *neighbours,
			  const entry_list *files, const entry_list *earlier)
{
	entry_list vetted = { 0 };

	list_each (file, files) {
		auto_free char *path = site_path(site, file->path);
		const struct guard_entry *known = entries_find(earlier, file->path),
					 *trusted = file;

		list_each (other, neighbours)
			if (trusted == file && !entry_same(file, known) &&
			    scan_reaches(&other->host, &other->baseline, path))
				trusted = entries_find(&other->baseline.files,
						       guard_relative(&other->host, path));
		if (trusted)
			list_add(&vetted,
				 (struct guard_entry){ file->tag, file->path, trusted->content,
						       trusted->length, trusted->mode });
	}
	return vetted;
}
