#include "guard/snapshot.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"

#define START "dev-sandbox guard "

enum {
	FORMAT = 1,
	SNAPSHOT_SIZE_MAX = 1 << 30
};

/* Returns where the next entry starts, or NULL. */
static const char *parse_entry(const char *at, const char *end, struct snapshot *snapshot)
{
	struct guard_entry entry = { .tag = (unsigned char)*at };
	char *rest;

	entry.mode = (mode_t)strtoul(at + 1, &rest, 8);
	entry.length = strtoul(rest, &rest, 10);
	if (*rest != ' ')
		return NULL;
	entry.path = rest + 1;
	entry.content = entry.path + strlen(entry.path) + 1;
	if (entry.content >= end || entry.length >= (size_t)(end - entry.content) ||
	    entry.content[entry.length])
		return NULL;

	entry_list *list = isupper(entry.tag)	? &snapshot->files
			   : islower(entry.tag) ? &snapshot->rules
						: &snapshot->lessons;

	list_add(list, entry);
	return entry.content + entry.length + 1;
}

int snapshot_load(int dir_fd, const char *name, struct snapshot *snapshot, struct error *err)
{
	auto_close int fd = file_open(dir_fd, name, O_RDONLY);
	struct buffer text = { 0 };
	char *rest = NULL;

	*snapshot = (struct snapshot){ 0 };
	if (fd < 0 && errno == ENOENT)
		return 0;
	if (fd < 0 || file_read(fd, SNAPSHOT_SIZE_MAX, &text) < 0)
		return error_errno(err, "cannot read the guard's file '%s'", name);

	long format =
		text_after(text.data, START) ? strtol(text.data + strlen(START), &rest, 10) : 0;
	const char *at = format == FORMAT ? text_after(rest, "\n") : NULL;

	if (format > FORMAT)
		return error_set(err, "the guard's file '%s' is from a newer dev-sandbox; upgrade",
				 name);
	while (at && at < text.data + text.length)
		at = parse_entry(at, text.data + text.length, snapshot);
	return at ? 1 : error_set(err, "the guard's file '%s' is damaged; remove it", name);
}

struct buffer snapshot_text(const struct snapshot *snapshot)
{
	const entry_list *lists[] = { &snapshot->rules, &snapshot->lessons, &snapshot->files };
	struct buffer text = { 0 };

	buffer_format(&text, START "%d\n", FORMAT);
	for (size_t i = 0; i < COUNT(lists); i++) {
		list_each (entry, lists[i]) {
			buffer_format(&text, "%c %o %zu ", entry->tag, entry->mode, entry->length);
			buffer_add_field(&text, entry->path);
			buffer_add(&text, entry->content, entry->length + 1);
		}
	}
	return text;
}

void cache_write(int dir_fd, const char *name, const struct buffer *text)
{
	/* As a new file, which a file system is in no hurry to write out. */
	unlinkat(dir_fd, name, 0);

	auto_close int fd = file_open(dir_fd, name, O_WRONLY | O_CREAT | O_EXCL);

	if (fd >= 0)
		file_write(fd, text->data, text->length);
}

int snapshot_save(int dir_fd, const char *name, const struct snapshot *snapshot, struct error *err)
{
	struct buffer text = snapshot_text(snapshot);
	auto_free char *data = text.data;

	if (file_replace(dir_fd, name, data, text.length, 0600) < 0)
		return error_errno(err, "cannot write the guard's file '%s'", name);
	return 0;
}

struct guard_entry entry_of_text(int tag, const char *path, const char *text)
{
	return (struct guard_entry){ tag, path, text, strlen(text) };
}

struct guard_entry *entry_with(const struct guard_entry *file, const char *text)
{
	struct guard_entry *entry = must(malloc(sizeof *entry));

	*entry = (struct guard_entry){ file->tag, file->path, text, strlen(text), file->mode };
	return entry;
}

char *entry_stamp(const char *path)
{
	struct stat status;

	return stat(path, &status) < 0 ? text_copy("") : file_stamp(&status);
}

bool entry_read(int dir_fd, const char *path, size_t limit, struct guard_entry *entry)
{
	auto_close int fd = file_open(dir_fd, path, O_RDONLY);
	struct buffer content = { 0 };
	struct stat status;
	char *target = NULL;

	if (fd < 0 && errno != ENOENT)
		fd = file_open(dir_fd, path, O_PATH | O_NOFOLLOW);
	if (fd < 0 || fstat(fd, &status) < 0 || S_ISDIR(status.st_mode))
		return false;
	if (S_ISLNK(status.st_mode) && (target = file_read_link(fd, ""))) {
		*entry = entry_of_text(ROLE_OTHER, path, target);
	} else if (file_read(fd, limit, &content) == 0) {
		*entry = (struct guard_entry){ ROLE_OTHER, path, content.data, content.length };
	} else {
		free(content.data);
		*entry = entry_of_text(ROLE_OTHER, path, file_stamp(&status));
		return true;
	}
	entry->mode = status.st_mode & (S_IFMT | 0777);
	return true;
}

int entry_write(int dir_fd, const char *path, const struct guard_entry *entry)
{
	auto_free char *parent = path_parent(path);
	auto_close int parent_fd =
		entry ? file_make_directory(dir_fd, parent, 0777) : file_open_parent(dir_fd, path);
	const char *name = path_name(path);

	if (!entry)
		return (parent_fd < 0 || unlinkat(parent_fd, name, 0) < 0) && errno != ENOENT ? -1
											      : 0;
	if (parent_fd < 0)
		return -1;
	if (!S_ISLNK(entry->mode))
		return file_replace(parent_fd, name, entry->content, entry->length,
				    entry->mode & 0777);
	unlinkat(parent_fd, name, 0);
	return symlinkat(entry->content, parent_fd, name);
}

bool entry_same(const struct guard_entry *a, const struct guard_entry *b)
{
	if (!a || !b)
		return a == b;
	return !((a->mode ^ b->mode) & (S_IFMT | S_IXUSR)) && a->length == b->length &&
	       memcmp(a->content, b->content, a->length) == 0;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct guard_entry *)a)->path, ((const struct guard_entry *)b)->path);
}

static int compare_entries(const void *a, const void *b)
{
	int by_path = compare_paths(a, b);

	return by_path ? by_path
		       : ((const struct guard_entry *)a)->tag -
				 ((const struct guard_entry *)b)->tag;
}

void entries_sort(entry_list *entries)
{
	size_t kept = 0;

	list_sort(entries, compare_entries);
	list_each (entry, entries)
		if (!kept || compare_paths(entry, &entries->items[kept - 1]) != 0)
			entries->items[kept++] = *entry;
	entries->count = kept;
}

bool entries_same(const entry_list *a, const entry_list *b)
{
	for (size_t i = 0; i < a->count && i < b->count; i++)
		if (compare_entries(&a->items[i], &b->items[i]) != 0 ||
		    !entry_same(&a->items[i], &b->items[i]))
			return false;
	return a->count == b->count;
}

const struct guard_entry *entries_find(const entry_list *entries, const char *path)
{
	return list_search(entries, &(struct guard_entry){ .path = path }, compare_paths);
}

void entries_put(entry_list *entries, struct guard_entry entry)
{
	const struct guard_entry *earlier = entries_find(entries, entry.path);

	if (earlier) {
		entries->items[earlier - entries->items] = entry;
		return;
	}
	list_add(entries, entry);
	entries_sort(entries);
}

const struct guard_entry *entries_tagged(const entry_list *entries, int tag, const char *path)
{
	list_each (entry, entries)
		if (entry->tag == tag && strcmp(entry->path, path) == 0)
			return entry;
	return NULL;
}

char *entry_directory(const char *path)
{
	return strchr(path, '/') ? path_parent(path) : text_copy("");
}
