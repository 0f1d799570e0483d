/* What running sandboxes use, from one pass over /proc. */
#pragma once

#include "store/running.h"

struct usage {
	/* Init included. */
	size_t processes;
	/* Resident, and not backed by a file. */
	uint64_t memory_bytes;
};

/* One for each of `sandboxes`, in their order. Allocated. */
struct usage *usage_measure(const running_list *sandboxes);
