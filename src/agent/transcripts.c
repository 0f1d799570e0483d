/*
 * Decides which files of the agent's transcripts are this project's, and mirrors those. The host's
 * directory is never mounted: it holds other projects' conversations, and the host's agent would
 * follow a link that the sandbox left there.
 *
 * A transcript, UUID.jsonl, says itself where it took place. Where the agent keeps a directory for
 * each slug, UUID/ goes with it, and all else (memory/) goes with the slug, if that is only ours.
 */
#include <string.h>

#include "agent/files.h"
#include "agent/job.h"
#include "agent/mirror.h"
#include "agent/outside.h"
#include "agent/slug.h"
#include "agent/transcript.h"
#include "base/path.h"
#include "plan/agent_stamp.h"

#define RECORD "shared.json"
#define SUFFIX ".jsonl"

enum {
	RECORD_FORMAT = 1,
	PASSES_MAX = 3,
	UUID_LENGTH = 36,
	DEPTH_MAX = 12,
	ENTRIES_MAX = 1000000,
	/* A launch looks at this many directories. News in older ones come with the next pass. */
	RECENT_MAX = 200,
};

enum owner {
	OWNER_UNKNOWN,
	OWNER_PROJECT,
	OWNER_OTHER
};

struct watched {
	const char *entry;
	int64_t modified;
};

struct pass {
	struct work *work;
	struct mirror mirror;
	const char *roots[2];
	/* The project's own slug; NULL if the agent does not use slugs. */
	const char *slug;
	/* The inodes of other projects' transcripts, by path, to save reading them again. */
	json_t *others_before, *others;
	LIST(struct watched) directories;
	size_t visited;
	/* The first failure. The rest of the files still cross. */
	bool failed;
	struct error *err;
};

/* One directory, on both sides. */
struct place {
	const char *path;
	int depth;
	int fds[2];
	strings names;
};

static void watch(struct pass *pass, enum side side, const char *path)
{
	list_add(&pass->work->stamp, stamp_entry(path_join(pass->roots[side], path)));
}

static const char *path_in(const struct place *place, const char *name)
{
	return *place->path ? path_join(place->path, name) : name;
}

static void look_at(const struct place *place, const char *name, struct stat status[2])
{
	for (int side = 0; side < 2; side++)
		if (fstatat(place->fds[side], name, &status[side], AT_SYMLINK_NOFOLLOW) < 0)
			status[side] = (struct stat){ 0 };
}

static enum owner find_owner(struct pass *pass, const struct place *place, const char *name)
{
	const char *path = path_in(place, name), *project = pass->work->host.project;
	struct stat status[2];

	look_at(place, name, status);
	if (mirror_is_linked(status))
		return OWNER_PROJECT;

	enum side side = status[SIDE_HOST].st_mode ? SIDE_HOST : SIDE_SANDBOX;
	json_auto_t *inode = json_integer((json_int_t)status[side].st_ino);
	bool known = json_equal(json_object_get(pass->others_before, path), inode);
	auto_free char *cwd = known ? NULL : transcript_directory(place->fds[side], name);

	if (!known && !cwd) {
		/* Its first lines may be yet to come. */
		watch(pass, side, path);
		return OWNER_UNKNOWN;
	}
	if (known || !path_below(cwd, project)) {
		if (side == SIDE_HOST)
			json_object_set(pass->others, path, inode);
		return side == SIDE_HOST ? OWNER_OTHER : OWNER_UNKNOWN;
	}

	auto_free char *slug = slug_of(cwd);

	if (side == SIDE_HOST || !pass->slug || text_equal(place->path, pass->slug))
		return OWNER_PROJECT;
	/* By naming project/x, the sandbox could put a conversation among those of project-x. */
	return text_equal(place->path, slug) && !slug_is_ambiguous(cwd) ? OWNER_PROJECT
									: OWNER_UNKNOWN;
}

static bool is_uuid(const char *name)
{
	return strlen(name) == UUID_LENGTH && strspn(name, "0123456789abcdef-") == UUID_LENGTH;
}

static void share_file(struct pass *pass, const char *path, const struct stat status[2], bool ours)
{
	if (!ours && mirror_is_linked(status)) {
		files_remove(pass->mirror.root_fds[SIDE_SANDBOX], path);
		pass->mirror.changed = true;
	}
	if (!ours)
		return;
	if (!mirror_is_linked(status)) {
		watch(pass, SIDE_HOST, path);
		watch(pass, SIDE_SANDBOX, path);
	}
	if (mirror_file(&pass->mirror, path, status) < 0 && !pass->failed)
		pass->failed = error_errno(pass->err, "cannot share the transcript %s/%s",
					   pass->roots[SIDE_HOST], path) < 0;
}

static void open_place(struct pass *pass, struct place *place, bool always_watched)
{
	strings names = { 0 };

	for (int side = 0; side < 2; side++) {
		const char *entry = stamp_entry(path_join(pass->roots[side], place->path));
		struct stat status;

		place->fds[side] =
			file_open(pass->mirror.root_fds[side], place->path, O_PATH | O_DIRECTORY);
		if (always_watched)
			list_add(&pass->work->stamp, entry);
		else if (place->fds[side] >= 0 && fstat(place->fds[side], &status) == 0)
			list_add(&pass->directories,
				 (struct watched){ entry, files_nanoseconds(status.st_mtim) });
		file_list(place->fds[side], &names);
	}
	strings_sort(&names);
	list_each (name, &names)
		if (!text_after(*name, FILES_DRAFT) &&
		    (name == names.items || strcmp(name[-1], *name) != 0))
			list_add(&place->names, *name);
}

static void visit(struct pass *pass, struct place place, bool ours, bool always_watched);

static void visit_entry(struct pass *pass, const struct place *place, const char *name, bool ours,
			bool always_watched)
{
	struct stat status[2];

	look_at(place, name, status);

	mode_t host = status[SIDE_HOST].st_mode, own = status[SIDE_SANDBOX].st_mode;
	/* The host's kind of file decides, and the sandbox's must agree. */
	mode_t kind = (host ? host : own) & S_IFMT;

	if ((own && (own & S_IFMT) != kind) || ++pass->visited > ENTRIES_MAX)
		return;
	if (kind == S_IFREG)
		share_file(pass, path_in(place, name), status, ours);
	else if (kind == S_IFDIR && place->depth < DEPTH_MAX)
		visit(pass, (struct place){ path_in(place, name), place->depth + 1 }, ours,
		      always_watched);
}

static void visit_slug(struct pass *pass, const struct place *place)
{
	bool only_ours =
		text_equal(place->path, pass->slug) && !slug_is_ambiguous(pass->work->host.project);
	json_auto_t *owners = json_object();

	list_each (name, &place->names) {
		enum owner owner = text_ends_with(*name, SUFFIX) ? find_owner(pass, place, *name)
								 : OWNER_UNKNOWN;

		if (owner != OWNER_UNKNOWN)
			json_object_set_new(owners, *name, json_boolean(owner == OWNER_PROJECT));
		only_ours &= owner != OWNER_OTHER;
	}
	list_each (name, &place->names) {
		auto_free char *transcript =
			text_format("%s%s", *name, text_ends_with(*name, SUFFIX) ? "" : SUFFIX);
		json_t *owned = json_object_get(owners, transcript);

		/* A name that can be guessed is not to be claimed, as by writing memory.jsonl. */
		if (json_is_true(owned) && !text_equal(transcript, *name) && !is_uuid(*name))
			owned = NULL;
		if (!json_is_false(owned))
			visit_entry(pass, place, *name, owned || only_ours, !owned && only_ours);
	}
}

static void visit(struct pass *pass, struct place place, bool ours, bool always_watched)
{
	open_place(pass, &place, always_watched);
	if (pass->slug && place.depth == 1) {
		visit_slug(pass, &place);
	} else {
		list_each (name, &place.names) {
			if (!pass->slug)
				ours = text_ends_with(*name, SUFFIX) &&
				       find_owner(pass, &place, *name) == OWNER_PROJECT;
			if (!pass->slug || place.depth ||
			    slug_may_be_in(*name, pass->work->host.project))
				visit_entry(pass, &place, *name, ours,
					    pass->slug && always_watched);
		}
	}
	close(place.fds[SIDE_HOST]);
	close(place.fds[SIDE_SANDBOX]);
}

static int newest_first(const void *a, const void *b)
{
	int64_t first = ((const struct watched *)a)->modified;
	int64_t second = ((const struct watched *)b)->modified;

	return (first < second) - (first > second);
}

/* A record is about these very directories, and says nothing of restored or recreated ones. */
static json_t *identify(const struct pass *pass)
{
	json_t *identity = json_pack("[i]", RECORD_FORMAT);

	for (int side = 0; side < 2; side++) {
		struct statx status = { 0 };

		statx(pass->mirror.root_fds[side], "", AT_EMPTY_PATH, STATX_INO | STATX_BTIME,
		      &status);
		json_array_append_new(identity, json_pack("[II]", (json_int_t)status.stx_ino,
							  (json_int_t)status.stx_btime.tv_sec));
	}
	return identity;
}

static int save(struct pass *pass, struct error *err)
{
	struct work *work = pass->work;
	json_t *record = json_pack("{so so so}", "about", identify(pass), "shared",
				   pass->mirror.shared, "others", pass->others);
	char *text = must(json_dumps(record, JSON_COMPACT));

	if (files_write(&(struct buffer){ text, strlen(text) }, work->dir_fd, RECORD, 0600) < 0)
		return error_errno(err, "cannot write %s/" RECORD, work->job.directory);
	if (pass->directories.count)
		qsort(pass->directories.items, pass->directories.count, sizeof(struct watched),
		      newest_first);
	for (size_t i = 0; i < pass->directories.count && i < RECENT_MAX; i++)
		list_add(&work->stamp, pass->directories.items[i].entry);
	return stamp_write(&work->job, &work->stamp, err);
}

/* For an agent that lists conversations from an index of its own. */
static void announce(const struct pass *pass)
{
	const struct work *work = pass->work;
	strings words = { 0 };
	struct error ignored;

	settings_each (word, &work->rules, KEY_AGENT_REINDEX)
		list_add(&words, word->second);
	if (words.count && pass->mirror.gained[SIDE_SANDBOX])
		mknodat(work->dir_fd, AGENT_ARRIVED, S_IFREG | 0600, 0);
	if (words.count && pass->mirror.gained[SIDE_HOST])
		outside_await(outside_start(&work->host, &words, &(strings){ 0 }, false, &ignored),
			      NULL, NULL);
}

int job_transcripts(struct work *work, struct error *err)
{
	const struct setting *rule = settings_last(&work->rules, KEY_AGENT_TRANSCRIPTS);
	struct pass pass = {
		work,
		.roots = { files_resolve(&work->host, rule->value),
			   path_join(work->job.directory, AGENT_FILES) },
		.slug = *rule->second ? slug_of(work->host.project) : NULL,
		.err = err,
	};

	if (!pass.roots[SIDE_HOST] || stamp_is_current(&work->job, NULL))
		return 0;
	pass.mirror.root_fds[SIDE_SANDBOX] = work->files_fd;
	pass.mirror.root_fds[SIDE_HOST] =
		file_make_directory(AT_FDCWD, pass.roots[SIDE_HOST], 0700);
	if (pass.mirror.root_fds[SIDE_HOST] < 0)
		return error_errno(err, "cannot share transcripts with %s", rule->value);

	const char *text = files_read(work->dir_fd, RECORD).data;
	json_t *record = text ? json_loads(text, 0, NULL) : NULL;

	if (json_equal(json_object_get(record, "about"), identify(&pass))) {
		pass.mirror.shared = json_object_get(record, "shared");
		pass.others = json_object_get(record, "others");
	}
	/* What a pass changes puts its own stamp out of date, so the last one should change
	 * nothing. */
	for (int i = 0; i < PASSES_MAX && (!i || pass.mirror.changed); i++) {
		pass.mirror.before = pass.mirror.shared;
		pass.mirror.shared = json_object();
		pass.mirror.changed = false;
		pass.others_before = pass.others;
		pass.others = json_object();
		pass.visited = pass.directories.count = work->stamp.count = 0;
		visit(&pass, (struct place){ "" }, false, true);
	}
	announce(&pass);
	return save(&pass, err) < 0 || pass.failed ? -1 : 0;
}
