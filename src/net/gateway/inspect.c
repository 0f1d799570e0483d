/*
 * A request that this reads one way and the server another would get past the check, so whatever
 * HTTP leaves ambiguous is refused: folded headers, a bare CR, two lengths.
 */
#include "net/gateway/inspect.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "net/gateway/http.h"
#include "net/gateway/tls.h"

#define VERSION_MARK "http/"

enum {
	/* TLS records start with one of these, then the major version. */
	RECORD_FIRST = 20,
	RECORD_LAST = 24,
	RECORD_VERSION = 3,
	LENGTH_DIGITS_MAX = 15,
};

static enum inspect_state refuse(const struct inspector *inspector)
{
	inspector->permits(NULL, inspector->context);
	return INSPECT_REFUSED;
}

static enum inspect_state check_site(const struct inspector *inspector, const char *url,
				     enum inspect_state next)
{
	struct destination site;

	if (strchr(url, '@') || destination_parse_url(url, &site, NULL, UNREPORTED) < 0)
		return refuse(inspector);
	return inspector->permits(&site, inspector->context) ? next : INSPECT_REFUSED;
}

/* What a client sends after asking for an upgrade is whatever it upgraded to. */
static enum inspect_state other_protocol(const struct inspector *inspector)
{
	if (inspector->requests ? inspector->request.upgrade
				: !inspector->web_only || text_after(inspector->line.text, "SSH-"))
		return INSPECT_DONE;
	return refuse(inspector);
}

static enum inspect_state read_first_line(struct inspector *inspector)
{
	const char *line = inspector->line.text, *target = line + strcspn(line, " \t");

	if (inspector->line.version < strlen(VERSION_MARK))
		return other_protocol(inspector);
	inspector->requests++;
	memset(&inspector->request, 0, sizeof inspector->request);
	if (*target++ != ' ' || inspector->line.stray_return)
		return refuse(inspector);
	if (*target == '/' || text_after(target, "* "))
		return INSPECT_HEADER;

	/* A site in the request line overrides the Host header. */
	const char *path = http_url_path(target);
	auto_free char *site = text_slice(target, (size_t)(path - target));

	return *path ? check_site(inspector, site, INSPECT_HEADER) : refuse(inspector);
}

static bool read_length(const char *text, int base, const char *followers, uint64_t *length)
{
	size_t digits = strspn(text, base == 16 ? "0123456789abcdefABCDEF" : "0123456789");

	*length = strtoull(text, NULL, base);
	return digits && digits <= LENGTH_DIGITS_MAX && strchr(followers, text[digits]);
}

static enum inspect_state end_head(const struct inspector *inspector)
{
	if (!inspector->request.has_host)
		return refuse(inspector);
	if (inspector->request.chunked)
		return INSPECT_CHUNK_SIZE;
	return inspector->request.remaining ? INSPECT_BODY : INSPECT_START;
}

static enum inspect_state read_header(struct inspector *inspector)
{
	char *name = inspector->line.text, *colon = name + strspn(name, HTTP_TOKEN);

	if (!inspector->line.length)
		return end_head(inspector);
	if (colon == name || *colon != ':')
		return refuse(inspector);
	*colon = '\0';

	const char *value = text_trim(colon + 1);
	bool whole = !inspector->line.too_long;

	if (strcasecmp(name, "host") == 0) {
		inspector->request.has_host = true;
		return whole && !strpbrk(value, "/?#")
			       ? check_site(inspector, value, INSPECT_HEADER)
			       : refuse(inspector);
	}
	if (strcasecmp(name, "upgrade") == 0)
		inspector->request.upgrade = true;

	bool encoding = strcasecmp(name, "transfer-encoding") == 0;

	if (!encoding && strcasecmp(name, "content-length") != 0)
		return INSPECT_HEADER;
	if (!whole || inspector->request.has_length ||
	    !(encoding ? strcasecmp(value, "chunked") == 0
		       : read_length(value, 10, "", &inspector->request.remaining)))
		return refuse(inspector);
	inspector->request.has_length = true;
	inspector->request.chunked = encoding;
	return INSPECT_HEADER;
}

static enum inspect_state read_line(struct inspector *inspector)
{
	if (inspector->state == INSPECT_FIRST_LINE)
		return read_first_line(inspector);
	if (inspector->line.stray_return)
		return refuse(inspector);
	if (inspector->state == INSPECT_HEADER)
		return read_header(inspector);
	if (inspector->state == INSPECT_TRAILER)
		return inspector->line.length ? INSPECT_TRAILER : INSPECT_START;
	if (!inspector->line.after_return)
		return refuse(inspector);
	if (inspector->state == INSPECT_CHUNK_END)
		return inspector->line.length ? refuse(inspector) : INSPECT_CHUNK_SIZE;
	if (!read_length(inspector->line.text, 16, ";", &inspector->request.remaining))
		return refuse(inspector);
	return inspector->request.remaining ? INSPECT_CHUNK : INSPECT_TRAILER;
}

static void take_byte(struct inspector *inspector, uint8_t byte)
{
	__typeof__(inspector->line) *line = &inspector->line;

	if (byte == '\n') {
		inspector->state = read_line(inspector);
		memset(line, 0, sizeof *line);
		return;
	}
	/* A NUL would hide the rest of the line from us, so it counts as the same fault. */
	line->stray_return |= line->after_return || !byte;
	line->after_return = byte == '\r';
	if (line->after_return)
		return;
	if (line->version < strlen(VERSION_MARK))
		line->version = tolower(byte) == VERSION_MARK[line->version] ? line->version + 1
									     : tolower(byte) == 'h';
	if (line->length < sizeof line->text - 1)
		line->text[line->length++] = (char)byte;
	else
		line->too_long = true;
}

/* Decides what kind of message starts here. Returns the bytes used, or -1 to wait for more. */
static ssize_t start_message(struct inspector *inspector, const uint8_t *bytes, size_t length)
{
	bool record = bytes[0] >= RECORD_FIRST && bytes[0] <= RECORD_LAST;
	char name[NAME_SIZE];

	if (bytes[0] == '\r' || bytes[0] == '\n')
		return 1;
	if (inspector->one_request && inspector->requests) {
		inspector->state = INSPECT_REFUSED;
	} else if (record && (length == 1 || bytes[1] == RECORD_VERSION)) {
		enum tls_result result = tls_server_name(bytes, length, name);

		if (length == 1 || result == TLS_INCOMPLETE)
			return -1;
		inspector->state = result == TLS_NAMED ? check_site(inspector, name, INSPECT_DONE)
						       : refuse(inspector);
	} else if (isprint(bytes[0]) || isspace(bytes[0])) {
		inspector->state = INSPECT_FIRST_LINE;
	} else {
		inspector->state = other_protocol(inspector);
	}
	return 0;
}

static size_t skip_data(struct inspector *inspector, size_t length)
{
	size_t skipped = MIN(length, inspector->request.remaining);

	inspector->request.remaining -= skipped;
	if (!inspector->request.remaining)
		inspector->state =
			inspector->state == INSPECT_BODY ? INSPECT_START : INSPECT_CHUNK_END;
	return skipped;
}

ssize_t inspect(struct inspector *inspector, const uint8_t *bytes, size_t length)
{
	size_t at = 0;

	while (at < length && inspector->state < INSPECT_DONE) {
		if (inspector->state == INSPECT_START) {
			ssize_t used = start_message(inspector, bytes + at, length - at);

			if (used < 0)
				return (ssize_t)at;
			at += (size_t)used;
		} else if (inspector->state == INSPECT_BODY || inspector->state == INSPECT_CHUNK) {
			at += skip_data(inspector, length - at);
		} else {
			take_byte(inspector, bytes[at++]);
		}
	}
	return inspector->state == INSPECT_REFUSED ? -1 : (ssize_t)length;
}
