/* The refs that a checkpoint has, whether they were loose or packed. */
#pragma once

#include "snapshot/snapshot.h"

#define PACKED_REFS "packed-refs"

struct ref {
	/* Such as "refs/heads/main". */
	const char *name;
	/* An id, or "ref: NAME". */
	const char *value;
	bool packed;
};

/* Sorted by name. */
typedef LIST(struct ref) ref_list;

ref_list refs_read(const entry_list *entries, const char *repository);
/* NULL if there is no such ref. */
const char *refs_value(const ref_list *refs, const char *name);

/* The content of the small file `name` in `directory`, allocated; NULL if there is none. */
char *refs_read_file(const entry_list *entries, const char *directory, const char *name);
