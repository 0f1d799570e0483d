#include "snapshot/change.h"

#include "base/path.h"

bool change_is_directory(const struct change *change)
{
	return S_ISDIR(change->before.mode) || S_ISDIR(change->after.mode);
}

void changes_add(change_list *changes, const char *path, struct version before,
		 struct version after)
{
	if (before.mode && after.mode && S_ISDIR(before.mode) != S_ISDIR(after.mode)) {
		list_add(changes, (struct change){ path, .before = before });
		before = (struct version){ 0 };
	}
	list_add(changes, (struct change){ path, before, after });
}

static int compare_changes(const void *first, const void *second)
{
	const struct change *a = first, *b = second;
	int by_path = path_compare(a->path, b->path);

	return by_path ? by_path : change_is_directory(a) - change_is_directory(b);
}

void changes_sort(change_list *changes)
{
	list_sort(changes, compare_changes);
}

struct change *changes_find(const change_list *changes, const char *path, bool directory)
{
	struct change wanted = { path, .after.mode = directory ? S_IFDIR : S_IFREG };

	return list_search(changes, &wanted, compare_changes);
}

char *changes_describe(const change_list *changes)
{
	static const char *const verbs[] = { "changed", "added", "deleted" };
	size_t counts[COUNT(verbs)] = { 0 };
	struct buffer text = { 0 };

	list_each (change, changes)
		if (!change_is_directory(change))
			counts[!change->before.mode ? 1 : !change->after.mode ? 2 : 0]++;
	for (size_t i = 0; i < COUNT(verbs); i++) {
		if (counts[i] && text.length)
			buffer_format(&text, ", %zu %s", counts[i], verbs[i]);
		else if (counts[i])
			buffer_format(&text, "%zu file%s %s", counts[i], counts[i] == 1 ? "" : "s",
				      verbs[i]);
	}
	if (!text.length && changes->count)
		buffer_format(&text, "%zu director%s changed", changes->count,
			      changes->count == 1 ? "y" : "ies");
	return buffer_take(&text);
}

change_list changes_reversed(const change_list *changes)
{
	change_list reversed = { 0 };

	list_each (change, changes)
		list_add(&reversed, (struct change){ change->path, change->after, change->before });
	return reversed;
}

change_list changes_below(const change_list *changes, const strings *paths)
{
	change_list selected = { 0 };

	list_each (change, changes) {
		bool wanted = !paths->count;

		list_each (path, paths)
			wanted |= !**path || path_below(change->path, *path);
		if (wanted)
			list_add(&selected, *change);
	}
	return selected;
}
