#include "undo/history.h"

#include <fnmatch.h>
#include <string.h>

#include "base/path.h"
#include "undo/refs.h"
#include "undo/staged.h"

enum {
	REFLOG_SIZE_MAX = 256 << 20
};

enum git_file {
	FILE_LOCK,
	FILE_OBJECT,
	FILE_REF,
	FILE_REFLOG,
	FILE_INDEX,
	FILE_SETTING,
	/* Git makes it again, or only notes what it last did. */
	FILE_CACHE,
	FILE_OTHER,
};

/* The first that matches counts. `*` matches slashes too. */
static const struct {
	const char *pattern;
	enum git_file kind;
} git_files[] = {
	{ "*.lock", FILE_LOCK },
	{ "objects/info/alternates", FILE_SETTING },
	{ "objects/info/*", FILE_CACHE },
	{ "objects/pack/multi-pack-index*", FILE_CACHE },
	{ "objects/*", FILE_OBJECT },
	{ "lfs/*", FILE_OBJECT },
	{ "sharedindex.*", FILE_OBJECT },
	{ "refs/*", FILE_REF },
	{ PACKED_REFS, FILE_REF },
	{ "logs/*", FILE_REFLOG },
	{ "worktrees/*/logs/*", FILE_REFLOG },
	{ "index", FILE_INDEX },
	{ "worktrees/*/index", FILE_INDEX },
	{ "HEAD", FILE_SETTING },
	{ "worktrees/*/HEAD", FILE_SETTING },
	{ "config", FILE_SETTING },
	{ "reftable/*", FILE_SETTING },
	{ "*FETCH_HEAD", FILE_CACHE },
	{ "*ORIG_HEAD", FILE_CACHE },
	{ "*COMMIT_EDITMSG", FILE_CACHE },
	{ "info/refs", FILE_CACHE },
	{ "gc.*", FILE_CACHE },
	{ "*", FILE_OTHER },
};

/* One repository's part of a rewind. */
struct rewinding {
	const struct rewind *rewind;
	const char *repository;
	/* Paths in it that belong to work trees outside the project, and their branches. */
	strings foreign;
	strings foreign_branches;
	/* Something outside the rewind may need the objects that were added. */
	bool keeps_objects;
	change_list *changes;
};

static enum git_file kind_of(const char *name)
{
	size_t i = 0;

	while (fnmatch(git_files[i].pattern, name, 0) != 0)
		i++;
	return git_files[i].kind;
}

static enum git_file kind_at(const struct comparison *changed, const char *path)
{
	const char *repository = compare_repository(changed, path);

	return repository ? kind_of(path_below(path, repository)) : FILE_OTHER;
}

bool history_is_worth_listing(const struct comparison *changed, const char *path)
{
	enum git_file kind = kind_at(changed, path);

	return kind != FILE_OBJECT && kind != FILE_REFLOG && kind != FILE_CACHE;
}

bool history_has_changed(const struct comparison *changed)
{
	list_each (change, &changed->git) {
		enum git_file kind = kind_at(changed, change->path);
		bool fetched = strstr(change->path, "/refs/remotes/") && change->after.mode;

		if (fetched || kind == FILE_CACHE || kind == FILE_LOCK ||
		    (!change->before.mode && (kind == FILE_OBJECT || change_is_directory(change))))
			continue;
		if (kind != FILE_INDEX || !staged_is_same(&change->before, &change->after))
			return true;
	}
	return false;
}

/* The file that the project has at `path`. */
static struct version current_at(const struct rewinding *rewinding, const char *path)
{
	const struct snapshot_entry *entry = snapshot_find(&rewinding->rewind->now->entries, path);

	return entry && !S_ISDIR(entry->version.mode) ? entry->version : (struct version){ 0 };
}

static void put(const struct rewinding *rewinding, const char *path, struct version wanted)
{
	list_add(rewinding->changes, (struct change){ path, current_at(rewinding, path), wanted });
}

static void put_text(const struct rewinding *rewinding, const char *name, const char *text)
{
	const char *path = path_join(rewinding->repository, name);
	mode_t mode = current_at(rewinding, path).mode;

	put(rewinding, path,
	    (struct version){ S_ISREG(mode) ? mode : S_IFREG | 0644, (int64_t)strlen(text), text });
}

static void add_foreign_head(struct rewinding *rewinding, const char *head)
{
	char *text = refs_read_file(&rewinding->rewind->now->entries, rewinding->repository, head);
	const char *branch = text ? text_after(text_trim(text), "ref: ") : NULL;

	if (!branch)
		return;
	list_add(&rewinding->foreign_branches, branch);
	list_add(&rewinding->foreign, path_join("logs", branch));
}

/* worktrees/NAME/gitdir names the .git of a linked work tree. The first one has the top for itself.
 */
static void find_foreign(struct rewinding *rewinding)
{
	const struct rewind *rewind = rewinding->rewind;
	const char *project = rewind->merge->project->host->project;
	bool project_is_linked = false;

	list_each (entry, &rewind->now->entries) {
		const char *name = path_below(entry->path, rewinding->repository);

		if (!name || fnmatch("worktrees/*/gitdir", name, FNM_PATHNAME) != 0)
			continue;

		char *own = path_parent(name),
		     *text = refs_read_file(&rewind->from->entries, rewinding->repository, name);

		text = text ? text
			    : refs_read_file(&rewind->now->entries, rewinding->repository, name);

		const char *top = path_absolute(project, path_parent(entry->path));
		const char *place =
			path_below(path_absolute(top, text ? text_trim(text) : "/"), project);

		project_is_linked |= text_equal(place, ".git");
		if (!place) {
			list_add(&rewinding->foreign, own);
			add_foreign_head(rewinding, path_join(own, "HEAD"));
		}
	}
	if (project_is_linked && *rewinding->repository == '/') {
		strings_add(&rewinding->foreign, "HEAD", "index", "logs/HEAD", "[A-Z]*", "rebase-*",
			    "sequencer");
		add_foreign_head(rewinding, "HEAD");
	}
}

static bool is_foreign(const struct rewinding *rewinding, const char *name)
{
	list_each (pattern, &rewinding->foreign)
		if (fnmatch(*pattern, name, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
			return true;
	return false;
}

/* The lines of the old reflog, and then those that were added after the run. */
static int rewind_reflog(const struct rewinding *rewinding, struct change change,
			 struct version current, struct error *err)
{
	struct version *versions[] = { &change.before, &change.after, &current };
	struct buffer lines = { 0 };

	for (size_t i = 0; i < COUNT(versions); i++) {
		if (!S_ISREG(versions[i]->mode))
			versions[i]->bytes = "";
		else if (!version_load(versions[i], REFLOG_SIZE_MAX))
			return error_errno(err, "cannot read %s", change.path);
	}

	/* If the log has been expired or rewritten since, it stays as it is. */
	const char *added = text_after(current.bytes, change.before.bytes);

	if (!added || !S_ISREG(current.mode) ||
	    (change.after.size && text_after(added, change.after.bytes)))
		return 0;
	buffer_format(&lines, "%s%s", change.after.bytes, added);
	put(rewinding, change.path,
	    (struct version){ current.mode, (int64_t)lines.length, lines.data });
	return 0;
}

static bool is_saved_object(const struct snapshot_entry *entry)
{
	return entry && entry->flags == ENTRY_OBJECTS && S_ISREG(entry->version.mode);
}

static bool existed(const struct rewinding *rewinding)
{
	auto_free char *objects = path_join(rewinding->repository, "objects");

	return snapshot_find(&rewinding->rewind->from->entries, objects);
}

/* `change` leads back: its `after` is what is wanted. */
static int rewind_file(const struct rewinding *rewinding, const struct change *change,
		       struct error *err)
{
	const char *name = path_below(change->path, rewinding->repository);
	const struct snapshot_entry *old =
		snapshot_find(&rewinding->rewind->from->entries, change->path);
	struct version current = current_at(rewinding, change->path), merged;
	enum git_file kind = kind_of(name);
	int result = 1;

	if (S_ISREG(change->after.mode) && is_saved_object(old))
		return 0;
	if (kind == FILE_OBJECT && existed(rewinding) && !change->after.mode && !old) {
		if (!rewinding->keeps_objects)
			list_add(rewinding->rewind->afterwards, *change);
		return 0;
	}
	/* In a run that has not ended, a lock may be one that git still holds. */
	if ((kind == FILE_LOCK &&
	     (change->after.mode || rewinding->rewind->to == rewinding->rewind->now)) ||
	    (is_foreign(rewinding, name) && (current.mode || !change->after.mode)))
		return 0;
	if (change_is_directory(change) || kind == FILE_SETTING)
		list_add(rewinding->changes, *change);
	else if (kind == FILE_INDEX && (result = staged_merge(rewinding->rewind->merge, change,
							      &current, &merged, err)) > 0)
		put(rewinding, change->path, merged);
	else if (kind == FILE_INDEX)
		return result;
	else if (kind == FILE_OBJECT || version_same_content(&current, &change->before) == 1)
		put(rewinding, change->path, change->after);
	else if (kind == FILE_REFLOG)
		return rewind_reflog(rewinding, *change, current, err);
	return 0;
}

static bool is_ref_change(const struct rewinding *rewinding, const struct change *change)
{
	const char *name = path_below(change->path, rewinding->repository);

	return name && !change_is_directory(change) && kind_of(name) == FILE_REF;
}

static bool has_ref_change(const struct rewinding *rewinding, const change_list *changes)
{
	list_each (change, changes)
		if (is_ref_change(rewinding, change))
			return true;
	return false;
}

/* Writes packed-refs without the refs in the sorted list `gone`, if it has any of them. */
static void unpack_refs(const struct rewinding *rewinding, const ref_list *gone)
{
	char *rest = refs_read_file(&rewinding->rewind->now->entries, rewinding->repository,
				    PACKED_REFS);
	struct buffer kept = { 0 };
	bool dropping = false, dropped = false;

	for (char *line; (line = strsep(&rest, "\n")) && *line;) {
		if (*line != '^')
			dropping = strchr(line, ' ') && refs_value(gone, strchr(line, ' ') + 1);
		if (!dropping)
			buffer_format(&kept, "%s\n", line);
		dropped |= dropping;
	}
	if (dropped)
		put_text(rewinding, PACKED_REFS, buffer_take(&kept));
}

struct ref_states {
	ref_list from, to, now;
};

/* Returns whether the ref is to be removed. */
static bool rewind_ref(const struct rewinding *rewinding, const struct ref_states *refs,
		       const char *name)
{
	const char *wanted = refs_value(&refs->from, name), *left = refs_value(&refs->to, name);
	const char *current = refs_value(&refs->now, name),
		   *path = path_join(rewinding->repository, name);

	if (text_equal(wanted, left) || text_equal(wanted, current) ||
	    (current && strings_have(&rewinding->foreign_branches, name)))
		return false;
	if (!text_equal(current, left)) {
		/* Editors fetch by themselves. */
		if (!text_after(name, "refs/remotes/"))
			merge_conflict(rewinding->rewind->merge, path,
				       "moved by the run, and again since");
		return false;
	}
	if (wanted)
		put_text(rewinding, name, text_format("%s\n", wanted));
	else
		put(rewinding, path, (struct version){ 0 });
	return !wanted;
}

static void rewind_refs(const struct rewinding *rewinding, const change_list *backwards)
{
	const struct rewind *rewind = rewinding->rewind;
	const char *repository = rewinding->repository;
	struct ref_states refs = { refs_read(&rewind->from->entries, repository),
				   refs_read(&rewind->to->entries, repository),
				   refs_read(&rewind->now->entries, repository) };
	bool as_files = !has_ref_change(rewinding, &rewind->later->git);
	ref_list gone = { 0 };

	list_each (branch, &rewinding->foreign_branches) {
		const char *current = refs_value(&refs.now, *branch);

		as_files &= !current || text_equal(current, refs_value(&refs.from, *branch));
	}
	/* Where nobody else has moved a ref, even their files come back as they were. */
	if (as_files) {
		list_each (change, backwards)
			if (is_ref_change(rewinding, change))
				list_add(rewinding->changes, *change);
		return;
	}
	list_each (ref, &refs.from)
		rewind_ref(rewinding, &refs, ref->name);
	list_each (ref, &refs.to)
		if (!refs_value(&refs.from, ref->name) && rewind_ref(rewinding, &refs, ref->name))
			list_add(&gone, *ref);
	unpack_refs(rewinding, &gone);
}

/* The old refs may need any old object, and the host's git may have pruned some since the run. */
static void restore_objects(const struct rewinding *rewinding)
{
	const struct rewind *rewind = rewinding->rewind;

	for (struct pairing pair = { &rewind->from->entries, &rewind->now->entries };
	     pairing_next(&pair);) {
		const struct snapshot_entry *old = pair.a;

		if (old && is_saved_object(old) &&
		    !(pair.b &&
		      (pair.b->flags & ENTRY_LEFT_OUT || entry_same_status(old, pair.b))) &&
		    compare_repository(rewind->changed, old->path) == rewinding->repository)
			put(rewinding, old->path, old->version);
	}
}

static bool was_used_later(const struct rewinding *rewinding)
{
	const struct comparison *later = rewinding->rewind->later;

	list_each (change, &later->git) {
		const char *name = path_below(change->path, rewinding->repository);

		if (name && kind_of(name) != FILE_CACHE &&
		    (kind_of(name) != FILE_INDEX ||
		     !staged_is_same(&change->before, &change->after)))
			return true;
	}
	return false;
}

int history_rewind(const struct rewind *rewind, change_list *changes, struct error *err)
{
	change_list backwards = changes_reversed(&rewind->changed->git);
	bool has_changed = history_has_changed(rewind->changed);

	list_each (repository, &rewind->changed->repositories) {
		struct rewinding rewinding = { rewind, *repository, .changes = changes };

		if (!changes_below(&backwards, &(strings){ repository, 1 }).count)
			continue;
		if (!existed(&rewinding) && was_used_later(&rewinding))
			merge_conflict(
				rewind->merge, *repository,
				"a repository that the run made, and that has been used since");
		find_foreign(&rewinding);
		rewinding.keeps_objects =
			!has_changed || rewinding.foreign.count || was_used_later(&rewinding);
		if (has_changed)
			restore_objects(&rewinding);
		if (has_ref_change(&rewinding, &backwards))
			rewind_refs(&rewinding, &backwards);
		list_each (change, &backwards)
			if (compare_repository(rewind->changed, change->path) == *repository &&
			    !is_ref_change(&rewinding, change) &&
			    rewind_file(&rewinding, change, err) < 0)
				return -1;
	}
	return 0;
}

int history_check_locks(const struct merge *merge, const struct comparison *changed,
			struct error *err)
{
	list_each (step, &merge->steps) {
		if (!compare_repository(changed, step->path) ||
		    kind_at(changed, step->path) == FILE_OBJECT)
			continue;

		auto_free char *lock = text_format("%s.lock", step->path);
		struct stat status;

		/* One that the run left is removed by a step of its own. */
		if (side_status(merge->project, lock, &status) == 0 &&
		    !changes_find(&merge->steps, lock, false))
			return error_set(
				err,
				"nothing was changed, since git holds %s; let it finish, or remove that file if no git is running",
				lock);
	}
	return 0;
}
