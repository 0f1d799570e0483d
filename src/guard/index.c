/* The format is in gitformat-index(5). */
#include "guard/index.h"

#include <string.h>

#include "base/file.h"

enum {
	INDEX_SIZE_MAX = 1 << 30,
	HEADER_SIZE = 12,
	STAT_SIZE = 40,
	EOIE_SIZE = 32,
	FLAG_EXTENDED = 0x4000,
	LENGTH_MASK = 0xfff
};

static size_t number_at(const char *at, size_t size)
{
	size_t number = 0;

	while (size--)
		number = number << 8 | (unsigned char)*at++;
	return number;
}

static bool stays_within(const char *path)
{
	for (const char *at = path; (at = strchr(at, '.')); at++)
		if ((at == path || at[-1] == '/') &&
		    (text_after(at, "../") || !strcmp(at, "..") || !strncasecmp(at, ".git/", 5) ||
		     !strcasecmp(at, ".git")))
			return false;
	return *path != '/';
}

/* In version 4 a path starts with how much to drop from the end of the one before. */
static size_t read_dropped(const char **at)
{
	size_t dropped = **at & 0x7f;

	while (*(*at)++ & 0x80)
		dropped = (dropped + 1) << 7 | (**at & 0x7f);
	return dropped;
}

/* With an offset table, git reads blocks of entries in parallel, from where the table says. */
struct table {
	bool exists;
	/* Rows of an offset and a count. */
	const char *row, *end;
	size_t left_in_block;
};

/* As git finds it: among the extensions that the last one, EOIE, points to. */
static struct table find_table(const struct buffer *file, size_t id_size)
{
	if (file->length < HEADER_SIZE + EOIE_SIZE + id_size)
		return (struct table){ 0 };

	const char *data = file->data, *last = data + file->length - id_size - EOIE_SIZE;
	uint64_t at = text_after(last, "EOIE") ? number_at(last + 8, 4) : file->length;

	while (at + 12 <= file->length) {
		uint64_t next = at + 8 + number_at(data + at + 4, 4);

		if (text_after(data + at, "IEOT"))
			return (struct table){ true, data + at + 12,
					       data + (next < file->length ? next : file->length) };
		at = next;
	}
	return (struct table){ 0 };
}

static bool enter_block(struct table *table, size_t offset)
{
	if (table->end - table->row < 8 || number_at(table->row, 4) != offset)
		return false;
	table->left_in_block = number_at(table->row + 4, 4);
	table->row += 8;
	return table->left_in_block > 0;
}

static bool entries_are_sound(const struct buffer *file, size_t id_size, struct buffer *path,
			      strings *paths)
{
	const char *at = file->data + HEADER_SIZE, *end = file->data + file->length;
	bool compressed = number_at(file->data + 4, 4) == 4;
	struct table table = find_table(file, id_size);
	size_t total = 0;

	for (size_t left = number_at(file->data + 8, 4); left; left--) {
		const char *start = at;
		bool starts_block = table.exists && !table.left_in_block;

		if (starts_block && !enter_block(&table, (size_t)(at - file->data)))
			return false;
		if (table.exists)
			table.left_in_block--;
		if (end - at < (ssize_t)(STAT_SIZE + id_size + 4))
			return false;

		size_t flags = number_at(at + STAT_SIZE + id_size, 2);

		at += STAT_SIZE + id_size + (flags & FLAG_EXTENDED ? 4 : 2);

		size_t dropped = compressed ? read_dropped(&at) : path->length;

		/* The first path of a block is read without the one before. */
		if (at >= end || dropped > path->length || (starts_block && dropped < path->length))
			return false;
		path->length -= dropped;
		buffer_add(path, at, strlen(at));
		at += strlen(at) + 1;
		if ((flags & LENGTH_MASK) !=
			    (path->length < LENGTH_MASK ? path->length : LENGTH_MASK) ||
		    (total += path->length) > INDEX_SIZE_MAX || !stays_within(path->data))
			return false;
		if (paths)
			list_add(paths, text_copy(path->data));
		if (!compressed)
			at += (start - at) & 7;
	}
	return !table.exists || (table.end - table.row == 0 && !table.left_in_block);
}

static bool read_index(int fd, size_t id_size, strings *paths)
{
	struct buffer file = { 0 }, path = { 0 };
	bool sound = lseek(fd, 0, SEEK_SET) == 0 && file_read(fd, INDEX_SIZE_MAX, &file) == 0;

	/* What is no index of a known version, git refuses. */
	if (sound && file.length >= HEADER_SIZE && text_after(file.data, "DIRC") &&
	    number_at(file.data + 4, 4) <= 4)
		sound = entries_are_sound(&file, id_size, &path, paths);
	free(file.data);
	free(path.data);
	return sound;
}

bool index_is_sound(int fd, size_t id_size)
{
	return read_index(fd, id_size, NULL);
}

void index_list(int fd, strings *paths)
{
	size_t before = paths->count;

	if (read_index(fd, INDEX_SHA1, paths))
		return;
	paths->count = before;
	if (!read_index(fd, INDEX_SHA256, paths))
		paths->count = before;
}
