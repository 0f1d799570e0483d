#include "undo/take.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/progress.h"
#include "undo/look.h"

enum {
	/* Git may be writing objects meanwhile. Each try stores only what has changed since the
	 * last. */
	TRIES = 4
};

/* What has become of the object files that the previous checkpoint had. */
enum objects_state {
	OBJECTS_ALL_THERE,
	OBJECTS_SOME_GONE,
	/* One was overwritten or cannot be read, so no file's content is left to git. */
	OBJECTS_UNSOUND,
};

struct taking {
	const struct side *project;
	struct moment *moment;
	const entry_list *previous;
	enum take_extent extent;
	struct contents contents;
	size_t files_made;
	uint64_t bytes_stored;
	enum objects_state objects;
	struct error *err;
};

/* Whether the version is still the file in the project. */
static bool is_unsaved(const struct taking *taking, const struct snapshot_entry *entry)
{
	return entry->version.path && entry->version.fd != taking->contents.dir_fd;
}

static bool is_guarded(const struct taking *taking, const char *path)
{
	list_each (directory, &taking->moment->record.guarded)
		if (path_below(path, *directory))
			return true;
	return false;
}

static bool link_object(struct taking *taking, struct snapshot_entry *entry)
{
	int contents_fd = taking->contents.dir_fd;
	auto_close int parent_fd = side_open_parent(taking->project, entry->path);
	auto_free char *name = text_format("%s%zu", taking->contents.prefix, ++taking->files_made);
	struct stat status;

	unlinkat(contents_fd, name, 0);
	if (linkat(parent_fd, path_name(entry->path), contents_fd, name, 0) < 0 ||
	    fstatat(contents_fd, name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
	    !S_ISREG(status.st_mode))
		return false;
	entry->version = (struct version){ status.st_mode, status.st_size, .path = take_text(&name),
					   .fd = contents_fd };
	/* Linking has moved the change time. */
	entry_set_status(entry, &status);
	return true;
}

static void leave_out(struct snapshot_entry *entry)
{
	entry->flags |= ENTRY_LEFT_OUT;
	entry->version = (struct version){ entry->version.mode, entry->version.size };
}

/* A large project's is written anew at each commit, and packs to a third. */
static bool is_index(const struct snapshot_entry *entry)
{
	return text_ends_with(entry->path, ".git/index") &&
	       entry->version.size < VERSION_PACKED_MAX / 2;
}

static int store(struct taking *taking, struct snapshot_entry *entry)
{
	uint64_t limit = taking->moment->record.limits.total_bytes;
	int64_t pack_size = taking->contents.pack_size;
	auto_close int fd =
		side_open(taking->project, entry->path,
			  S_ISREG(entry->version.mode) ? O_RDONLY : O_PATH | O_NOFOLLOW);
	struct stat status;

	/* It is another user's, or has gone or been replaced since the walk. */
	if (fd < 0 || fstat(fd, &status) < 0 || (status.st_mode ^ entry->version.mode) & S_IFMT) {
		leave_out(entry);
		if (fd >= 0 || errno != EACCES)
			entry->version.mode = 0;
		return 0;
	}
	if (status.st_size > VERSION_SMALL_MAX)
		taking->bytes_stored += (uint64_t)status.st_blocks * 512;
	if (taking->bytes_stored > limit && taking->extent == TAKE_NOTHING_NEW) {
		leave_out(entry);
		return 0;
	}
	if (taking->bytes_stored > limit)
		return error_set(
			taking->err,
			"the project has more than %s that git does not have; ignore what is generated, or raise 'size' in [undo]",
			text_size(limit));
	taking->files_made++;
	if ((is_index(entry)
		     ? contents_pack(&taking->contents, &entry->version)
		     : contents_add(&taking->contents, taking->files_made, &entry->version)) < 0)
		return error_errno(taking->err, "cannot save %.4000s in %s", entry->path,
				   taking->moment->blobs.contents);
	taking->bytes_stored += (uint64_t)(taking->contents.pack_size - pack_size);
	return 0;
}

static int save(struct taking *taking, struct snapshot_entry *entry)
{
	const struct snapshot_entry *was = snapshot_find(taking->previous, entry->path);
	mode_t mode = entry->version.mode;

	progress_step();
	if (was && was->version.path && version_same_content(&was->version, &entry->version) == 1) {
		entry->version = was->version;
		entry->version.mode = mode;
		return 0;
	}
	/* Only an object's name stands for its content; git may write an .idx or .keep anew. */
	if (was && entry->flags & ENTRY_OBJECTS && !text_ends_with(entry->path, ".keep") &&
	    was->inode == entry->inode)
		taking->objects = OBJECTS_UNSOUND;
	if (entry->flags & ENTRY_OBJECTS && is_guarded(taking, entry->path) &&
	    link_object(taking, entry))
		return 0;
	if (taking->extent == TAKE_NOTHING_NEW && !was && !strstr(entry->path, ".git/")) {
		leave_out(entry);
		return 0;
	}
	return store(taking, entry);
}

static int save_all(struct taking *taking, unsigned flags)
{
	list_each (entry, &taking->moment->entries)
		if ((entry->flags & flags) == flags && is_unsaved(taking, entry) &&
		    save(taking, entry) < 0)
			return -1;
	return 0;
}

static void judge_objects(struct taking *taking)
{
	for (struct pairing pair = { taking->previous, &taking->moment->entries };
	     pairing_next(&pair);) {
		const struct snapshot_entry *was = pair.a, *now = pair.b;

		if (now && now->flags & ENTRY_OBJECTS && now->flags & ENTRY_LEFT_OUT &&
		    now->version.mode)
			taking->objects = OBJECTS_UNSOUND;
		if (taking->objects == OBJECTS_ALL_THERE && was && was->flags & ENTRY_OBJECTS &&
		    was->version.path &&
		    !(now && now->flags & ENTRY_OBJECTS &&
		      text_equal(was->version.path, now->version.path)))
			taking->objects = OBJECTS_SOME_GONE;
	}
}

static void take_from_project(const struct taking *taking, struct snapshot_entry *entry)
{
	struct stat status = { .st_mode = entry->version.mode,
			       .st_size = entry->version.size,
			       .st_blocks = entry->version.size / 512 };

	entry->version = version_of(taking->project, entry->path, &status);
	if (look_is_too_large(&taking->moment->record, &status))
		leave_out(entry);
}

/* What an alternate has, the checkpoint would lack. */
static bool keeps_all_objects(const struct taking *taking, const struct tracked_files *tracked)
{
	const entry_list *entries = &taking->moment->entries;
	const struct snapshot_entry *objects = snapshot_find(entries, tracked->objects);
	auto_free char *alternates = path_join(tracked->objects, "info/alternates");

	return taking->objects != OBJECTS_UNSOUND && objects && objects->flags == ENTRY_OBJECTS &&
	       !snapshot_find(entries, alternates);
}

static void check_blobs(const struct taking *taking, struct tracked_files *tracked)
{
	struct snapshot_entry *entries = taking->moment->entries.items;
	bool kept = keeps_all_objects(taking, tracked);

	list_each (position, &tracked->known)
		if (!kept || taking->objects != OBJECTS_ALL_THERE)
			tracked_ask(tracked, *position, entries[*position].version.id);
	list_each (position, &tracked->asked)
		if (tracked_answer(tracked) != entries[*position].version.size || !kept)
			take_from_project(taking, &entries[*position]);
}

static bool objects_have_changed(const struct taking *taking)
{
	struct stat status;

	list_each (entry, &taking->moment->entries)
		if (entry->flags == ENTRY_OBJECTS && S_ISDIR(entry->version.mode) &&
		    (side_status(taking->project, entry->path, &status) < 0 ||
		     clock_ns(status.st_mtim) != entry->modified_ns))
			return true;
	return false;
}

static int take_once(struct taking *taking)
{
	struct look look = { taking->project, taking->moment, taking->previous };
	entry_list *entries = &taking->moment->entries;
	size_t kept = 0;

	progress_begin("taking a checkpoint");
	if (look_at_project(&look, taking->err) < 0)
		return -1;
	progress_begin("saving a checkpoint");
	if (save_all(taking, ENTRY_OBJECTS) < 0)
		return -1;
	judge_objects(taking);
	list_each (tracked, &look.tracked)
		check_blobs(taking, tracked);
	if (save_all(taking, 0) < 0)
		return -1;
	list_each (entry, entries) {
		entry->version.blobs = &taking->moment->blobs;
		if (entry->version.mode)
			entries->items[kept++] = *entry;
	}
	entries->count = kept;
	return 0;
}

struct moment *take_checkpoint(const struct side *project, const struct checkpoint *record,
			       const struct moment *previous, enum take_extent extent,
			       struct error *err)
{
	struct moment *moment = moment_new(project->host, record);
	struct taking taking = { project, moment, &previous->entries, extent, .err = err };
	entry_list last_try;

	moment->record.number = previous->record.number + 1;
	taking.contents = (struct contents){ lists_contents_fd(project->host),
					     text_format("%" PRIu64 "-", moment->record.number) };
	for (int try = 1;; try++) {
		if (take_once(&taking) < 0)
			return NULL;
		if (!objects_have_changed(&taking) || try == TRIES)
			break;
		last_try = moment->entries;
		taking.previous = &last_try;
		if (taking.objects == OBJECTS_ALL_THERE)
			taking.objects = OBJECTS_SOME_GONE;
	}
	if (contents_finish(&taking.contents, taking.files_made) < 0) {
		error_errno(err, "cannot write in %s", moment->blobs.contents);
		return NULL;
	}
	return lists_write(moment, previous, err) < 0 ? NULL : moment;
}

struct moment *take_glance(const struct side *project, const struct checkpoint *record,
			   const struct moment *previous, struct error *err)
{
	struct look look = { project, moment_new(project->host, record), &previous->entries,
			     .passing = true };

	progress_begin("looking for changes");
	return look_at_project(&look, err) < 0 ? NULL : look.moment;
}

int take_own_copies(const struct host *host, struct error *err)
{
	int fd = lists_contents_fd(host);
	strings names = file_names(fd, ".");
	struct stat status;

	progress_begin("copying the history that checkpoints have");
	list_each (name, &names) {
		if (fstatat(fd, *name, &status, AT_SYMLINK_NOFOLLOW) < 0 || status.st_nlink == 1)
			continue;

		struct version object = { S_IFREG | 0600, status.st_size, .path = *name, .fd = fd };

		progress_step();
		if (version_replace(&object, fd, *name) < 0)
			return error_errno(err, "cannot copy the history into %s", host->state_dir);
	}
	return 0;
}
