#include "web/http.h"

#include <ctype.h>
#include <string.h>
#include <sys/socket.h>

#include "base/file.h"
#include "net/socket.h"

/*
 * The page holds text from sandboxes and a secret in its URL. So nothing runs in it but our script,
 * no other page frames it or keeps a handle on it, and its URL is told to nobody.
 */
#define POLICIES                                                                                   \
	"Content-Security-Policy: default-src 'none'; style-src 'self'; script-src 'self'; "       \
	"connect-src 'self'; "                                                                     \
	"img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'\r\n"           \
	"Cross-Origin-Opener-Policy: same-origin\r\n"                                              \
	"Cross-Origin-Resource-Policy: same-origin\r\n"                                            \
	"Referrer-Policy: same-origin\r\n"                                                         \
	"X-Content-Type-Options: nosniff\r\n"                                                      \
	"Cache-Control: no-store\r\n"

const char *http_header(const struct http_request *request, const char *name)
{
	return http_head_field(&request->head, name);
}

static bool read_host(struct http_request *request)
{
	const char *host = http_header(request, "Host");

	if (!host)
		return false;

	const char *colon = strrchr(host, ':');
	bool has_port = colon && !colon[1 + strspn(colon + 1, "0123456789")];
	size_t length = has_port ? (size_t)(colon - host) : strlen(host);

	if (length >= sizeof request->host)
		return false;
	for (size_t i = 0; i < length; i++)
		request->host[i] = (char)tolower((unsigned char)host[i]);
	request->host[length] = '\0';
	return true;
}

int http_read_request(int fd, struct http_request *request)
{
	struct http_head *head = &request->head;

	http_head_free(head);
	request->fd = fd;
	request->method = request->target = "";
	if (http_head_receive(fd, head) <= 0)
		return head->malformed ? -1 : 0;
	if (!head->method || !read_host(request))
		return -1;
	request->method = head->method;
	request->target = head->target;
	return 1;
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

	for (char *plus = value; (plus = strchr(plus, '+'));)
		*plus = ' ';
	return http_unescape(value);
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
