#include "net/gateway/tls.h"

#include <string.h>
#include <sys/param.h>

#include "net/gateway/reader.h"

enum {
	RECORD_HANDSHAKE = 22,
	CLIENT_HELLO = 1,
	VERSION_SIZE = 2,
	RANDOM_SIZE = 32,
	EXTENSION_SERVER_NAME = 0,
	EXTENSION_PROTOCOLS = 16,
	NAME_TYPE_HOST = 0,
};

static bool read_name(struct byte_reader extension, char name[NAME_SIZE])
{
	struct byte_reader list = reader_vector(&extension, 2);
	size_t type = reader_number(&list, 1);
	struct byte_reader host = reader_vector(&list, 2);

	return !host.failed && type == NAME_TYPE_HOST && !list.length && !extension.length &&
	       name_normalize((const char *)host.bytes, host.length, name);
}

static bool lists_http1(struct byte_reader extension)
{
	for (struct byte_reader list = reader_vector(&extension, 2); list.length;) {
		struct byte_reader name = reader_vector(&list, 1);

		if (name.length == strlen("http/1.1") &&
		    memcmp(name.bytes, "http/1.", strlen("http/1.")) == 0)
			return true;
	}
	return false;
}

static enum tls_result read_body(struct byte_reader body, struct tls_hello *hello)
{
	bool named = false;

	hello->offers_http1 = true;
	reader_take(&body, VERSION_SIZE + RANDOM_SIZE);
	/* The session, the ciphers and the compression methods. */
	reader_vector(&body, 1);
	reader_vector(&body, 2);
	reader_vector(&body, 1);

	struct byte_reader extensions = reader_vector(&body, 2);

	while (extensions.length) {
		size_t type = reader_number(&extensions, 2);
		struct byte_reader extension = reader_vector(&extensions, 2);

		if (type == EXTENSION_PROTOCOLS)
			hello->offers_http1 = lists_http1(extension);
		if (type != EXTENSION_SERVER_NAME)
			continue;
		/* Of two names, the server might take the one that was not checked. */
		if (named || !read_name(extension, hello->name))
			return TLS_UNNAMED;
		named = true;
	}
	return named && !extensions.failed && !body.length ? TLS_NAMED : TLS_UNNAMED;
}

enum tls_result tls_read_hello(const uint8_t *bytes, size_t length, struct tls_hello *hello)
{
	struct byte_reader records = { .bytes = bytes, .length = MIN(length, TLS_HELLO_SIZE_MAX) };
	uint8_t joined[TLS_HELLO_SIZE_MAX];
	size_t size = 0;

	while (records.length) {
		size_t type = reader_number(&records, 1);

		reader_take(&records, VERSION_SIZE);

		struct byte_reader fragment = reader_vector(&records, 2);

		if (type != RECORD_HANDSHAKE || (!fragment.failed && !fragment.length))
			return TLS_UNNAMED;
		if (fragment.failed)
			break;
		memcpy(joined + size, fragment.bytes, fragment.length);
		size += fragment.length;

		struct byte_reader message = { .bytes = joined, .length = size };

		if (reader_number(&message, 1) != CLIENT_HELLO)
			return TLS_UNNAMED;

		struct byte_reader body = reader_vector(&message, 3);

		if (!body.failed)
			return read_body(body, hello);
	}
	return length < TLS_HELLO_SIZE_MAX ? TLS_INCOMPLETE : TLS_UNNAMED;
}
