/*
 * A tar archive in a zstd stream with a checksum. libzstd is called directly because libarchive
 * before 3.7 writes no checksum, and none reads on to the one at the end.
 */
#pragma once

#include <archive.h>
#include <stdbool.h>
#include <zstd.h>

#include "base/error.h"

enum {
	STREAM_CHUNK = 128 << 10
};

struct stream {
	struct archive *tar;
	int fd;
	ZSTD_CCtx *packer;
	ZSTD_DCtx *unpacker;
	ZSTD_inBuffer input;
	bool inside_frame;
	char packed[STREAM_CHUNK];
	char plain[STREAM_CHUNK];
};

/* After a failure in either direction, stream_failure(stream->tar) says why. */
int stream_start_writing(struct stream *stream, int fd);
int stream_finish_writing(struct stream *stream);

int stream_start_reading(struct stream *stream, int fd);
/* Reads to the end. Only then is it known that what was read is what was written. */
int stream_finish_reading(struct stream *stream);

/* The cause of any libarchive handle's last failure. */
const char *stream_failure(struct archive *tar);
