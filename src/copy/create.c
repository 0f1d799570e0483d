#include "copy/create.h"

#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/progress.h"
#include "copy/ignore.h"
#include "copy/layer.h"
#include "git/repository.h"

/* An overlay is no snapshot and cannot be renamed, so a small ignored directory is copied. */
enum {
	/* A file counts as one, and one more for each of these. */
	WEIGHT_UNIT_BYTES = 32 << 10,
	SMALL_WEIGHT_MAX = 256,
	/* When the small ones add up to this, only tiny ones follow. */
	SMALL_TOTAL_MAX = 1024,
	TINY_WEIGHT_MAX = 32,
	LAYERS_MAX = 2000,
};

enum role {
	/* Its content goes into the base too. */
	ROLE_SOURCE,
	/* The base only notes that it was there; the second lies in an ignored directory. */
	ROLE_IGNORED,
	ROLE_WITHIN_IGNORED,
	/* It lies in a git directory, of which the base knows nothing. */
	ROLE_GIT,
};

struct creation {
	struct copy *copy;
	bool overlays;
	repository_list repositories;
	size_t small_total;
	struct error *err;
};

static int add_children(struct creation *creation, const char *directory, enum role role,
			const struct ignore *outer);

/* What has gone meanwhile is simply not in the copy; what cannot be read is left out aloud. */
static int failed(struct creation *creation, const char *path)
{
	if (errno == ENOENT)
		return 0;
	if (errno != EACCES || !*path)
		return error_errno(creation->err, "cannot copy %s", *path ? path : "the project");
	progress_end();
	say("%s cannot be read, and is left out of the copy", path);
	progress_begin("copying the project");
	list_add(&creation->copy->record.excluded, path);
	return 0;
}

/* Stops counting once that is over `limit`. */
static size_t weigh(const struct side *side, const char *directory, size_t limit)
{
	child_list children;
	size_t weight = 0;

	if (side_list(side, directory, limit, &children) < 0 && errno == E2BIG)
		weight = limit + 1;
	list_each (child, &children) {
		weight += 1 + (size_t)child->status.st_size / WEIGHT_UNIT_BYTES;
		if (weight <= limit && S_ISDIR(child->status.st_mode))
			weight += weigh(side, child->path, limit - weight);
		free((void *)child->path);
	}
	free(children.items);
	return weight;
}

static bool becomes_layer(struct creation *creation, const struct child *directory)
{
	struct copy *copy = creation->copy;
	size_t limit = creation->small_total < SMALL_TOTAL_MAX ? SMALL_WEIGHT_MAX : TINY_WEIGHT_MAX;

	if (!creation->overlays || copy->record.layers.count == LAYERS_MAX)
		return false;

	size_t weight = weigh(&copy->real, directory->path, limit);

	if (weight > limit)
		return layer_add(copy, directory);
	creation->small_total += weight;
	return false;
}

/* The copy starts with no objects of its own, and reads the real ones as an alternate. */
static int borrow_objects(struct copy *copy, const struct child *objects)
{
	auto_free char *inside = record_objects_inside(copy->record.repositories.count);
	auto_free char *line = text_format("%s\n", inside);
	auto_close int fd = side_open(&copy->tree, objects->path, O_PATH);

	if (fd < 0 || mkdirat(fd, "info", 0755) < 0 || mkdirat(fd, "pack", 0755) < 0)
		return -1;
	list_add(&copy->record.repositories, path_parent(objects->path));
	return version_create(&(struct version){ S_IFREG | 0644, (int64_t)strlen(line), line }, fd,
			      "info/alternates", NULL);
}

/* A .git may be a file that points to a directory of another name, such as .bare. */
static bool is_git(const struct creation *creation, const struct child *child)
{
	list_each (repository, &creation->repositories)
		if (text_equal(path_below(repository->common_dir, creation->copy->host->project),
			       child->path))
			return true;
	return side_is_git(child->name);
}

/* Whether `child` has this name and is part of a git directory, unlike a branch of that name. */
static bool is_git_part(const struct child *child, const char *name, const child_list *siblings)
{
	return strcmp(child->name, name) == 0 && side_child(siblings, "HEAD") &&
	       side_child(siblings, "refs") && side_child(siblings, "config");
}

static int note(struct creation *creation, const struct child *child, enum role role,
		const struct version *version)
{
	struct copy *copy = creation->copy;
	struct stat status;

	if (role == ROLE_GIT)
		return 0;
	if (fstatat(copy->tree.root_fd, child->path, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return -1;
	return vault_add(&copy->base,
			 &(struct entry){ child->path, *version, role != ROLE_SOURCE,
					  (int64_t)status.st_ino, clock_ns(status.st_mtim),
					  clock_ns(status.st_ctim) });
}

/* The base is made from the tree, so the two agree even if the user is saving the file. */
static int add_file(struct creation *creation, const struct child *child, enum role role)
{
	const char *from = child->path, *to = child->path;
	int from_fd = side_locate(&creation->copy->real, &from);
	int to_fd = side_locate(&creation->copy->tree, &to);
	struct version version = version_of(from_fd, from, &child->status);
	struct timespec times[] = { child->status.st_atim, child->status.st_mtim };

	if (version_create(&version, to_fd, to, times) < 0)
		return failed(creation, child->path);
	version.fd = to_fd;
	if (note(creation, child, role, &version) < 0)
		return error_errno(creation->err, "cannot copy %s", child->path);
	return 0;
}

static int add_directory(struct creation *creation, const struct child *child, enum role role,
			 const struct ignore *ignore, const child_list *siblings)
{
	struct copy *copy = creation->copy;
	const char *to = child->path;
	int to_fd = side_locate(&copy->tree, &to);
	struct version version = version_of(to_fd, to, &child->status);
	struct timespec times[] = { child->status.st_atim, child->status.st_mtim };
	bool git = role == ROLE_GIT;
	enum role inner = role != ROLE_IGNORED	    ? role
			  : is_git(creation, child) ? ROLE_GIT
						    : ROLE_WITHIN_IGNORED;
	bool may_be_layer = git ? is_git_part(child, "lfs", siblings)
				: role == ROLE_IGNORED && inner != ROLE_GIT;

	if (mkdirat(to_fd, to, 0700) < 0 || note(creation, child, role, &version) < 0)
		return error_errno(creation->err, "cannot copy %s", child->path);
	if (git && is_git_part(child, "objects", siblings)) {
		if (borrow_objects(copy, child) < 0)
			return error_errno(creation->err, "cannot copy %s", child->path);
	} else if (!(may_be_layer && becomes_layer(creation, child)) &&
		   add_children(creation, child->path, inner, ignore) < 0) {
		return -1;
	}
	if (fchmodat(to_fd, to, version.mode & ACCESSPERMS, 0) < 0 ||
	    utimensat(to_fd, to, times, 0) < 0)
		return error_errno(creation->err, "cannot copy %s", child->path);
	return 0;
}

/* An empty one of the same kind takes its place, for the cover to lie on. */
static void add_stand_in(const struct copy *copy, const struct child *child)
{
	const char *to = child->path;
	int to_fd = side_locate(&copy->tree, &to);

	if (S_ISDIR(child->status.st_mode))
		mkdirat(to_fd, to, 0700);
	else
		mknodat(to_fd, to, S_IFREG | 0600, 0);
}

/* Some people keep their linked worktrees inside a bare repository. */
static bool is_work_tree(const struct side *side, const struct child *directory)
{
	auto_free char *path = path_join(directory->path, ".git");
	auto_close int fd = side_open(side, path, O_PATH);

	return fd >= 0;
}

static int add_child(struct creation *creation, const struct child *child, enum role role,
		     const struct ignore *ignore, const child_list *siblings)
{
	mode_t mode = child->status.st_mode;

	progress_step();
	if (record_excludes(&creation->copy->record, child->path)) {
		add_stand_in(creation->copy, child);
		return 0;
	}
	if (role == ROLE_SOURCE && (is_git(creation, child) || ignore_matches(ignore, child)))
		role = ROLE_IGNORED;
	if (role == ROLE_GIT && S_ISDIR(mode) && is_work_tree(&creation->copy->real, child))
		return 0;
	if (S_ISDIR(mode))
		return add_directory(creation, child, role, ignore, siblings);
	/* A lock that the host's git holds just now would never be released in the copy. */
	if (role == ROLE_GIT && text_ends_with(child->name, ".lock"))
		return 0;
	return S_ISREG(mode) || S_ISLNK(mode) ? add_file(creation, child, role) : 0;
}

static int add_children(struct creation *creation, const char *directory, enum role role,
			const struct ignore *outer)
{
	const struct side *real = &creation->copy->real;
	child_list children;
	int result = 0;

	if (side_list(real, directory, SIZE_MAX, &children) < 0)
		return failed(creation, directory);

	struct ignore ignore =
		role == ROLE_SOURCE ? ignore_enter(outer, real, directory, &children) : *outer;

	list_each (child, &children)
		if (result == 0)
			result = add_child(creation, child, role, &ignore, &children);
	free(children.items);
	return result;
}

int copy_create(struct copy *copy, bool overlays, struct error *err)
{
	struct creation creation = { copy, overlays, repository_find(copy->host), .err = err };
	struct ignore ignore = ignore_start(copy->host);
	const char *outside = copy->record.outside;
	struct stat status;

	copy->record.created_ns = clock_now_ns();
	if (stat(copy->host->project, &status) < 0 ||
	    mkdirat(copy->dir_fd, COPY_TREE, status.st_mode & ACCESSPERMS) < 0 ||
	    (outside && mkdirat(copy->dir_fd, COPY_GIT, 0755) < 0) ||
	    vault_create(&copy->base, copy->dir_fd, COPY_BASE) < 0)
		return error_errno(err, "cannot make a copy in %s", copy->path);
	progress_begin("copying the project");
	if (copy_open_sides(copy, err) < 0 ||
	    add_children(&creation, "", ROLE_SOURCE, &ignore) < 0 ||
	    (outside && add_children(&creation, outside, ROLE_GIT, &ignore) < 0))
		return -1;
	if (vault_finish(&copy->base, false) < 0)
		return error_errno(err, "cannot write %s/" COPY_BASE, copy->path);
	return record_save(copy->dir_fd, &copy->record, err);
}
