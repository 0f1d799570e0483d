#include "guard/listing.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/file.h"
#include "guard/snapshot.h"

/* "VERSION\0", then "INODE CTIME PATH\0" and a listing for each directory, then END. */
#define CACHE "listings"
#define END "end"

enum {
	CACHE_SIZE_MAX = 1 << 30,
	NS_PER_S = 1000000000
};

struct listing {
	const char *path;
	const char *names;
	uint64_t inode;
	/* 0 if it may change again without showing. */
	uint64_t ctime_ns;
	bool used;
};

static uint32_t *slot_of(const struct listings *listings, const char *path)
{
	for (size_t at = text_hash(path);; at++) {
		uint32_t *slot = &listings->slots[at % listings->slot_count];

		if (!*slot || strcmp(listings->known.items[*slot - 1].path, path) == 0)
			return slot;
	}
}

static void parse(struct listings *listings, char *at, const char *end)
{
	while (at < end) {
		struct listing listing = { .inode = strtoull(at, &at, 16) };

		listing.ctime_ns = strtoull(at, &at, 16);
		if (*at != ' ')
			return;
		listing.path = at + 1;
		at += strlen(at) + 1;
		for (listing.names = at; at < end && *at;)
			at += strlen(at) + 1;
		if (at++ < end)
			list_add(&listings->known, listing);
	}
}

void listings_load(struct listings *listings, int guard_fd)
{
	auto_close int fd = file_open(guard_fd, CACHE, O_RDONLY);
	auto_free char *version = text_format("1 %" PRIx64, listings->version);
	struct buffer text = { 0 };

	clock_gettime(CLOCK_REALTIME_COARSE, &listings->began);
	if (fd >= 0 && file_read(fd, CACHE_SIZE_MAX, &text) == 0 &&
	    text_equal(text.data, version) &&
	    text_equal(text.data + text.length - strlen(END), END))
		parse(listings, text.data + strlen(version) + 1,
		      text.data + text.length - strlen(END));
	listings->slot_count = 2 * listings->known.count + 1;
	listings->slots = must(calloc(listings->slot_count, sizeof *listings->slots));
	for (uint32_t i = 0; i < listings->known.count; i++)
		*slot_of(listings, listings->known.items[i].path) = i + 1;
}

static size_t size_of(const char *names)
{
	const char *end = names;

	while (*end)
		end = listing_next(end);
	return (size_t)(end - names) + 1;
}

void listings_save(struct listings *listings, int guard_fd)
{
	struct buffer text = { 0 };

	if (!listings->changed)
		return;
	buffer_format(&text, "1 %" PRIx64 "%c", listings->version, 0);
	list_each (listing, &listings->known) {
		char numbers[40];

		if (!listing->used || !listing->ctime_ns)
			continue;
		buffer_add(&text, numbers,
			   (size_t)snprintf(numbers, sizeof numbers, "%" PRIx64 " %" PRIx64 " ",
					    listing->inode, listing->ctime_ns));
		buffer_add(&text, listing->path, strlen(listing->path) + 1);
		buffer_add(&text, listing->names, size_of(listing->names));
	}
	buffer_add(&text, END, strlen(END));
	cache_write(guard_fd, CACHE, &text);
	free(text.data);
}

static unsigned char type_of(int dir_fd, const struct dirent64 *entry)
{
	struct stat status;

	if (entry->d_type != DT_UNKNOWN)
		return entry->d_type;
	return fstatat(dir_fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0
		       ? DT_REG
		       : (unsigned char)IFTODT(status.st_mode);
}

static char *read_names(const struct listings *listings, const char *path, bool whole)
{
	auto_close int fd = file_open(listings->project_fd, path, O_RDONLY | O_DIRECTORY);
	_Alignas(struct dirent64) char entries[16384];
	struct buffer names = { 0 };
	ssize_t length = -1;

	while (fd >= 0 && (length = getdents64(fd, entries, sizeof entries)) > 0) {
		for (ssize_t at = 0; at < length;) {
			const struct dirent64 *entry = (const void *)(entries + at);
			const char *name = entry->d_name;
			unsigned char type = type_of(fd, entry);

			at += entry->d_reclen;
			if (!strcmp(name, ".") || !strcmp(name, "..") ||
			    !(whole || type == DT_DIR || type == DT_LNK ||
			      listings->notable(name, listings->context)))
				continue;
			buffer_add(&names, &type, 1);
			buffer_add(&names, name, strlen(name) + 1);
		}
	}
	if (length == 0)
		return buffer_take(&names);
	free(names.data);
	return NULL;
}

static uint64_t ns_of(struct timespec time)
{
	return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

/* A second change within one tick of the file system's clock would leave the same ctime. */
static bool is_settled(const struct listings *listings, struct timespec ctime)
{
	uint64_t tick_ns = ctime.tv_nsec % (NS_PER_S / 100) ? 0 : 2ULL * NS_PER_S;

	return ns_of(ctime) + tick_ns < ns_of(listings->began);
}

const char *listings_get(struct listings *listings, const char *path, bool whole, uint64_t *stamp)
{
	uint32_t position = *slot_of(listings, path);
	struct listing *known = position ? &listings->known.items[position - 1] : NULL;
	struct stat status;

	*stamp = 0;
	if (whole)
		return read_names(listings, path, true);
	if (fstatat(listings->project_fd, path, &status, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) < 0)
		return NULL;
	*stamp = ns_of(status.st_ctim);
	if (!(status.st_mode & S_IXUSR)) {
		errno = EACCES;
		return NULL;
	}
	if (known && known->inode == status.st_ino && known->ctime_ns == *stamp) {
		known->used = true;
		return known->names;
	}

	struct listing fresh = { text_copy(path), read_names(listings, path, false), status.st_ino,
				 is_settled(listings, status.st_ctim) ? *stamp : 0, true };

	if (!fresh.names)
		return NULL;
	listings->changed |= fresh.ctime_ns != 0;
	list_add(&listings->known, fresh);
	return fresh.names;
}
