/*
 * Decides which files of the agent's transcripts are this project's, and mirrors those. The host's
 * directory is never mounted: it holds other projects' conversations, and the host's agent would
 * follow a link that the sandbox left there.
 *
 * A transcript, UUID.jsonl, says itself where it took place. Where the agent keeps a directory for
 * each slug, UUID/ goes with it, and all else (memory/) goes with the slug, if that is only ours.
 */
#include <string.h>
#include <sys/param.h>

#include "agent/claim.h"
#include "agent/files.h"
#include "agent/job.h"
#include "agent/mirror.h"
#include "agent/outside.h"
#include "agent/slug.h"
#include "agent/transcript.h"
#include "base/path.h"
#include "plan/agent_stamp.h"
#include "store/running.h"

#define RECORD "shared.json"
#define SUFFIX ".jsonl"

enum {
	RECORD_FORMAT = 1,
	PASSES_MAX = 3,
	UUID_LENGTH = 36,
	DEPTH_MAX = 12,
	ENTRIES_MAX = 1000000,
};

enum owner {
	OWNER_UNKNOWN,
	OWNER_PROJECT,
	OWNER_OTHER,
	/* The sandbox's version is not fit to cross. */
	OWNER_SANDBOX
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
	/* The directory that each transcript names, by its stamp entry, to save reading it again.
	 */
	json_t *read_before, *read;
	/* What goes into the ranked part of the stamp. */
	LIST(struct watched) ranked;
	size_t visited;
	/* The first failure. The rest of the files still cross. */
	bool failed;
	struct error *err;
};

/* One directory, on both sides. */
struct place {
	const char *path;
	int depth;
	/* Every launch looks at it, however long ago it changed. */
	bool always_watched;
	int fds[2];
	strings names;
	/* When the latest change in it or below it was. */
	int64_t modified;
};

static char *entry_for(const struct pass *pass, enum side side, const char *path)
{
	auto_free char *whole = path_join(pass->roots[side], path);

	return stamp_entry(whole);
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

/* NULL if it names none, as when its first lines are yet to come. */
static const char *directory_of(struct pass *pass, const struct place *place, const char *name,
				enum side side, const struct stat *status)
{
	if (!S_ISREG(status->st_mode))
		return NULL;

	const char *entry = entry_for(pass, side, path_in(place, name));
	const char *project = pass->work->host.project;
	const char *cwd = json_string_value(json_object_get(pass->read_before, entry));

	/* An agent without slugs lists a conversation where its latest turn took place. */
	if (!cwd &&
	    !(cwd = transcript_directory(place->fds[side], name, pass->slug ? NULL : project)))
		cwd = "";
	json_object_set_new(pass->read, entry, json_string(cwd));
	if (!*cwd || path_below(cwd, project))
		list_add(&pass->ranked,
			 (struct watched){ entry, files_nanoseconds(status->st_mtim) });
	return *cwd ? cwd : NULL;
}

/* A transcript that the project has had names a directory elsewhere now. */
static void withdraw(struct pass *pass, const char *path, const char *cwd,
		     const struct stat status[2])
{
	running_list running = running_find(&pass->work->host, false);

	/* If no sandbox was running, the user has taken the conversation there. */
	if (running.count && status[SIDE_HOST].st_ctime >= running.items->started &&
	    files_set_aside(pass->mirror.root_fds[SIDE_HOST], path, "moved") == 0) {
		say("%s/%s now claims to be from %s, so .moved-%ju was added to its name",
		    pass->roots[SIDE_HOST], path, cwd, (uintmax_t)status[SIDE_HOST].st_ino);
		pass->mirror.changed = true;
	}
	if (mirror_is_linked(status)) {
		files_remove(pass->mirror.root_fds[SIDE_SANDBOX], path);
		pass->mirror.changed = true;
	}
	list_each (each, &running)
		close(each->dir_fd);
}

static enum owner owner_on_host(struct pass *pass, const struct place *place, const char *name,
				const struct stat status[2])
{
	const char *path = path_in(place, name);
	const char *cwd = directory_of(pass, place, name, SIDE_HOST, &status[SIDE_HOST]);
	json_t *known = json_object_get(pass->mirror.before, path);

	if (cwd && !path_below(cwd, pass->work->host.project)) {
		if (known)
			withdraw(pass, path, cwd, status);
		return OWNER_OTHER;
	}
	/* It stays on record whatever the sandbox does to its own name for it. */
	if (known) {
		json_object_set(pass->mirror.shared, path, known);
		return OWNER_PROJECT;
	}
	if (!cwd)
		return OWNER_UNKNOWN;
	return claim_contradicts(pass->work, path, cwd) ? OWNER_OTHER : OWNER_PROJECT;
}

static enum owner owner_in_sandbox(struct pass *pass, const struct place *place, const char *name,
				   const struct stat *status)
{
	const char *cwd = directory_of(pass, place, name, SIDE_SANDBOX, status);

	if (!cwd)
		return OWNER_UNKNOWN;
	if (!path_below(cwd, pass->work->host.project))
		return OWNER_SANDBOX;
	if (!pass->slug || text_equal(place->path, pass->slug))
		return OWNER_PROJECT;

	auto_free char *slug = slug_of(cwd);

	/* By naming project/x, the sandbox could put a conversation among those of project-x. */
	return text_equal(place->path, slug) && !slug_is_ambiguous(cwd) ? OWNER_PROJECT
									: OWNER_SANDBOX;
}

static enum owner find_owner(struct pass *pass, const struct place *place, const char *name)
{
	struct stat status[2];

	if (!text_ends_with(name, SUFFIX))
		return OWNER_UNKNOWN;
	look_at(place, name, status);
	if (!status[SIDE_HOST].st_mode)
		return owner_in_sandbox(pass, place, name, &status[SIDE_SANDBOX]);

	enum owner owner = owner_on_host(pass, place, name, status);

	if (owner != OWNER_OTHER && !mirror_is_linked(status)) {
		const char *cwd =
			directory_of(pass, place, name, SIDE_SANDBOX, &status[SIDE_SANDBOX]);

		if (cwd && !path_below(cwd, pass->work->host.project))
			return OWNER_SANDBOX;
	}
	return owner;
}

static bool is_uuid(const char *name)
{
	return strlen(name) == UUID_LENGTH && strspn(name, "0123456789abcdef-") == UUID_LENGTH;
}

static void share_file(struct pass *pass, const char *path, const struct stat status[2], bool ours)
{
	bool fresh = text_ends_with(path, SUFFIX) && !json_object_get(pass->mirror.before, path);

	if (!ours && mirror_is_linked(status)) {
		files_remove(pass->mirror.root_fds[SIDE_SANDBOX], path);
		pass->mirror.changed = true;
	}
	if (!ours)
		return;
	for (int side = 0; side < 2 && !mirror_is_linked(status); side++)
		list_add(&pass->work->stamp, entry_for(pass, side, path));
	if (((fresh && claim_make(pass->work, path) < 0) ||
	     mirror_file(&pass->mirror, path, status) < 0) &&
	    !pass->failed)
		pass->failed = error_errno(pass->err, "cannot share the transcript %s/%s",
					   pass->roots[SIDE_HOST], path) < 0;
}

static void open_place(const struct pass *pass, struct place *place)
{
	strings names = { 0 };

	for (int side = 0; side < 2; side++) {
		place->fds[side] =
			file_open(pass->mirror.root_fds[side], place->path, O_PATH | O_DIRECTORY);
		file_list(place->fds[side], &names);
	}
	strings_sort(&names);
	list_each (name, &names)
		if (!text_after(*name, FILES_DRAFT) &&
		    (name == names.items || strcmp(name[-1], *name) != 0))
			list_add(&place->names, *name);
}

static void visit(struct pass *pass, struct place *place, bool ours);

static void visit_entry(struct pass *pass, struct place *place, const char *name, bool ours,
			bool always_watched)
{
	struct place below = { path_in(place, name), place->depth + 1, always_watched };
	struct stat status[2];

	look_at(place, name, status);

	mode_t host = status[SIDE_HOST].st_mode, own = status[SIDE_SANDBOX].st_mode;
	/* The host's kind of file decides, and the sandbox's must agree. */
	enum side side = host ? SIDE_HOST : SIDE_SANDBOX;
	mode_t kind = status[side].st_mode & S_IFMT;

	if ((own && (own & S_IFMT) != kind) || ++pass->visited > ENTRIES_MAX)
		return;
	below.modified = files_nanoseconds(status[side].st_mtim);
	if (kind == S_IFREG)
		share_file(pass, below.path, status, ours);
	else if (kind == S_IFDIR && place->depth < DEPTH_MAX)
		visit(pass, &below, ours);
	place->modified = MAX(place->modified, below.modified);
}

static void visit_slug(struct pass *pass, struct place *place)
{
	bool only_ours =
		text_equal(place->path, pass->slug) && !slug_is_ambiguous(pass->work->host.project);
	json_auto_t *owners = json_object();

	list_each (name, &place->names) {
		enum owner owner = find_owner(pass, place, *name);

		json_object_set_new(owners, *name, json_integer(owner));
		only_ours &= owner != OWNER_OTHER;
	}
	list_each (name, &place->names) {
		auto_free char *transcript =
			text_format("%s%s", *name, text_ends_with(*name, SUFFIX) ? "" : SUFFIX);
		json_t *found = json_object_get(owners, transcript);
		enum owner owner = (enum owner)json_integer_value(found);

		/* A name that can be guessed is not to be claimed, as by writing memory.jsonl. */
		if (owner == OWNER_PROJECT && !text_equal(transcript, *name) && !is_uuid(*name))
			owner = OWNER_UNKNOWN;
		if (owner == OWNER_PROJECT || owner == OWNER_UNKNOWN)
			visit_entry(pass, place, *name, owner == OWNER_PROJECT || only_ours,
				    only_ours && !found && !is_uuid(*name));
	}
}

static void visit(struct pass *pass, struct place *place, bool ours)
{
	const char *entries[] = { entry_for(pass, SIDE_HOST, place->path),
				  entry_for(pass, SIDE_SANDBOX, place->path) };

	open_place(pass, place);
	if (pass->slug && place->depth == 1) {
		visit_slug(pass, place);
	} else {
		list_each (name, &place->names) {
			if (!pass->slug)
				ours = find_owner(pass, place, *name) == OWNER_PROJECT;
			if (!pass->slug || place->depth ||
			    slug_may_be_in(*name, pass->work->host.project))
				visit_entry(pass, place, *name, ours,
					    pass->slug && place->always_watched);
		}
	}
	/* A directory ranks before all that is in it. */
	place->modified += place->modified < INT64_MAX;
	for (int side = 0; side < 2; side++) {
		if (place->always_watched)
			list_add(&pass->work->stamp, entries[side]);
		else if (place->fds[side] >= 0)
			list_add(&pass->ranked, (struct watched){ entries[side], place->modified });
		close(place->fds[side]);
	}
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
				   pass->mirror.shared, "read", pass->read);
	char *text = must(json_dumps(record, JSON_COMPACT));

	if (files_write(&(struct buffer){ text, strlen(text) }, work->dir_fd, RECORD, 0600) < 0)
		return error_errno(err, "cannot write %s/" RECORD, work->job.directory);
	if (pass->ranked.count)
		qsort(pass->ranked.items, pass->ranked.count, sizeof(struct watched), newest_first);
	list_add(&work->stamp, STAMP_RANKED);
	list_each (watched, &pass->ranked)
		list_add(&work->stamp, watched->entry);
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
		pass.read = json_object_get(record, "read");
	}
	/* What a pass changes puts its own stamp out of date, so the last one should change
	 * nothing. */
	for (int i = 0; i < PASSES_MAX && (!i || pass.mirror.changed); i++) {
		pass.mirror.before = pass.mirror.shared;
		pass.mirror.shared = json_object();
		pass.mirror.changed = false;
		pass.read_before = pass.read;
		pass.read = json_object();
		pass.visited = pass.ranked.count = work->stamp.count = 0;
		visit(&pass, &(struct place){ "", .always_watched = true }, false);
	}
	announce(&pass);
	return save(&pass, err) < 0 || pass.failed ? -1 : 0;
}
