#include "guard/scan.h"

#include <limits.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "git/repository.h"
#include "guard/index.h"
#include "guard/listing.h"
#include "guard/pattern.h"
#include "guard/plan.h"
#include "plan/resolve.h"

enum {
	/* Past this much content, files are known only by their stamps. */
	CONTENT_MAX = 256 << 20,
	/* What is in a git directory with a longer path might be out of the scan's reach. */
	GIT_DIR_LENGTH_MAX = PATH_MAX / 2
};

/* What is known of a path from the way to it. */
struct place {
	/* The remaining parts of the patterns that have matched so far. */
	strings paths;
	strings git_paths;
	/* If it is guarded, with all that is in it: its role. */
	enum role role;
	/* It is named as a git directory, whatever it holds. */
	bool git_dir;
	/* It lies in a .git, where git lets no work tree be, and where any link is suspect. */
	bool metadata;
	/* It lies in a `modules` there, where a submodule's name can lead git to any directory. */
	bool modules;
	bool packages;
	/* It lies among the refs or their logs. */
	bool refs;
};

/* A path to visit after the walk, because a guarded file leads there. */
struct lead {
	const char *path;
	struct place place;
};

struct walk {
	const struct site *site;
	const struct snapshot *baseline;
	enum scan_trust trust;
	struct scan *scan;
	struct listings *listings;
	/* The baseline's rules, by kind. */
	strings paths, git_paths, packages, skipped;
	/* The parts of all patterns. */
	strings parts;
	LIST(struct lead) leads;
	size_t content_left;
	struct error *err;
	bool failed;
};

static const struct {
	const char *name;
	enum role role;
} git_roles[] = {
	{ "config", ROLE_CONFIG },    { "config.worktree", ROLE_CONFIG },
	{ "opts", ROLE_CONFIG },      { "commondir", ROLE_COMMONDIR },
	{ "hooks", ROLE_HOOK },	      { "git-rebase-todo", ROLE_TODO },
	{ "todo", ROLE_TODO },	      { "strategy", ROLE_OPTION },
	{ "apply-opt", ROLE_OPTION },
};

static const char *const git_names[] = { ".git", "HEAD",    "commondir", "objects",	 "refs",
					 "logs", "modules", "index",	 "sharedindex.*" };

bool scan_reaches(const struct host *host, const struct snapshot *baseline, const char *path)
{
	list_each (rule, &baseline->rules)
		if (rule->tag == RULE_OUTSIDE && path_below(path, rule->path))
			return true;
	return path_below(path, host->project) && !path_below(path, host->state_dir);
}

static bool has(const char *names, const char *name)
{
	for (const char *item = names; *item; item = listing_next(item))
		if (*item != LISTED_PLAIN && !strcasecmp(item + 1, name))
			return true;
	return false;
}

/* Whether `name` ends one of the patterns. Those that go on are added to `remaining`. */
static bool step(const strings *patterns, const char *name, strings *remaining)
{
	bool ended = false;

	list_each (pattern, patterns) {
		const char *rest = pattern_step(*pattern, name);

		if (rest && *rest)
			list_add(remaining, rest);
		ended |= rest && !*rest;
	}
	return ended;
}

static enum role git_role(const char *name)
{
	for (size_t i = 0; i < COUNT(git_roles); i++)
		if (!strcasecmp(name, git_roles[i].name))
			return git_roles[i].role;
	return ROLE_OTHER;
}

static struct place enter(const struct walk *walk, const struct place *parent, const char *item)
{
	const char *name = item + 1;
	struct place place = {
		.role = parent->role && parent->role != ROLE_HOOK ? ROLE_OTHER : parent->role,
		.metadata = parent->metadata,
		.modules = parent->modules,
		.packages = parent->packages,
		.refs = parent->refs,
	};

	if (*item == LISTED_PLAIN)
		return place;
	place.git_dir = !strcasecmp(name, ".git");
	place.metadata |= place.git_dir;
	place.modules |= parent->metadata && !strcasecmp(name, "modules");
	place.refs |= parent->git_dir && pattern_among("refs|logs", name, 0);
	place.packages |= step(&walk->packages, name, &(strings){ 0 });

	bool in_git = step(&parent->git_paths, name, &place.git_paths);
	bool in_tree = step(&parent->paths, name, &place.paths);

	in_git |= parent->git_dir && step(&walk->git_paths, name, &place.git_paths);
	/* A branch may have any name. */
	in_tree |= !parent->packages && !(parent->refs && parent->metadata) &&
		   step(&walk->paths, name, &place.paths);
	if (in_tree)
		place.role = ROLE_OTHER;
	else if (in_git && !place.role)
		place.role = git_role(name);
	else if (place.paths.count && !place.role && pattern_step("*.json", name))
		place.role = ROLE_JSON;
	return place;
}

/* Adds the file to the result. Returns it if what it points to is to be guarded as well. */
static const struct guard_entry *add_file(struct walk *walk, const char *path, enum role role)
{
	size_t limit = walk->content_left < SNAPSHOT_FILE_MAX ? 0 : SNAPSHOT_FILE_MAX;
	entry_list *files = &walk->scan->files;
	struct guard_entry entry;

	if (!entry_read(walk->site->project_fd, text_copy(path), limit, &entry))
		return NULL;
	entry.tag = (int)role;
	walk->content_left -= limit ? entry.length : 0;
	list_add(files, entry);
	if (walk->trust == SCAN_WARY &&
	    !entry_same(&entry, entries_find(&walk->baseline->files, path)))
		return NULL;
	return &files->items[files->count - 1];
}

static bool same_patterns(const strings *a, const strings *b)
{
	list_each (pattern, a)
		if (!strings_have(b, *pattern))
			return false;
	return a->count == b->count;
}

/* Notes that the absolute path `spelled` is guarded as `place` says, and so each link to it. */
static void follow(struct walk *walk, const char *spelled, struct place place)
{
	const struct host *host = walk->site->host;
	struct resolved resolved = resolve_path(spelled);

	list_each (link, &resolved.links)
		if (scan_reaches(host, walk->baseline, link->target) &&
		    !add_file(walk, guard_relative(host, link->target), ROLE_OTHER))
			return;
	if (resolved.failure || !scan_reaches(host, walk->baseline, resolved.path))
		return;

	const char *path = guard_relative(host, resolved.path);

	list_each (lead, &walk->leads)
		if (text_equal(lead->path, path) && lead->place.role == place.role &&
		    lead->place.git_dir == place.git_dir &&
		    same_patterns(&lead->place.paths, &place.paths) &&
		    same_patterns(&lead->place.git_paths, &place.git_paths))
			return;
	list_add(&walk->leads, (struct lead){ path, place });
}

/* `base` is where the hooks of `git_dir` run: its work tree, or itself when it has none. */
static void follow_hooks_path(struct walk *walk, const char *base, const char *git_dir)
{
	list_each (lesson, &walk->baseline->lessons) {
		if (lesson->tag != LESSON_HOOKS || *lesson->content == '/')
			continue;

		auto_free char *owner = site_path(walk->site, lesson->path);
		auto_free char *hooks = path_join(base, lesson->content);
		const char *below = path_below(git_dir, owner);

		if (below && (!owner[1] || !*below || text_after(below, "worktrees/")))
			follow(walk, hooks, (struct place){ .role = ROLE_HOOK });
	}
}

static void visit_file(struct walk *walk, const char *path, enum listed kind,
		       const struct place *place)
{
	enum role role = place->role ? place->role : place->git_dir ? ROLE_GITFILE : 0;
	bool on_the_way = place->paths.count || place->git_paths.count;

	if (kind == LISTED_LINK && (role || on_the_way || place->metadata)) {
		auto_free char *link = site_path(walk->site, path);

		follow(walk, link, *place);
		return;
	}
	if (!role)
		return;

	const struct guard_entry *entry = add_file(walk, path, role);

	if (!entry || (role != ROLE_GITFILE && role != ROLE_COMMONDIR))
		return;

	auto_free char *file = site_path(walk->site, path), *directory = path_parent(file);
	auto_free char *target = repository_pointer(file, entry->content);
	auto_free char *git_dir = target ? path_absolute("/", target) : NULL;

	if (target)
		follow(walk, target, (struct place){ .git_dir = true, .metadata = true });
	if (target && role == ROLE_GITFILE)
		follow_hooks_path(walk, directory, git_dir);
}

static void note_git_dir(struct walk *walk, const char *path)
{
	auto_free char *git_dir = site_path(walk->site, path), *parent = path_parent(git_dir);

	list_add(&walk->scan->git_dirs, text_copy(path));
	follow_hooks_path(walk, strcasecmp(path_name(git_dir), ".git") ? git_dir : parent, git_dir);
}

static size_t id_size_in(const struct walk *walk, const char *git_dir)
{
	const struct site *site = walk->site;

	list_each (lesson, &walk->baseline->lessons) {
		if (lesson->tag != LESSON_SHA256)
			continue;

		auto_free char *absolute = site_path(site, git_dir);
		auto_free char *pointer = path_join(absolute, "commondir");
		const char *common_dir = repository_follow(pointer);

		if (text_equal(lesson->path,
			       common_dir ? guard_relative(site->host, common_dir) : git_dir))
			return INDEX_SHA256;
	}
	return INDEX_SHA1;
}

/* An index is guarded only when it is not what git would have written. */
static bool is_forged_index(struct walk *walk, const char *git_dir, const char *path)
{
	size_t id_size = id_size_in(walk, git_dir);
	const char *note = id_size == INDEX_SHA1 ? "sha1" : "sha256";

	if (listings_has_note(walk->listings, path, note))
		return false;
	if (walk->trust == SCAN_TRUSTING) {
		listings_note(walk->listings, path, note);
		return false;
	}

	auto_close int fd = file_open(walk->site->project_fd, path, O_RDONLY);

	return !index_is_sound(fd, id_size);
}

/* The role of a file in a git directory that no pattern gives it. */
static enum role special_role(struct walk *walk, const char *git_dir, const char *path,
			      const char *item)
{
	if (pattern_step("index", item + 1) || pattern_step("sharedindex.*", item + 1))
		return *item == LISTED_LINK || is_forged_index(walk, git_dir, path) ? ROLE_INDEX
										    : 0;
	/* Without it, that is no git directory. */
	return !strcasecmp(item + 1, "HEAD") && strlen(git_dir) > GIT_DIR_LENGTH_MAX ? ROLE_OTHER
										     : 0;
}

static void visit_directory(struct walk *walk, const char *path, struct place place);

static void visit_names(struct walk *walk, const char *path, const char *names, struct place place)
{
	/* Git's own test, by which it finds a bare repository among the sources too. */
	place.git_dir |= has(names, "HEAD") &&
			 (has(names, "commondir") || (has(names, "objects") && has(names, "refs")));
	if (place.git_dir)
		note_git_dir(walk, path);
	for (const char *item = names; *item; item = listing_next(item)) {
		const char *name = item + 1;
		auto_free char *child = path_join(path, name);
		struct place inner = enter(walk, &place, item);
		bool store = place.git_dir && place.metadata && !place.modules &&
			     pattern_among("objects|lfs", name, 0);

		/* No tool can open a path that long. */
		if (strlen(child) >= PATH_MAX)
			continue;
		if (*item == LISTED_FILE || *item == LISTED_LINK) {
			if (place.git_dir && !inner.role)
				inner.role = special_role(walk, path, child, item);
			if (inner.role != ROLE_HOOK || !text_ends_with(name, ".sample"))
				visit_file(walk, child, (enum listed)item[0], &inner);
		} else if (!store && !strings_have(&walk->skipped, child)) {
			visit_directory(walk, child, inner);
		}
	}
}

/* Taking away its owner's rights must not hide a directory, so they are given back for a moment. */
static void visit_closed(struct walk *walk, const char *path, struct place place)
{
	auto_close int fd = file_open(walk->site->project_fd, path, O_PATH | O_DIRECTORY);
	auto_free char *handle = file_fd_path(fd);
	struct stat status;
	uint64_t stamp;

	if (fd < 0 || fstat(fd, &status) < 0 || chmod(handle, status.st_mode | 0500) < 0)
		return;

	const char *names = listings_get(walk->listings, path, true, &stamp);

	if (names)
		visit_names(walk, path, names, place);
	chmod(handle, status.st_mode);
}

static void visit_directory(struct walk *walk, const char *path, struct place place)
{
	uint64_t stamp = 0;
	const char *names = listings_get(walk->listings, path, place.role, &stamp);
	size_t git_dirs = walk->scan->git_dirs.count;

	if (names)
		visit_names(walk, path, names, place);
	else if (errno == EACCES)
		visit_closed(walk, path, place);
	else if (errno != ENOENT && errno != ENOTDIR && errno != ELOOP)
		walk->failed =
			error_errno(walk->err, "cannot search %s ([guard] skip leaves it out)",
				    site_path(walk->site, path));
	if (place.refs || (walk->scan->git_dirs.count > git_dirs && place.metadata))
		walk->scan->refs_stamp += stamp;
}

static void visit_leads(struct walk *walk)
{
	for (size_t i = 0; i < walk->leads.count; i++) {
		struct lead lead = walk->leads.items[i];
		struct stat status;

		if (lead.place.git_dir && !lead.place.role &&
		    strings_have(&walk->scan->git_dirs, lead.path))
			continue;
		if (file_status(walk->site->project_fd, lead.path, &status) < 0)
			continue;
		if (S_ISDIR(status.st_mode))
			visit_directory(walk, lead.path, lead.place);
		else
			visit_file(walk, lead.path, LISTED_FILE, &lead.place);
	}
}

static void read_rules(struct walk *walk)
{
	const struct host *host = walk->site->host;

	for (size_t i = 0; i < COUNT(git_names); i++)
		list_add(&walk->parts, git_names[i]);
	list_add(&walk->skipped, guard_relative(host, host->state_dir));
	list_each (rule, &walk->baseline->rules) {
		strings *list = rule->tag == RULE_PATH	     ? &walk->paths
				: rule->tag == RULE_GIT	     ? &walk->git_paths
				: rule->tag == RULE_PACKAGES ? &walk->packages
				: rule->tag == RULE_SKIP     ? &walk->skipped
							     : NULL;

		if (list)
			list_add(list, rule->path);
		if (!list || rule->tag == RULE_SKIP)
			continue;
		for (const char *part = rule->path; *part; part += *part == '/') {
			list_add(&walk->parts, part);
			part = strchrnul(part, '/');
		}
	}
}

int scan_project(const struct site *site, const struct snapshot *baseline, enum scan_trust trust,
		 struct scan *scan, struct error *err)
{
	struct walk walk = { site, baseline, trust, scan, .content_left = CONTENT_MAX, .err = err };

	*scan = (struct scan){ 0 };
	read_rules(&walk);
	walk.listings = listings_open(site, &walk.parts);
	visit_directory(&walk, "", (struct place){ 0 });
	list_each (rule, &baseline->rules)
		if (rule->tag == RULE_OUTSIDE)
			follow(&walk, rule->path,
			       (struct place){ .git_dir = true, .metadata = true });
	list_each (lesson, &baseline->lessons) {
		if (lesson->tag == LESSON_INCLUDE)
			follow(&walk, lesson->path, (struct place){ .role = ROLE_CONFIG });
		if (lesson->tag == LESSON_HOOKS && *lesson->content == '/')
			follow(&walk, lesson->content, (struct place){ .role = ROLE_HOOK });
	}
	visit_leads(&walk);
	listings_close(walk.listings);
	entries_sort(&scan->files);
	return walk.failed ? -1 : 0;
}
