#include "net/gateway/http.h"

#include <ctype.h>
#include <string.h>

static const char *const hop_headers[] = { "connection:", "keep-alive:", "proxy-connection:",
					   "proxy-authorization:" };

size_t http_head_size(const char *bytes, size_t length)
{
	for (size_t i = 1; i < length; i++)
		if (bytes[i] == '\n' && (bytes[i - 1] == '\n' ||
					 (i > 1 && bytes[i - 1] == '\r' && bytes[i - 2] == '\n')))
			return i + 1;
	return 0;
}

int http_status(const char *head)
{
	const char *rest = text_after(head, "HTTP/1.");
	long status = rest && *rest && rest[1] == ' ' ? strtol(rest + 2, NULL, 10) : 0;

	return status >= 100 && status <= 999 ? (int)status : 0;
}

const char *http_url_path(const char *target)
{
	const char *host = target + strspn(target, HTTP_TOKEN);

	host = text_after(host, "://") ? host + 3 : target;
	return host + strcspn(host, "/? \r\n");
}

static const char *request_target(const char *head)
{
	size_t method = strspn(head, HTTP_TOKEN);

	return method && head[method] == ' ' ? head + method + 1 : NULL;
}

enum http_proxy_request http_parse_proxy_request(const char *head, struct destination *to)
{
	const char *target = request_target(head);

	if (!target)
		return HTTP_MALFORMED;

	auto_free char *url = text_slice(target, (size_t)(http_url_path(target) - target));

	if (destination_parse_url(url, to, NULL, UNREPORTED) < 0)
		return HTTP_MALFORMED;
	if (text_after(head, "CONNECT "))
		return HTTP_TUNNEL;
	return strncasecmp(url, "http://", 7) == 0 ? HTTP_FORWARD : HTTP_MALFORMED;
}

static bool is_for_this_hop(const char *line)
{
	for (size_t i = 0; i < COUNT(hop_headers); i++)
		if (strncasecmp(line, hop_headers[i], strlen(hop_headers[i])) == 0)
			return true;
	return false;
}

char *http_rewrite(const char *head, const char *origin, const char *headers)
{
	const char *target = request_target(head), *line = strchr(head, '\n'), *end;
	struct buffer out = { 0 };

	if (!target || !line++ || text_after(head, "CONNECT "))
		return NULL;

	const char *path = http_url_path(target);

	buffer_format(&out, "%.*s%s%s%.*s%sConnection: close\r\n", (int)(target - head), head,
		      origin, *path == '/' ? "" : "/", (int)(line - path), path, headers);
	for (; (end = strchr(line, '\n')); line = end + 1)
		if (!is_for_this_hop(line))
			buffer_add(&out, line, (size_t)(end + 1 - line));
	return buffer_take(&out);
}

/* Takes one byte from a URL's text, where it may be spelled %XX. */
static unsigned unescape(const char **text)
{
	const unsigned char *at = (const unsigned char *)*text;
	bool escaped = at[0] == '%' && isxdigit(at[1]) && isxdigit(at[2]);

	*text += escaped ? 3 : 1;
	return escaped ? (unsigned)strtoul((char[]){ (char)at[1], (char)at[2], 0 }, NULL, 16)
		       : at[0];
}

char *http_authorization(const char *credentials)
{
	static const char base64[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	auto_free char *pair =
		text_format("%s%s", credentials, strchr(credentials, ':') ? "" : ":");
	struct buffer out = { 0 };

	buffer_format(&out, "Proxy-Authorization: Basic ");
	for (const char *rest = pair; *rest;) {
		unsigned group = 0, count = 0;

		for (; count < 3 && *rest; count++)
			group |= unescape(&rest) << (16 - 8 * count);
		for (unsigned i = 0; i < 4; i++)
			buffer_add(&out, i <= count ? &base64[group >> (18 - 6 * i) & 63] : "=", 1);
	}
	buffer_format(&out, "\r\n");
	return buffer_take(&out);
}
