#include "copy/vault.h"

#include <inttypes.h>
#include <string.h>
#include <zstd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "copy/record.h"

#define LIST_FILE "list"
#define PACK_FILE "pack"

enum {
	COMPRESSION_LEVEL = 1,
	/* What `stored` is for content in a file of its own. */
	STORED_APART = -1,
};

int vault_create(struct vault *vault, int parent_fd, const char *name)
{
	*vault = (struct vault){ .dir_fd = file_make_directory(parent_fd, name, 0700) };
	if (vault->dir_fd < 0)
		return -1;
	vault->pack_fd = file_open(vault->dir_fd, PACK_FILE, O_WRONLY | O_CREAT | O_EXCL);
	return vault->pack_fd < 0 ? -1 : 0;
}

static int pack(struct vault *vault, struct version *version)
{
	static ZSTD_CCtx *context;
	auto_free char *loaded = version->bytes ? NULL : version_load(version);

	if (!loaded && !version->bytes)
		return -1;
	if (!context) {
		context = must(ZSTD_createCCtx());
		ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
		ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
	}

	size_t room = ZSTD_compressBound((size_t)version->size);
	auto_free char *packed = must(malloc(room));
	size_t length =
		ZSTD_compress2(context, packed, room, version->bytes, (size_t)version->size);

	must(ZSTD_isError(length) ? NULL : packed);
	version->offset = vault->pack_size;
	version->stored = (int64_t)length;
	vault->pack_size += version->stored;
	return file_write(vault->pack_fd, packed, length);
}

static int store_apart(const struct vault *vault, struct version *version)
{
	auto_free char *name = text_format("%zu", vault->added);
	auto_close int fd = file_open(vault->dir_fd, name, O_WRONLY | O_CREAT | O_EXCL);

	if (fd < 0 || version_write(version, fd) < 0)
		return -1;
	version->stored = STORED_APART;
	version->size = lseek(fd, 0, SEEK_END);
	return 0;
}

int vault_add(struct vault *vault, const struct entry *entry)
{
	struct version version = entry->version;

	if (!entry->ignored && version_has_content(&version) &&
	    (version.size > VERSION_SMALL_MAX ? store_apart(vault, &version)
					      : pack(vault, &version)) < 0)
		return -1;
	buffer_format(&vault->list,
		      "%d %u %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64
		      " ",
		      entry->ignored, version.mode, version.size, version.offset, version.stored,
		      entry->inode, entry->modified_ns, entry->changed_ns);
	buffer_add_field(&vault->list, entry->path);
	vault->added++;
	return 0;
}

static int sync_files(int dir_fd)
{
	strings names = { 0 };

	list_add(&names, ".");
	if (file_list(dir_fd, &names) < 0)
		return -1;
	list_each (name, &names) {
		auto_close int fd = file_open(dir_fd, *name, O_RDONLY);

		if (fd < 0 || fdatasync(fd) < 0)
			return -1;
	}
	return 0;
}

int vault_finish(struct vault *vault, bool durable)
{
	auto_close int fd = file_open(vault->dir_fd, LIST_FILE, O_WRONLY | O_CREAT | O_EXCL);

	if (fd < 0 || file_write(fd, vault->list.data, vault->list.length) < 0)
		return -1;
	return durable ? sync_files(vault->dir_fd) : 0;
}

static int take_entry(struct vault *vault, char *text)
{
	struct entry entry = { .version.fd = vault->pack_fd };
	struct version *version = &entry.version;
	int64_t ignored, mode;
	int64_t *numbers[] = {
		&ignored,	  &mode,	&version->size,	    &version->offset,
		&version->stored, &entry.inode, &entry.modified_ns, &entry.changed_ns
	};

	errno = EBADMSG;
	for (size_t i = 0; i < COUNT(numbers); i++) {
		*numbers[i] = strtoll(text, &text, 10);
		if (*text++ != ' ')
			return -1;
	}
	/* A base may come from a backup. */
	if (!record_is_plain(text))
		return -1;
	entry.path = text;
	entry.ignored = ignored;
	version->mode = (mode_t)mode;
	if (version->stored == STORED_APART) {
		version->fd = vault->dir_fd;
		version->path = text_format("%zu", vault->entries.count);
	}
	list_add(&vault->entries, entry);
	return 0;
}

int vault_load(struct vault *vault, int parent_fd, const char *name)
{
	*vault = (struct vault){ .dir_fd = file_open(parent_fd, name, O_PATH) };
	if (vault->dir_fd < 0)
		return -1;

	auto_close int fd = file_open(vault->dir_fd, LIST_FILE, O_RDONLY);
	struct buffer *list = &vault->list;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || file_read(fd, SIZE_MAX, list) < 0 ||
	    (vault->pack_fd = file_open(vault->dir_fd, PACK_FILE, O_RDONLY)) < 0)
		return -1;
	vault->written_ns = clock_ns(status.st_mtim);
	for (size_t at = 0; at < list->length; at += strlen(list->data + at) + 1)
		if (take_entry(vault, list->data + at) < 0)
			return -1;
	return 0;
}

static int compare_with_entry(const void *path, const void *entry)
{
	return path_compare(path, ((const struct entry *)entry)->path);
}

const struct entry *vault_find(const struct vault *vault, const char *path)
{
	return list_search(&vault->entries, path, compare_with_entry);
}
