/* Reads big-endian fields from bytes that cannot be trusted. A read past the end gives nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct byte_reader {
	const uint8_t *bytes;
	size_t length;
	/* Set by the first read past the end. */
	bool failed;
};

static inline struct byte_reader reader_take(struct byte_reader *reader, size_t length)
{
	if (reader->failed || length > reader->length) {
		*reader = (struct byte_reader){ .bytes = reader->bytes, .failed = true };
		return *reader;
	}
	reader->bytes += length;
	reader->length -= length;
	return (struct byte_reader){ .bytes = reader->bytes - length, .length = length };
}

static inline size_t reader_number(struct byte_reader *reader, size_t size)
{
	struct byte_reader field = reader_take(reader, size);
	size_t number = 0;

	for (size_t i = 0; i < field.length; i++)
		number = number << 8 | field.bytes[i];
	return number;
}

/* A field that starts with its length, in `size` bytes. */
static inline struct byte_reader reader_vector(struct byte_reader *reader, size_t size)
{
	return reader_take(reader, reader_number(reader, size));
}
