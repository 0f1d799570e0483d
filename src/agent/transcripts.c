/*
 * Mirrors this project's part of the agent's transcripts. The host's directory is never mounted:
 * it holds other projects' conversations, and the host's agent would follow a link that the
 * sandbox left there.
 *
 * Where the agent keeps a directory for each slug, UUID/ goes with the transcript UUID.jsonl, and
 * all else (memory/) goes with the slug, if that is only ours.
 */
#include <string.h>
#include <sys/param.h>

#include "agent/files.h"
#include "agent/outside.h"
#include "agent/owner.h"
#include "agent/slug.h"
#include "agent/stamp.h"
#include "base/clock.h"
#include "base/path.h"

#define RECORD "shared.json"

enum {
	RECORD_FORMAT = 1,
	PASSES_MAX = 3,
	UUID_LENGTH = 36,
	DEPTH_MAX = 12,
	ENTRIES_MAX = 1000000,
};

static bool is_uuid(const char *name)
{
	return strlen(name) == UUID_LENGTH && strspn(name, "0123456789abcdef-") == UUID_LENGTH;
}

static void share_file(struct pass *pass, const char *path, const struct stat status[2], bool ours)
{
	bool fresh = text_ends_with(path, TRANSCRIPT_SUFFIX) &&
		     !json_object_get(pass->mirror.before, path);

	if (!ours && mirror_is_linked(status)) {
		files_remove(pass->mirror.root_fds[SIDE_SANDBOX], path);
		pass->mirror.changed = true;
	}
	if (!ours)
		return;
	for (enum side side = 0; side < 2 && !mirror_is_linked(status); side++)
		list_add(&pass->work->stamp, pass_entry(pass, side, path));
	if (((fresh && owner_claim(pass->work, path) < 0) ||
	     mirror_file(&pass->mirror, path, status) < 0) &&
	    !pass->failed)
		pass->failed = error_errno(pass->err, "cannot share the transcript %s/%s",
					   pass->roots[SIDE_HOST], path) < 0;
}

/* The record can hold only UTF-8, and no agent makes other names. */
static bool may_cross(const char *name)
{
	auto_free char *printable = text_printable(name);

	return text_equal(name, printable) && !text_after(name, FILES_DRAFT);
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
		if (may_cross(*name) && (name == names.items || strcmp(name[-1], *name) != 0))
			list_add(&place->names, *name);
}

static void visit(struct pass *pass, struct place *place, bool ours);

static void visit_entry(struct pass *pass, struct place *place, const char *name, bool ours,
			bool always_watched)
{
	struct place below = { path_join(place->path, name), place->depth + 1, always_watched };
	struct stat status[2];

	place_look(place, name, status);

	mode_t host = status[SIDE_HOST].st_mode, own = status[SIDE_SANDBOX].st_mode;
	/* The host's kind of file decides, and the sandbox's must agree. */
	enum side side = host ? SIDE_HOST : SIDE_SANDBOX;
	mode_t kind = status[side].st_mode & S_IFMT;

	if ((own && (own & S_IFMT) != kind) || ++pass->visited > ENTRIES_MAX)
		return;
	below.modified = clock_ns(status[side].st_mtim);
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
		enum owner owner = owner_find(pass, place, *name);

		json_object_set_new(owners, *name, json_integer(owner));
		only_ours &= owner != OWNER_OTHER;
	}
	list_each (name, &place->names) {
		auto_free char *transcript = text_format(
			"%s%s", *name,
			text_ends_with(*name, TRANSCRIPT_SUFFIX) ? "" : TRANSCRIPT_SUFFIX);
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
	const char *entries[] = { pass_entry(pass, SIDE_HOST, place->path),
				  pass_entry(pass, SIDE_SANDBOX, place->path) };

	open_place(pass, place);
	if (pass->slug && place->depth == 1) {
		visit_slug(pass, place);
	} else {
		list_each (name, &place->names) {
			if (!pass->slug)
				ours = owner_find(pass, place, *name) == OWNER_PROJECT;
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
	list_sort(&pass->ranked, newest_first);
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

	settings_each (word, &work->rules, KEY_AGENT_REINDEX)
		list_add(&words, word->second);
	if (words.count && pass->mirror.gained[SIDE_SANDBOX])
		mknodat(work->dir_fd, AGENT_ARRIVED, S_IFREG | 0600, 0);
	if (words.count && pass->mirror.gained[SIDE_HOST])
		outside_await(
			outside_start(&work->host, &words, &(strings){ 0 }, false, UNREPORTED),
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
	/* What a pass changes makes its own stamp stale, so the last should change nothing. */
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
