#include "undo/prune.h"

#include <inttypes.h>
#include <search.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/walk.h"
#include "store/store.h"
#include "undo/lists.h"
#include "undo/runs.h"

enum {
	DAY_S = 24 * 3600,
	/* Measuring is slow, so this part of the checkpoints goes between two measurements. */
	BATCH_PART = 8,
};

typedef LIST(struct checkpoint) checkpoint_list;

static int add_size(struct walk *walk, int dir_fd, const char *name, const struct stat *status)
{
	if (status->st_nlink == 1)
		*(uint64_t *)walk->context += (uint64_t)status->st_blocks * 512;
	return 0;
}

uint64_t prune_measure(const struct host *host)
{
	auto_close int fd = store_look(host, UNDO_CONTENTS);
	uint64_t bytes = 0;
	struct walk walk = { add_size, .context = &bytes };

	walk_inside(&walk, fd);
	free(walk.path.data);
	return bytes;
}

static int read_all(const struct host *host, checkpoint_list *all)
{
	number_list numbers = checkpoint_numbers(host);

	list_each (number, &numbers) {
		struct checkpoint record;

		if (checkpoint_read(host, *number, &record, UNREPORTED) < 0)
			return -1;
		list_add(all, record);
	}
	return 0;
}

static int mark_list(const struct host *host, const char *name, void **used)
{
	entry_list entries = { 0 };

	if (!name || tfind(name, used, text_compare))
		return 0;
	must(tsearch(name, used, text_compare));
	if (lists_read(host, name, &(struct blobs){ 0 }, &entries) < 0)
		return errno == ENOENT || errno == EBADMSG ? 0 : -1;
	list_each (entry, &entries)
		if (entry->version.path)
			must(tsearch(entry->version.path, used, text_compare));
	free(entries.items);
	return 0;
}

/* If a record cannot be read, it is not known what that uses, and all stays. */
void prune_contents(const struct host *host)
{
	int fd = lists_contents_fd(host);
	strings names = file_names(fd, ".");
	checkpoint_list all = { 0 };
	void *used = NULL;

	if (read_all(host, &all) < 0)
		return;
	list_each (record, &all)
		if (mark_list(host, record->full_list, &used) < 0 ||
		    mark_list(host, record->changes_list, &used) < 0)
			return;
	list_each (name, &names)
		if (!tfind(*name, &used, text_compare))
			unlinkat(fd, *name, 0);
}

static void spare_span(number_list *spared, const struct checkpoint *end)
{
	list_add(spared, end->number);
	list_add(spared, end->since);
	list_add(spared, end->run);
}

static bool is_among(const number_list *numbers, uint64_t number)
{
	list_each (other, numbers)
		if (*other == number)
			return true;
	return false;
}

/* Those that may go, in the order in which they do. */
static checkpoint_list list_removable(const struct host *host, const struct checkpoint *last)
{
	checkpoint_list all = { 0 }, middles = { 0 }, others = { 0 }, precious = { 0 };
	number_list needed = { 0 }, with_lost_work = { 0 };
	open_run_list open = runs_open(host);

	read_all(host, &all);
	list_each (record, &all) {
		if (record->kind == CHECKPOINT_END && record->since) {
			needed.count = 0;
			spare_span(&needed, record);
		}
		if (record->removed_work)
			spare_span(&with_lost_work, record);
	}
	list_each (record, &all) {
		if (record->number >= last->number || runs_include(&open, record->number) ||
		    is_among(&needed, record->number))
			continue;
		if (record->kind == CHECKPOINT_DURING)
			list_add(&middles, *record);
		else if (is_among(&with_lost_work, record->number))
			list_add(&precious, *record);
		else
			list_add(&others, *record);
	}
	list_append(&middles, &others);
	list_append(&middles, &precious);
	return middles;
}

static bool is_expired(const struct checkpoint *record, const struct checkpoint *last)
{
	int64_t age_s = (last->taken_ns - record->taken_ns) / 1000000000;

	return age_s >= 0 && (uint64_t)age_s / DAY_S >= last->limits.days;
}

static void remove_record(const struct host *host, const struct checkpoint *record)
{
	auto_close int fd = store_look(host, UNDO);
	auto_free char *name = text_format("%" PRIu64, record->number);

	unlinkat(fd, name, 0);
}

void prune_checkpoints(const struct host *host, const struct checkpoint *last)
{
	number_list numbers = checkpoint_numbers(host);
	struct checkpoint oldest;
	checkpoint_list young = { 0 };

	if (!numbers.count || checkpoint_read(host, numbers.items[0], &oldest, UNREPORTED) < 0 ||
	    (!is_expired(&oldest, last) && prune_measure(host) <= last->limits.total_bytes))
		return;

	checkpoint_list removable = list_removable(host, last);

	list_each (record, &removable) {
		if (is_expired(record, last))
			remove_record(host, record);
		else
			list_add(&young, *record);
	}
	if (young.count < removable.count)
		prune_contents(host);
	for (size_t done = 0;
	     done < young.count && prune_measure(host) > last->limits.total_bytes;) {
		for (size_t end = done + 1 + (young.count - done - 1) / BATCH_PART; done < end;
		     done++)
			remove_record(host, &young.items[done]);
		prune_contents(host);
	}
}
