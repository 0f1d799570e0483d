/* For the fuzzers. Beyond not crashing, each checks what callers of its parser rely on. */
#pragma once

#include <assert.h>
#include <string.h>
#include <sys/mman.h>

#include "base/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* A file that holds the input. */
static inline int fuzz_file(const uint8_t *bytes, size_t length)
{
	int fd = memfd_create("input", MFD_CLOEXEC);

	file_write(fd, bytes, length);
	lseek(fd, 0, SEEK_SET);
	return fd;
}

static inline char *fuzz_text(const uint8_t *bytes, size_t length)
{
	return text_slice((const char *)bytes, length);
}
