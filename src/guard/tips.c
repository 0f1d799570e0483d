#include "guard/tips.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"

/* A snapshot with an entry for each git directory, and the scan's stamp at that time. */
#define TIPS "tips"
#define STAMP "tips-stamp"

enum {
	REFS_SIZE_MAX = 64 << 20,
	DEPTH_MAX = 16
};

static void add_ids(const char *text, struct buffer *ids)
{
	for (const char *at = text; *at;) {
		size_t length = strspn(at, "0123456789abcdef");

		if (length == 40 || length == 64) {
			buffer_add(ids, at, length);
			buffer_add(ids, " ", 1);
		}
		at += length ? length : 1;
	}
}

/* Takes whatever looks like an object's name from a file, or from all in a directory. */
static void collect(int dir_fd, const char *name, int depth, struct buffer *ids)
{
	auto_close int fd = file_open(dir_fd, name, O_RDONLY);
	struct buffer text = { 0 };
	strings names = { 0 };

	if (fd >= 0 && file_read(fd, REFS_SIZE_MAX, &text) == 0)
		add_ids(text.data, ids);
	else if (fd >= 0 && depth < DEPTH_MAX)
		file_list(fd, &names);
	list_each (inner, &names)
		collect(fd, *inner, depth + 1, ids);
	free(text.data);
}

void tips_note(const struct site *site, const struct scan *scan)
{
	static const char *const sources[] = { "HEAD", "refs", "logs/refs/stash", "packed-refs" };
	auto_free char *noted = file_read_text(site->guard_fd, STAMP, 64);
	struct snapshot tips = { 0 };
	struct buffer stamp = { 0 };

	buffer_format(&stamp, "%" PRIx64, scan->refs_stamp);
	if (text_equal(noted, stamp.data))
		return;
	list_each (git_dir, &scan->git_dirs) {
		auto_close int fd = file_open(site->project_fd, *git_dir, O_PATH | O_DIRECTORY);
		struct buffer ids = { 0 };

		for (size_t i = 0; fd >= 0 && i < COUNT(sources); i++)
			collect(fd, sources[i], 0, &ids);
		list_add(&tips.files, entry_of_text(ROLE_OTHER, *git_dir, buffer_take(&ids)));
	}

	struct buffer text = snapshot_text(&tips);

	cache_write(site->guard_fd, TIPS, &text);
	cache_write(site->guard_fd, STAMP, &stamp);
	free(text.data);
}

void tips_read(const struct site *site, const char *git_dir, strings *ids)
{
	struct snapshot tips;

	snapshot_load(site->guard_fd, TIPS, &tips, UNREPORTED);

	const struct guard_entry *entry = entries_tagged(&tips.files, ROLE_OTHER, git_dir);
	strings noted = text_split(entry ? entry->content : "", " ");

	list_append(ids, &noted);
}
