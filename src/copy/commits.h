/*
 * The commits made in a copy. Git reads the copy's repository in one jail and writes the real one
 * in another, and only a pack and the ids of its tips pass between them.
 */
#pragma once

#include "copy/copy.h"

struct tip {
	const char *id;
	/* The branch to make, unless that name is taken. */
	const char *branch;
};

/* What is new in one repository. */
struct news {
	/* Its index in the record. */
	size_t repository;
	LIST(struct tip) tips;
	int pack_fd;
};

struct commits {
	size_t count;
	LIST(struct news) news;
};

/* Starts nothing unless git has written objects in the copy. */
int commits_find(const struct copy *copy, struct commits *commits, struct error *err);
int commits_pack(const struct copy *copy, struct commits *commits, struct error *err);

/* Makes the branches, notes them in the journal and tells the user. It can be repeated. */
int commits_deliver(const struct copy *copy, const struct commits *commits, struct error *err);
/* Removes those branches again, but for any that has moved or is checked out. */
int commits_withdraw(const struct copy *copy, struct error *err);
