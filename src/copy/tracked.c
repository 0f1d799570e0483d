#include "copy/tracked.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/path.h"
#include "copy/record.h"

enum {
	INDEX_SIZE_MAX = 1 << 30,
	HEADER_SIZE = 12,
	STATUS_SIZE = 40,
	SHA1_SIZE = 20,
	SHA256_SIZE = 32,
	FLAG_EXTENDED = 0x4000,
	NAME_LENGTH_MASK = 0xfff,
};

struct reader {
	const unsigned char *bytes;
	size_t length;
	size_t at;
	size_t version;
	size_t hash_size;
	/* Version 4 gives each path as a change to the one before. */
	char path[PATH_MAX];
	size_t path_length;
};

/* Past the end there are only zeros. */
static size_t read_number(struct reader *reader, int size)
{
	size_t number = 0;

	for (; size--; reader->at++)
		number =
			number << 8 | (reader->at < reader->length ? reader->bytes[reader->at] : 0);
	return number;
}

static size_t read_varint(struct reader *reader)
{
	size_t byte = read_number(reader, 1), number = byte & 127;

	while (byte & 128) {
		byte = read_number(reader, 1);
		number = (number + 1) << 7 | (byte & 127);
	}
	return number;
}

static bool read_entry(struct reader *reader)
{
	size_t start = reader->at;

	reader->at += STATUS_SIZE + reader->hash_size;

	size_t flags = read_number(reader, 2);

	reader->at += flags & FLAG_EXTENDED ? 2 : 0;

	size_t dropped = reader->version == 4 ? read_varint(reader) : reader->path_length;

	if (reader->at >= reader->length || dropped > reader->path_length)
		return false;

	const char *rest = (const char *)reader->bytes + reader->at;
	size_t kept = reader->path_length - dropped, added = strlen(rest);

	if (kept + added >= sizeof reader->path)
		return false;
	memcpy(reader->path + kept, rest, added + 1);
	reader->path_length = kept + added;
	reader->at += added + 1;
	if (reader->version < 4)
		reader->at = start + (reader->at - start + 7) / 8 * 8;
	return (flags & NAME_LENGTH_MASK) == MIN(reader->path_length, NAME_LENGTH_MASK);
}

static bool read_entries(const struct buffer *index, size_t hash_size, strings *paths)
{
	struct reader reader = { (const unsigned char *)index->data, index->length, 4,
				 .hash_size = hash_size };
	size_t before = paths->count, total = 0;

	reader.version = read_number(&reader, 4);
	for (size_t count = read_number(&reader, 4); count; count--) {
		if (!read_entry(&reader) || (total += reader.path_length) > INDEX_SIZE_MAX) {
			paths->count = before;
			return false;
		}
		list_add(paths, text_copy(reader.path));
	}
	return true;
}

/* Nothing in the file names the hash function, but only with the right one do the lengths fit. */
static void read_index(int git_fd, const char *name, strings *paths)
{
	auto_close int fd = file_open(git_fd, name, O_RDONLY);
	struct buffer index = { 0 };

	if (fd >= 0 && file_read(fd, INDEX_SIZE_MAX, &index) == 0 && index.length >= HEADER_SIZE &&
	    text_after(index.data, "DIRC") && !read_entries(&index, SHA1_SIZE, paths))
		read_entries(&index, SHA256_SIZE, paths);
	free(index.data);
}

static int compare_paths(const void *a, const void *b)
{
	return path_compare(*(const char *const *)a, *(const char *const *)b);
}

strings tracked_read(int git_fd)
{
	strings names = { 0 }, paths = { 0 };

	file_list(git_fd, &names);
	list_each (name, &names)
		if (strcmp(*name, "index") == 0 || text_after(*name, "sharedindex."))
			read_index(git_fd, *name, &paths);
	free(names.items);
	if (paths.count)
		qsort(paths.items, paths.count, sizeof *paths.items, compare_paths);
	return paths;
}

bool tracked_has(const strings *tracked, const char *path)
{
	size_t low = 0, high = tracked->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (path_compare(tracked->items[middle], path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < tracked->count && record_is_within(tracked->items[low], path);
}
