#include "base/memory.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"

void *must(void *allocated)
{
	if (!allocated) {
		fputs("dev-sandbox: out of memory\n", stderr);
		_exit(STATUS_FAILED);
	}
	return allocated;
}

void *list_grow(void *items, size_t count, size_t item_size)
{
	/* The capacity doubles whenever the count reaches a power of two. */
	if ((count & (count - 1)) == 0)
		items = must(reallocarray(items, 2 * count + 2, item_size));
	memset((char *)items + (count + 1) * item_size, 0, item_size);
	return items;
}
