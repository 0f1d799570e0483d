#include "web/http.h"

#include <ctype.h>
#include <string.h>
#include <sys/socket.h>

#include "base/file.h"
#include "net/socket.h"

#define DIGITS "0123456789"

/*
 * The page holds text from sandboxes and a secret in its URL. So nothing runs in it but our script,
 * no other page frames it or keeps a handle on it, and its URL is told to nobody.
 */
#define POLICIES                                                                                   \
	"Content-Security-Policy: default-src 'none'; style-src 'self'; script-src 'self'; "       \
	"img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'\r\n"           \
	"Cross-Origin-Opener-Policy: same-origin\r\n"                                              \
	"Cross-Origin-Resource-Policy: same-origin\r\n"                                            \
	"Referrer-Policy: same-origin\r\n"                                                         \
	"X-Content-Type-Options: nosniff\r\n"                                                      \
	"Cache-Control: no-store\r\n"

static int read_head(struct http_request *request)
{
	for (size_t size = 0; size < HTTP_HEAD_SIZE_MAX;) {
		char *rest = request->head + size, *from = size < 3 ? request->head : rest - 3;
		ssize_t length = recv(request->fd, rest, HTTP_HEAD_SIZE_MAX - size, MSG_PEEK);

		if (length <= 0)
			return 0;

		const char *end = memmem(from, (size_t)(rest + length - from), "\r\n\r\n", 4);

		length = end ? end + 4 - rest : length;
		if (recv(request->fd, rest, (size_t)length, MSG_WAITALL) != length)
			return 0;
		size += (size_t)length;
		request->head[size] = '\0';
		request->head_size = size;
		/* A TLS hello would otherwise wait here for ever. */
		if (!isupper((unsigned char)*request->head) || memchr(rest, '\0', (size_t)length))
			return -1;
		if (end)
			return 1;
	}
	return -1;
}

static const char *find_header(const struct http_request *request, const char *after,
			       const char *name)
{
	const char *end = request->fields + request->head_size;
	size_t length = strlen(name);

	for (const char *line = after; (line += strlen(line) + 1) < end;)
		if (strncasecmp(line, name, length) == 0 && line[length] == ':')
			return line + length + 1 + strspn(line + length + 1, " \t");
	return NULL;
}

const char *http_header(const struct http_request *request, const char *name)
{
	return find_header(request, request->target, name);
}

static bool read_host(struct http_request *request)
{
	const char *host = http_header(request, "Host");

	if (!host || find_header(request, host, "Host"))
		return false;

	const char *colon = strrchr(host, ':');
	bool has_port = colon && !colon[1 + strspn(colon + 1, DIGITS)];
	size_t length = has_port ? (size_t)(colon - host) : strlen(host);

	if (length >= sizeof request->host)
		return false;
	for (size_t i = 0; i < length; i++)
		request->host[i] = (char)tolower((unsigned char)host[i]);
	request->host[length] = '\0';
	return true;
}

static bool read_body_size(struct http_request *request)
{
	const char *size = http_header(request, "Content-Length");

	request->body_size = size ? strtoull(size, NULL, 10) : 0;
	return !size ||
	       (!size[strspn(size, DIGITS)] && !find_header(request, size, "Content-Length"));
}

int http_read_request(int fd, struct http_request *request)
{
	request->fd = fd;
	request->method = request->target = "";

	int result = read_head(request);
	char *rest = request->fields;

	if (result <= 0)
		return result;
	memcpy(request->fields, request->head, request->head_size + 1);
	for (char *end = rest; (end = strpbrk(end, "\r\n")); end++)
		*end = '\0';
	request->method = strsep(&rest, " ");
	request->target = rest ? strsep(&rest, " ") : "";
	return rest && text_after(rest, "HTTP/1.") && read_host(request) && read_body_size(request)
		       ? 1
		       : -1;
}

/* Closing with input unread would reset the connection, and the response might be lost. */
static void await_close(int fd)
{
	char ignored[4096];

	shutdown(fd, SHUT_WR);
	socket_set_timeout(fd, SO_RCVTIMEO, 1);
	while (read(fd, ignored, sizeof ignored) > 0)
		continue;
}

void http_respond(const struct http_request *request, enum http_status status, const char *type,
		  const char *headers, const char *body)
{
	auto_free char *response = text_format(
		"HTTP/1.1 %d \r\nContent-Type: %s; charset=utf-8\r\nContent-Length: %zu\r\n"
		"Connection: close\r\n" POLICIES "%s\r\n%s",
		status, type, strlen(body), headers,
		strcmp(request->method, "HEAD") == 0 ? "" : body);

	file_write(request->fd, response, strlen(response));
	await_close(request->fd);
}

static char *unescape(const char *text)
{
	auto_free char *value = text_slice(text, strcspn(text, "&"));
	char *to = value;

	for (const char *from = value; *from; from++) {
		char byte = (char)(*from == '+' ? ' ' : *from);

		if (*from == '%') {
			if (!isxdigit((unsigned char)from[1]) || !isxdigit((unsigned char)from[2]))
				return NULL;
			byte = (char)strtoul((char[]){ from[1], from[2], '\0' }, NULL, 16);
			from += 2;
		}
		if (!byte)
			return NULL;
		*to++ = byte;
	}
	*to = '\0';
	return take_text(&value);
}

char *http_form_value(const char *form, const char *name)
{
	for (; *form; form += strcspn(form, "&"), form += *form == '&') {
		const char *rest = text_after(form, name);

		if (rest && *rest == '=')
			return unescape(rest + 1);
	}
	return NULL;
}

char *http_form_escape(const char *text)
{
	struct buffer escaped = { 0 };

	for (; *text; text++)
		if (isalnum((unsigned char)*text) || strchr("-_./", *text))
			buffer_add(&escaped, text, 1);
		else
			buffer_format(&escaped, "%%%02X", (unsigned char)*text);
	return buffer_take(&escaped);
}
