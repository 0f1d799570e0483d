/*
 * The entries of a checkpoint. Checkpoints differ little, so many share one full list, and each
 * adds a list of the entries that differ from it, with mode 0 for those that are gone. Each list is
 * one zstd frame in undo/contents.
 */
#pragma once

#include "snapshot/blobs.h"
#include "undo/checkpoint.h"

/* A checkpoint with its entries. It must not move, as their versions point at `blobs`. */
struct moment {
	struct checkpoint record;
	entry_list entries;
	/* Those of its full list. */
	entry_list full;
	struct blobs blobs;
};

/* One without entries. It lasts until exit, when its scratch repository is removed. */
struct moment *moment_new(const struct host *host, const struct checkpoint *record);
/* Returns NULL with `err` set. A zeroed record gives one without entries. */
struct moment *moment_load(const struct host *host, const struct checkpoint *record,
			   struct error *err);

/* The same descriptor of undo/contents for all, so that equal versions are seen to be. */
int lists_contents_fd(const struct host *host);
/* Adds the entries of one list. Fails with errno set. */
int lists_read(const struct host *host, const char *name, struct blobs *blobs, entry_list *entries);
/* Stores the entries durably, unless they are those of `previous`, and names the lists in the
 * record. */
int lists_write(struct moment *moment, const struct moment *previous, struct error *err);

/*
 * Steps through two sorted lists together. Sets `a` and `b` to the entries of the next path, or one
 * of them to NULL. False at the end.
 */
struct pairing {
	const entry_list *first, *second;
	const struct snapshot_entry *a, *b;
	size_t first_done, second_done;
};

bool pairing_next(struct pairing *pairing);
