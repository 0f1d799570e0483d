/* Where a work tree's git metadata is, found without git. Paths are real and absolute. */
#pragma once

#include "base/host.h"
#include "base/text.h"

struct repository {
	/* NULL for a bare repository. */
	const char *work_tree;
	const char *git_dir;
	/* Where config, hooks and objects are; `git_dir` except in a linked worktree. */
	const char *common_dir;
};

typedef LIST(struct repository) repository_list;

/* The project's own repository or, if it is none, those directly in it. */
repository_list repository_find(const struct host *host);

/*
 * Visits a git directory, those of its worktrees and submodules, and the directories between, each
 * before it is read.
 */
void repository_walk(const char *git_dir, void (*visit)(const char *path, void *context),
		     void *context);

/* Whether metadata outside the project names the work tree as its own. */
bool repository_points_back(const struct host *host, const struct repository *repository);

/*
 * The path that a gitfile, `commondir` or `gitdir` at `file` names, with links not yet followed.
 * Allocated; NULL if it names none.
 */
char *repository_pointer(const char *file, const char *content);
/* The real path that the file names, or NULL if nothing is there. */
const char *repository_follow(const char *file);
