/* One row of the sandbox's file system. */
#pragma once

#include <sys/types.h>

#include "base/text.h"

enum mount_kind {
	/* The host's `source`. */
	MOUNT_READ_ONLY,
	MOUNT_WRITABLE,
	MOUNT_DEVICE,
	/* `source` lies in the project's state, and is created if it is missing. */
	MOUNT_STATE,
	/* The host's `source`, read-only, with the rows beneath it and `layer` added. */
	MOUNT_EXTENDED,
	/* The host's `source`; what is written goes to `upper`, or else to `layer`/upper. */
	MOUNT_OVERLAY,
	/* A writable directory in memory. */
	MOUNT_EMPTY,
	MOUNT_DIRECTORY,
	/* A symbolic link to `content`. */
	MOUNT_LINK,
	/* A read-only file that holds `content`. */
	MOUNT_FILE,
	MOUNT_PROC,
	MOUNT_TERMINALS,
	/* Whatever is there, now or later, cannot be opened. With a `content`, it is made first. */
	MOUNT_HIDDEN,
	/* A directory that cannot be renamed or removed, because a row beneath it depends on it. */
	MOUNT_PINNED,
};

struct mount {
	enum mount_kind kind;
	/* The path inside. */
	const char *target;
	/* A real path on the host. */
	const char *source;
	const char *layer;
	const char *content;
	/* For MOUNT_EMPTY: a chain of MOUNT_FILEs with relative targets, as ordinary files. */
	const struct mount *seed;
	/* For what is created; 0 gives 0755 to a directory and 0644 to a file. */
	mode_t mode;
	/* `source` is not a directory. */
	bool file;
	/* For MOUNT_OVERLAY: a directory on the mount that `layer` is on. */
	const char *upper;
	/* For MOUNT_STATE; and for MOUNT_DIRECTORY, apart from the rows in it. */
	bool read_only;
	/* For MOUNT_EXTENDED: only what every user may read. */
	bool public_only;
	/*
	 * The host path whose content appears here, which is how `hide` finds it. It is `source`,
	 * except that a MOUNT_STATE has none unless it holds a copy of something.
	 */
	const char *shows;
	/* The setting or the feature that asked for the row. */
	const char *origin;
	/* Put back when the host replaces what it covers. plan_settle() sets it for most covers. */
	bool kept;

	/* The rest is set by plan_add() and plan_settle(). */
	size_t order;
	/* The row that this one lies in; NULL for the sandbox's root. */
	const struct mount *parent;
};

typedef LIST(struct mount) mount_list;

/* Whether the sandbox can change what is in it. */
bool mount_is_writable(const struct mount *mount);
bool mount_is_directory(const struct mount *mount);
/* Whether it takes the place of what was at its target, as a mere directory or pin does not. */
bool mount_encloses(const struct mount *mount);

/* Whether it shows the very files that the row around it has at that place. */
bool mount_is_in_place(const struct mount *mount);

/* Where `path`, at or below the row's target, is on the host. Allocated. */
char *mount_host_path(const struct mount *mount, const char *path);

/* The row that decides what is at `path`; NULL for the sandbox's root. */
const struct mount *mount_find(const mount_list *mounts, const char *path);
