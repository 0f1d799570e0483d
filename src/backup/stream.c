#include "backup/stream.h"

#include <string.h>
#include <sys/param.h>

#include "base/file.h"

enum {
	WORKERS_MAX = 8,
	/* Smaller than zstd's own choice, so that a small backup keeps every worker busy too. */
	JOB_BYTES = 2 << 20
};

static int fail(struct stream *stream, const char *cause)
{
	archive_set_error(stream->tar, EIO, "%s", cause);
	return -1;
}

static int compress(struct stream *stream, ZSTD_inBuffer input, ZSTD_EndDirective directive)
{
	size_t pending;

	do {
		ZSTD_outBuffer output = { stream->packed, sizeof stream->packed, 0 };

		pending = ZSTD_compressStream2(stream->packer, &output, &input, directive);
		if (ZSTD_isError(pending))
			return fail(stream, ZSTD_getErrorName(pending));
		if (file_write(stream->fd, output.dst, output.pos) < 0)
			return fail(stream, strerror(errno));
	} while (directive == ZSTD_e_end ? pending > 0 : input.pos < input.size);
	return 0;
}

static la_ssize_t on_write(struct archive *tar, void *context, const void *bytes, size_t length)
{
	return compress(context, (ZSTD_inBuffer){ bytes, length, 0 }, ZSTD_e_continue) < 0
		       ? -1
		       : (la_ssize_t)length;
}

int stream_start_writing(struct stream *stream, int fd)
{
	stream->fd = fd;
	stream->tar = must(archive_write_new());
	stream->packer = must(ZSTD_createCCtx());
	ZSTD_CCtx_setParameter(stream->packer, ZSTD_c_checksumFlag, 1);
	ZSTD_CCtx_setParameter(stream->packer, ZSTD_c_nbWorkers,
			       (int)MIN(sysconf(_SC_NPROCESSORS_ONLN), WORKERS_MAX));
	ZSTD_CCtx_setParameter(stream->packer, ZSTD_c_jobSize, JOB_BYTES);
	/* These two keep names of files and of attributes byte for byte. */
	if (archive_write_set_format_pax(stream->tar) < 0 ||
	    archive_write_set_options(stream->tar, "hdrcharset=BINARY,xattrheader=LIBARCHIVE") <
		    0 ||
	    archive_write_set_bytes_per_block(stream->tar, STREAM_CHUNK) < 0 ||
	    archive_write_set_bytes_in_last_block(stream->tar, 1) < 0)
		return -1;
	return archive_write_open(stream->tar, stream, NULL, on_write, NULL) < 0 ? -1 : 0;
}

int stream_finish_writing(struct stream *stream)
{
	if (archive_write_close(stream->tar) < 0)
		return -1;
	return compress(stream, (ZSTD_inBuffer){ 0 }, ZSTD_e_end);
}

static la_ssize_t on_read(struct archive *tar, void *context, const void **bytes)
{
	struct stream *stream = context;
	ZSTD_outBuffer output = { stream->plain, sizeof stream->plain, 0 };

	/* zstd keeps back a frame's last byte until it has given out all of the content. */
	while (!output.pos) {
		if (stream->input.pos == stream->input.size) {
			ssize_t length = read(stream->fd, stream->packed, sizeof stream->packed);

			if (length < 0)
				return fail(stream, strerror(errno));
			if (length == 0)
				return stream->inside_frame ? fail(stream, "it is cut short") : 0;
			stream->input = (ZSTD_inBuffer){ stream->packed, (size_t)length, 0 };
		}

		size_t pending = ZSTD_decompressStream(stream->unpacker, &output, &stream->input);

		if (ZSTD_isError(pending))
			return fail(stream, ZSTD_getErrorName(pending));
		stream->inside_frame = pending > 0;
	}
	*bytes = output.dst;
	return (la_ssize_t)output.pos;
}

int stream_start_reading(struct stream *stream, int fd)
{
	stream->fd = fd;
	stream->tar = must(archive_read_new());
	stream->unpacker = must(ZSTD_createDCtx());
	archive_read_support_format_tar(stream->tar);
	return archive_read_open(stream->tar, stream, NULL, on_read, NULL) < 0 ? -1 : 0;
}

int stream_finish_reading(struct stream *stream)
{
	const void *bytes;
	la_ssize_t length;

	while ((length = on_read(stream->tar, stream, &bytes)) > 0)
		continue;
	return (int)length;
}

const char *stream_failure(struct archive *tar)
{
	return archive_error_string(tar) ? archive_error_string(tar) : "it is not a whole archive";
}
