#include "undo/refs.h"

#include <string.h>

#include "base/path.h"

enum {
	FILE_SIZE_MAX = 256 << 20
};

static char *load(const struct snapshot_entry *entry)
{
	struct version version = entry ? entry->version : (struct version){ 0 };

	return S_ISREG(version.mode) ? version_load(&version, FILE_SIZE_MAX) : NULL;
}

char *refs_read_file(const entry_list *entries, const char *directory, const char *name)
{
	auto_free char *path = path_join(directory, name);

	return load(snapshot_find(entries, path));
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct ref *)a)->name, ((const struct ref *)b)->name);
}

static int compare_refs(const void *first, const void *second)
{
	const struct ref *a = first, *b = second;
	int by_name = compare_names(a, b);

	return by_name ? by_name : a->packed - b->packed;
}

ref_list refs_read(const entry_list *entries, const char *repository)
{
	auto_free char *loose = path_join(repository, "refs");
	char *packed = refs_read_file(entries, repository, PACKED_REFS), *value;
	ref_list refs = { 0 };
	size_t kept = 0;

	/* The other lines are a heading, and "^ID" for what the tag above points at. */
	for (char *line; (line = strsep(&packed, "\n"));)
		if (*line != '#' && (value = strsep(&line, " ")) && line &&
		    text_after(line, "refs/") && path_is_plain(line))
			list_add(&refs, (struct ref){ line, value, true });
	list_each (entry, entries)
		if (path_below(entry->path, loose) && !text_ends_with(entry->path, ".lock") &&
		    (value = load(entry)))
			list_add(&refs, (struct ref){ path_below(entry->path, repository),
						      text_trim(value) });
	/* A loose ref outranks a packed one. */
	list_sort(&refs, compare_refs);
	list_each (ref, &refs)
		if (!kept || compare_names(ref, &refs.items[kept - 1]))
			refs.items[kept++] = *ref;
	refs.count = kept;
	return refs;
}

const char *refs_value(const ref_list *refs, const char *name)
{
	const struct ref *ref = list_search(refs, &(struct ref){ name }, compare_names);

	return ref ? ref->value : NULL;
}
