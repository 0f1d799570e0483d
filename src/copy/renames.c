#include "copy/renames.h"

#include "copy/scan.h"
#include "copy/scratch.h"

struct rename {
	const char *from;
	const char *to;
};

typedef LIST(struct rename) rename_list;

static int detect(const struct copy *copy, const change_list *changes, rename_list *renames,
		  struct error *err)
{
	auto_close int fd = scratch_file(copy, err);
	struct buffer output = { 0 };

	if (fd < 0 ||
	    scratch_diff(copy, changes, "--name-status --diff-filter=R -z", fd, err) < 0 ||
	    scratch_read(fd, SIZE_MAX, &output, err) < 0)
		return -1;

	strings fields = buffer_fields(&output);

	for (size_t i = 0; i + 2 < fields.count; i += 3)
		list_add(renames, (struct rename){ fields.items[i + 1], fields.items[i + 2] });
	free(fields.items);
	return 0;
}

/* The sandbox renamed it. What the user did to the old file is done to the new one. */
static int carry_user_edit(struct merge *merge, struct change *from, struct change *to,
			   struct error *err)
{
	struct version current, merged;

	if (merge_current(merge, from->path, &current, err) < 0)
		return -1;
	if (!current.mode)
		return 0;

	int result = merge_file(merge, &(struct change){ from->path, from->before, to->after },
				&current, &merged, err);

	if (result > 0) {
		from->before = current;
		to->after = merged;
	}
	return result;
}

static int follow_sandbox(struct merge *merge, change_list *changes, struct error *err)
{
	change_list candidates = { 0 };
	rename_list renames = { 0 };

	list_each (change, changes)
		if (!change->before.mode || (!change->after.mode && !change->contested))
			list_add(&candidates, *change);
	if (detect(merge->copy, &candidates, &renames, err) < 0)
		return -1;
	list_each (rename, &renames) {
		struct change *from = changes_find(changes, rename->from, false);
		struct change *to = changes_find(changes, rename->to, false);

		if (from && to && carry_user_edit(merge, from, to, err) < 0)
			return -1;
	}
	return 0;
}

/* `gone` has a deletion for each file that the sandbox touched and the project no longer has. */
static int follow_user(struct merge *merge, change_list *changes, change_list *gone,
		       struct error *err)
{
	rename_list renames = { 0 };
	change_list moved = { 0 };

	if (scan_additions(merge->copy, gone, err) < 0 ||
	    detect(merge->copy, gone, &renames, err) < 0)
		return -1;
	list_each (rename, &renames) {
		struct change *from = changes_find(changes, rename->from, false);
		struct change *to = changes_find(changes, rename->to, false);

		if (!from)
			continue;
		if (to && !from->after.mode) {
			/* Both sides made the same rename. */
			to->before = from->before;
		} else if (!to && from->after.mode) {
			list_add(&moved, (struct change){ rename->to, from->before, from->after });
			from->after = (struct version){ 0 };
		} else {
			merge_conflict(
				merge, from->path,
				text_format("renamed to %s in the project, but not in the copy",
					    rename->to));
		}
	}
	list_append(changes, &moved);
	changes_sort(changes);
	return 0;
}

int renames_follow(struct merge *merge, change_list *changes, struct error *err)
{
	change_list gone = { 0 };
	bool edited = false;

	list_each (change, changes) {
		struct version current;

		if (!version_has_content(&change->before))
			continue;
		if (merge_current(merge, change->path, &current, err) < 0)
			return -1;
		if (!current.mode)
			list_add(&gone, (struct change){ change->path, change->before });
		else if (!change->after.mode && !edited)
			edited = version_equal(&current, &change->before) != 1;
	}
	if (edited && follow_sandbox(merge, changes, err) < 0)
		return -1;
	return gone.count ? follow_user(merge, changes, &gone, err) : 0;
}
