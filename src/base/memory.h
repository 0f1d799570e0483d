/*
 * Allocation, growing arrays and release at the end of a scope. Running out of memory ends the
 * process. Settings and plans are built once and live until exit, so nothing frees them.
 */
#pragma once

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Returns its argument, which must be the result of an allocation. */
__attribute__((returns_nonnull)) void *must(void *allocated);

/* A growing array, empty when zeroed. Once it has items, a zeroed one follows the last. */
#define LIST(type)                                                                                 \
	struct {                                                                                   \
		__typeof__(type) *items;                                                           \
		size_t count;                                                                      \
	}

#define list_add(list, ...)                                                                        \
	do {                                                                                       \
		__typeof__(*(list)->items) added_ = __VA_ARGS__;                                   \
		(list)->items =                                                                    \
			list_grow((list)->items, (list)->count, sizeof(__typeof__(added_)));       \
		(list)->items[(list)->count++] = added_;                                           \
	} while (0)

/* Runs the next statement with `item` pointing at each element in turn. */
#define list_each(item, list)                                                                      \
	for (__typeof__((list)->items + 0)(item) = (list)->items;                                  \
	     (item) && (item) < (list)->items + (list)->count; (item)++)

#define list_append(list, other)                                                                   \
	do {                                                                                       \
		list_each (appended_, other)                                                       \
			list_add(list, *appended_);                                                \
	} while (0)

/* qsort() and bsearch(), which must not be given the NULL of an empty list. */
#define list_sort(list, compare)                                                                   \
	do {                                                                                       \
		if ((list)->count)                                                                 \
			qsort((list)->items, (list)->count, sizeof *(list)->items, compare);       \
	} while (0)

#define list_search(list, key, compare)                                                            \
	((list)->count                                                                             \
		 ? bsearch(key, (list)->items, (list)->count, sizeof *(list)->items, compare)      \
		 : NULL)

__attribute__((returns_nonnull)) void *list_grow(void *items, size_t count, size_t item_size);

/* Its items are usable as an argv. */
typedef LIST(const char *) strings;

static inline void release_memory(void *pointer)
{
	free(*(void **)pointer);
}

static inline void release_fd(const int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	errno = saved;
}

#define auto_free __attribute__((cleanup(release_memory), unused))
#define auto_close __attribute__((cleanup(release_fd), unused))

/* Hands on a descriptor that was declared auto_close. */
static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

/* Hands on a string that was declared auto_free. */
static inline char *take_text(char **text)
{
	char *taken = *text;

	*text = NULL;
	return taken;
}
