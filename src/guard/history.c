#include "guard/history.h"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "git/confined.h"
#include "guard/index_file.h"
#include "guard/outside.h"
#include "guard/repository.h"

enum {
	RECORD_SIZE_MAX = 256 << 20,
	PACK_INDEX_HEADER = 8 + 256 * 4,
	GIT_TIMEOUT_S = 5
};

/* Prints the ids that $2 names for each ref's commit, and for the newest 2000 commits. */
static const char script[] =
	"dir=$1; git() { \"$GIT\" --git-dir=\"$dir\" -c core.commitGraph=false "
	"-c core.multiPackIndex=false \"$@\"; }; "
	"for which in --no-walk --max-count=2000; do "
	"git rev-list --all $which --format=\"$2\"; done | "
	"git cat-file --batch-check='%(objectname)'";

/* A line for each loose object's id, each staged blob's, and each pack index's path. */
static char *record_path(const struct guard *guard)
{
	return path_join(guard->state, "written");
}

static int note(const struct guard *guard, const char *kind, const char *text)
{
	auto_free char *path = record_path(guard), *line = text_format("\n%s %s\n", kind, text);
	auto_close int fd = file_open(AT_FDCWD, path, O_WRONLY | O_CREAT | O_APPEND);

	return fd < 0 ? -1 : file_write(fd, line, strlen(line));
}

static bool is_noted(const char *record, const char *kind, const char *text)
{
	auto_free char *line = text_format("\n%s %s\n", kind, text);

	return strcasestr(record, line);
}

int history_note_file(const struct guard *guard, const char *path)
{
	const char *name = path_name(path), *dot = strrchr(name, '.');
	auto_free char *text = NULL;

	if (fnmatch("*/objects/pack/[!.]*", path, FNM_CASEFOLD) == 0 && dot &&
	    (!strcasecmp(dot, ".idx") || !strcasecmp(dot, ".pack")))
		return note(guard, "pack", text = text_format("%.*s.idx", (int)(dot - path), path));
	if (fnmatch("*/objects/?\?/*", path, FNM_CASEFOLD) == 0 && !text_after(name, "tmp_"))
		return note(guard, "loose", text = text_format("%.2s%s", name - 3, name));
	return 0;
}

int history_note_staged(const struct guard *guard, const char *id)
{
	return note(guard, "staged", id);
}

void history_forget(const struct guard *guard)
{
	auto_free char *path = record_path(guard);

	content_remove(path, 0);
}

/* NULL if it cannot be read whole. */
static char *read_record(const struct guard *guard)
{
	auto_free char *path = record_path(guard);
	char *record = file_read_text(AT_FDCWD, path, RECORD_SIZE_MAX);

	return record || errno != ENOENT ? record : text_copy("");
}

bool history_holds(const struct guard *guard, const char *path, const struct content *version)
{
	auto_free char *work_tree = NULL, *git_dir = repository_around(path, &work_tree);
	auto_free char *record = read_record(guard);

	/* A repository that was made in this run can have anything in it. */
	if (!git_dir || !record || version->large || repository_is_new(guard, path))
		return false;

	auto_index file = index_file_load(git_dir);
	auto_free char *blob = content_blob_id(version, repository_id_size(git_dir));
	const struct index_entry *entry = index_find(&file.index, path_below(path, work_tree));
	auto_free char *staged = entry ? index_id(&file.index, entry) : NULL;

	if (text_equal(staged, blob) && !is_noted(record, "staged", blob))
		return true;
	return !is_noted(record, "loose", blob) &&
	       outside_history(guard, git_dir, path_below(path, work_tree), blob);
}

/* Returns 1 or 0, or -1 if the pack's index cannot be read. */
static int pack_has(const char *path, const char *id)
{
	auto_close int fd = file_open(AT_FDCWD, path, O_RDONLY);
	unsigned char wanted[ID_SHA256] = { 0 }, found[ID_SHA256];
	size_t size = strlen(id) / 2;
	uint32_t head[PACK_INDEX_HEADER / 4];

	if (size > ID_SHA256 || pread(fd, head, sizeof head, 0) != sizeof head ||
	    memcmp(head, "\377tOc\0\0\0\2", 8) != 0)
		return -1;
	for (size_t i = 0; i < size; i++)
		wanted[i] = (unsigned char)strtoul((char[]){ id[2 * i], id[2 * i + 1], '\0' }, NULL,
						   16);

	/* The same search as git's, so that an index that is out of order hides nothing. */
	size_t low = *wanted ? ntohl(head[1 + *wanted]) : 0, high = ntohl(head[2 + *wanted]);

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (pread(fd, found, size, (off_t)(PACK_INDEX_HEADER + middle * size)) !=
		    (ssize_t)size)
			return -1;

		int order = memcmp(found, wanted, size);

		if (!order)
			return 1;
		*(order < 0 ? &low : &high) = middle + (order < 0);
	}
	return 0;
}

/* A pack that is gone was repacked, and what it had can no longer be told apart. */
static bool is_sandboxes(const char *record, const char *id)
{
	for (const char *at = record; (at = strstr(at, "\npack ")); at++) {
		auto_free char *path =
			text_slice(at + strlen("\npack "), strcspn(at + strlen("\npack "), "\n"));

		if (pack_has(path, id))
			return true;
	}
	return is_noted(record, "loose", id);
}

static bool has_object(const char *common_dir, const char *id)
{
	auto_free char *loose = text_format("%s/objects/%.2s/%s", common_dir, id, id + 2);
	auto_free char *packs = path_join(common_dir, "objects/pack");
	strings names = file_names(AT_FDCWD, packs);
	struct stat status;
	bool found = file_status(AT_FDCWD, loose, &status) == 0;

	list_each (name, &names) {
		auto_free char *path = path_join(packs, *name);

		found = found || (text_ends_with(path, ".idx") && pack_has(path, id) > 0);
	}
	strings_free(&names);
	return found;
}

/* For each commit: a line that names nothing, the commit, each tree on the way, and the file. */
static char *list_objects(const struct guard *guard, const char *git_dir, const char *name)
{
	auto_free char *common_dir = repository_common_dir(git_dir);
	auto_close int out_fd = file_in_memory("", 0);
	struct buffer format = { 0 }, ids = { 0 };
	struct mount row = { MOUNT_READ_ONLY, common_dir, common_dir };

	buffer_add_text(&format, "%H%n%T");
	for (const char *end = name; *end; end += *end == '/') {
		end = strchrnul(end, '/');
		buffer_format(&format, "%%n%%H:%.*s", (int)(end - name), name);
	}

	auto_free char *text = format.data;
	struct confined_git git = {
		guard->host,  { &row, 1 }, { (const char *[]){ git_dir, text, NULL }, 2 },
		script,	      -1,	   out_fd,
		GIT_TIMEOUT_S
	};

	if (git_confined(&git, UNREPORTED) == 0 && lseek(out_fd, 0, SEEK_SET) == 0)
		file_read(out_fd, RECORD_SIZE_MAX, &ids);
	return buffer_take(&ids);
}

bool history_search(const struct guard *guard, const char *git_dir, const char *name,
		    const char *blob)
{
	auto_free char *common_dir = repository_common_dir(git_dir), *record = read_record(guard);

	if (!record || strpbrk(name, "%\r\n") || strlen(blob) < (size_t)2 * ID_SHA1 ||
	    !has_object(common_dir, blob) || is_sandboxes(record, blob))
		return false;

	auto_free char *ids = list_objects(guard, git_dir, name);
	strings lines = text_split(ids, "\n");
	size_t per_commit = 4;
	bool found = false;

	for (const char *at = name; (at = strchr(at, '/')); at++)
		per_commit++;
	/* Another sandbox may have written more while git ran. */
	free(record);
	record = read_record(guard);
	for (size_t end = per_commit; record && end <= lines.count && !found; end += per_commit) {
		found = text_equal(lines.items[end - 1], blob);
		for (size_t i = end - per_commit + 1; i < end && found; i++)
			found = !is_sandboxes(record, lines.items[i]);
	}
	strings_free(&lines);
	return found;
}
