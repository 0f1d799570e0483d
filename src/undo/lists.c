#include "undo/lists.h"

#include <inttypes.h>
#include <zstd.h>

#include "base/file.h"
#include "base/path.h"
#include "store/store.h"

enum {
	COMPRESSION_LEVEL = 1,
	/* A new full list is written once more than this part of it has changed. */
	CHANGED_PART_MAX = 8,
};

static LIST(struct moment *) moments;

static void close_all(void)
{
	list_each (moment, &moments)
		blobs_close(&(*moment)->blobs);
}

struct moment *moment_new(const struct host *host, const struct checkpoint *record)
{
	struct moment *moment = must(calloc(1, sizeof *moment));

	moment->record = *record;
	moment->blobs = (struct blobs){ host, &moment->entries, store_path(host, UNDO_CONTENTS) };
	if (!moments.count)
		atexit(close_all);
	list_add(&moments, moment);
	return moment;
}

bool pairing_next(struct pairing *pairing)
{
	const struct snapshot_entry *a = pairing->first_done < pairing->first->count
						 ? &pairing->first->items[pairing->first_done]
						 : NULL;
	const struct snapshot_entry *b = pairing->second_done < pairing->second->count
						 ? &pairing->second->items[pairing->second_done]
						 : NULL;
	int order = a && b && a->path != b->path ? path_compare(a->path, b->path) : 0;

	pairing->a = order <= 0 ? a : NULL;
	pairing->b = order >= 0 ? b : NULL;
	pairing->first_done += pairing->a != NULL;
	pairing->second_done += pairing->b != NULL;
	return a || b;
}

int lists_contents_fd(const struct host *host)
{
	static int fd = -1;

	if (fd < 0)
		fd = store_look(host, UNDO_CONTENTS);
	return fd;
}

int lists_read(const struct host *host, const char *name, struct blobs *blobs, entry_list *entries)
{
	auto_close int fd = file_open(lists_contents_fd(host), name, O_RDONLY);
	struct buffer packed = { 0 };
	int result = fd < 0 ? -1 : file_read(fd, SIZE_MAX, &packed);
	auto_free char *frame = packed.data;

	if (result < 0)
		return -1;

	unsigned long long size = ZSTD_getFrameContentSize(frame, packed.length);
	struct buffer list = { size < UINT32_MAX ? calloc(1, size + 1) : NULL, size };

	if (!list.data || ZSTD_decompress(list.data, size, frame, packed.length) != size)
		return error_code(EBADMSG);
	return snapshot_parse(&list, lists_contents_fd(host), blobs, entries);
}

struct moment *moment_load(const struct host *host, const struct checkpoint *record,
			   struct error *err)
{
	struct moment *moment = moment_new(host, record);
	entry_list changes = { 0 };

	if ((record->full_list &&
	     lists_read(host, record->full_list, &moment->blobs, &moment->full) < 0) ||
	    (record->changes_list &&
	     lists_read(host, record->changes_list, &moment->blobs, &changes) < 0)) {
		error_errno(err, "cannot read the lists of checkpoint %" PRIu64 " in %s",
			    record->number, moment->blobs.contents);
		return NULL;
	}
	if (!changes.count)
		moment->entries = moment->full;
	for (struct pairing pair = { &moment->full, &changes };
	     changes.count && pairing_next(&pair);)
		if (!pair.b || pair.b->version.mode)
			list_add(&moment->entries, pair.b ? *pair.b : *pair.a);
	return moment;
}

static bool is_same(const struct snapshot_entry *a, const struct snapshot_entry *b)
{
	const struct version *x = &a->version, *y = &b->version;

	return a->flags == b->flags && a->inode == b->inode && a->modified_ns == b->modified_ns &&
	       a->changed_ns == b->changed_ns && x->mode == y->mode && x->size == y->size &&
	       x->offset == y->offset && text_equal(x->path, y->path) && text_equal(x->id, y->id);
}

static entry_list differences(const entry_list *old, const entry_list *new)
{
	entry_list changes = { 0 };

	for (struct pairing pair = { old, new }; pairing_next(&pair);) {
		if (pair.b && !(pair.a && is_same(pair.a, pair.b)))
			list_add(&changes, *pair.b);
		else if (pair.a && !pair.b)
			list_add(&changes, (struct snapshot_entry){ pair.a->path });
	}
	return changes;
}

static int write_list(const struct host *host, const char *name, const entry_list *entries)
{
	struct buffer list = { 0 };

	list_each (entry, entries)
		snapshot_format(&list, entry, true);

	size_t room = ZSTD_compressBound(list.length);
	auto_free char *text = list.data, *packed = must(malloc(room));
	ZSTD_CCtx *context = must(ZSTD_createCCtx());

	ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);

	size_t length = ZSTD_compress2(context, packed, room, text, list.length);

	ZSTD_freeCCtx(context);
	must(ZSTD_isError(length) ? NULL : packed);
	return file_replace(lists_contents_fd(host), name, packed, length, 0600);
}

int lists_write(struct moment *moment, const struct moment *previous, struct error *err)
{
	struct checkpoint *record = &moment->record;
	const char *name = text_format("%" PRIu64 "-list", record->number);

	record->full_list = previous->record.full_list;
	record->changes_list = previous->record.changes_list;
	moment->full = previous->full;
	if (record->full_list && !differences(&previous->entries, &moment->entries).count)
		return 0;

	entry_list written =
		record->full_list ? differences(&moment->full, &moment->entries) : moment->entries;

	record->changes_list = name;
	if (!record->full_list || written.count > moment->full.count / CHANGED_PART_MAX) {
		record->full_list = name;
		record->changes_list = NULL;
		written = moment->full = moment->entries;
	}
	if (write_list(moment->blobs.host, name, &written) < 0)
		return error_errno(err, "cannot write in %s", moment->blobs.contents);
	return 0;
}
