/* The server's side of mounting: where the sandbox sees a path of the host's, and covering it. */
#pragma once

#include "base/loop.h"
#include "guard/guard.h"

/* A row of the plan. `source` is NULL unless it is a directory or file that the sandbox can write.
 */
struct covers_row {
	const char *target;
	const char *source;
};

typedef LIST(struct covers_row) covers_rows;

/* One FUSE mount for each path at which the sandbox could write the place. */
typedef LIST(int) cover_list;

void covers_start(struct guard *guard, struct loop *loop, const covers_rows *rows, int mounter_fd);

/* Covers the file `place_fd` (O_PATH), which is at `path`. Fails with errno set. */
int covers_add(const char *path, int place_fd, cover_list *covers);
void covers_remove(cover_list *covers);
/* Puts the list of pending versions at GUARD_LIST_INSIDE. */
int covers_add_list(void);

/* Has the sandbox reach the directory `path` in a covered place directly again, soon. */
void covers_exempt(const char *place, const cover_list *covers, const char *path);
/* A descriptor that becomes readable when all that was asked for so far is done. Only once. */
int covers_await_exempted(void);

/* Whether the sandbox can write `path` anywhere. */
bool covers_is_writable(const char *path);
/* Whether a row of the plan lies over `path` in a place, such as `hide`. */
bool covers_is_shadowed(const char *path);
