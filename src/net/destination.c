#include "net/destination.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define DIGITS "0123456789"

enum {
	LABEL_MAX = 63
};

static bool is_number(const char *label)
{
	if (text_after(label, "0x"))
		return !label[2 + strspn(label + 2, DIGITS "abcdef")];
	return !label[strspn(label, DIGITS)];
}

bool name_normalize(const char *text, size_t length, char name[NAME_SIZE])
{
	size_t label = 0;

	if (length && text[length - 1] == '.')
		length--;
	if (length >= NAME_SIZE)
		return false;
	for (size_t i = 0; i < length; i++) {
		unsigned char c = (unsigned char)text[i];

		if (c == '.' && i > label)
			label = i + 1;
		else if (!(isalnum(c) || c == '-' || c == '_') || i - label >= LABEL_MAX)
			return false;
		name[i] = (char)tolower(c);
	}
	name[length] = '\0';
	return !is_number(name + label);
}

bool name_is_below(const char *name, const char *domain)
{
	size_t length = strlen(name), tail = strlen(domain);

	return length > tail && name[length - tail - 1] == '.' && text_ends_with(name, domain);
}

bool name_is_localhost(const char *name)
{
	return text_equal(name, "localhost") || name_is_below(name, "localhost");
}

/* -1 unless `text` is a decimal number of at most `limit`. */
static long parse_number(const char *text, long limit)
{
	long number = strtol(text, NULL, 10);

	return *text && !text[strspn(text, DIGITS)] && number <= limit ? number : -1;
}

int port_parse(const char *text, uint16_t *port, struct error *err)
{
	long number = parse_number(text, UINT16_MAX);

	if (number < 1)
		return error_set(err, "\"%s\" is not a port; use a number from 1 to 65535", text);
	*port = (uint16_t)number;
	return 0;
}

int port_range_parse(const char *text, struct port_range *range, struct error *err)
{
	auto_free char *first = text_copy(text);
	char *last = strchr(first, '-');

	if (last)
		*last++ = '\0';
	if (port_parse(text_trim(first), &range->first, err) < 0 ||
	    port_parse(text_trim(last ? last : first), &range->last, err) < 0)
		return -1;
	if (range->first > range->last)
		return error_set(err, "the range %s is empty; put the lower port first", text);
	return 0;
}

static int parse_prefix(char *host, struct prefix *prefix, struct error *err)
{
	char *slash = strchr(host, '/');
	long most = strchr(host, ':') ? 128 : 32, bits = most;

	if (slash) {
		*slash = '\0';
		bits = parse_number(slash + 1, most);
	}
	if (!address_parse(host, &prefix->address))
		return error_set(err,
				 slash ? "\"%s\" is not an address, and a name takes no path"
				       : "\"%s\" is not a host name, *.name, address or network",
				 host);
	prefix->bits = (unsigned)(bits + 128 - most);
	if (bits < 0 ||
	    (address_family(&prefix->address) == AF_INET && prefix->bits < ADDRESS_V4_BITS))
		return error_set(err,
				 "what follows %s/ must be the length of its prefix, up to %ld",
				 host, most);
	return 0;
}

static int parse_host(char *host, struct destination *destination, struct error *err)
{
	const char *domain = text_after(host, "*."), *name = domain ? domain : host;

	destination->kind = domain ? DESTINATION_WILDCARD : DESTINATION_NAME;
	if (name_normalize(name, strlen(name), destination->name))
		return 0;
	if (strchr(name, '*'))
		return error_set(err, "\"%s\": a * stands only in front, as in *.example.com",
				 host);
	if (host[0] == '.')
		return error_set(err, "\"%s\" starts with a dot; write *%s for the names below it",
				 host, host);
	if (strpbrk(host, ", \t"))
		return error_set(err, "\"%s\" is more than one host; give each by itself", host);
	for (const char *c = host; *c; c++)
		if (!isascii(*c))
			return error_set(err, "\"%s\" is not ASCII; write its xn-- form", host);
	destination->kind = DESTINATION_PREFIX;
	destination->name[0] = '\0';
	return parse_prefix(host, &destination->prefix, err);
}

int destination_parse(const char *text, struct destination *destination, struct error *err)
{
	auto_free char *copy = text_copy(text);
	char *host = copy, *colon = strrchr(host, ':'), *bracket = strchr(host, ']');

	*destination = (struct destination){ 0 };
	if (host[0] == '[' && bracket && (!bracket[1] || bracket[1] == ':')) {
		colon = bracket[1] ? bracket + 1 : NULL;
		*bracket = '\0';
		host++;
	} else if (colon != strchr(host, ':')) {
		colon = NULL;
	}
	if (colon) {
		*colon = '\0';
		if (port_parse(colon + 1, &destination->port, err) < 0)
			return -1;
	}
	return parse_host(host, destination, err);
}

int destination_parse_url(const char *url, struct destination *destination, char **credentials,
			  struct error *err)
{
	const char *mark = strstr(url, "://"), *start = mark ? mark + 3 : url;
	auto_free char *authority = text_slice(start, strcspn(start, "/?#"));
	const char *at = strrchr(authority, '@');
	bool secure = strncasecmp(url, "https:", 6) == 0 || strncasecmp(url, "wss:", 4) == 0;

	if (destination_parse(at ? at + 1 : authority, destination, err) < 0 ||
	    !destination_is_one_host(destination))
		return error_set(err, "not a URL of the form http://HOST:PORT");
	if (!destination->port)
		destination->port = secure ? 443 : 80;
	if (credentials)
		*credentials = at ? text_slice(authority, (size_t)(at - authority)) : NULL;
	return 0;
}

char *destination_join(const char *host, uint16_t port)
{
	if (!port)
		return text_copy(host);
	return text_format(strchr(host, ':') ? "[%s]:%u" : "%s:%u", host, port);
}

char *destination_format(const struct destination *destination)
{
	const struct prefix *prefix = &destination->prefix;
	struct address_text address = address_format(&prefix->address);
	auto_free char *host = NULL;

	if (destination->kind != DESTINATION_PREFIX)
		host = text_format("%s%s", destination->kind == DESTINATION_WILDCARD ? "*." : "",
				   destination->name);
	else if (destination_is_one_host(destination))
		host = text_copy(address.text);
	else
		host = text_format("%s/%zu", address.text,
				   prefix->bits + 8 * address_size(&prefix->address) - 128);
	return destination_join(host, destination->port);
}

bool destination_is_one_host(const struct destination *destination)
{
	return destination->kind == DESTINATION_NAME ||
	       (destination->kind == DESTINATION_PREFIX && destination->prefix.bits == 128);
}

bool destination_is_localhost(const struct destination *destination)
{
	const struct in6_addr *address = &destination->prefix.address;

	if (destination->kind != DESTINATION_PREFIX)
		return name_is_localhost(destination->name);
	return address_is_loopback(address) ||
	       (destination_is_one_host(destination) && address_is_any(address));
}

bool destination_matches(const struct destination *destination, const char *name,
			 const struct in6_addr *address, uint16_t port)
{
	if (port && destination->port && port != destination->port)
		return false;
	if (destination->kind == DESTINATION_PREFIX)
		return address && prefix_contains(&destination->prefix, address);
	if (destination->kind == DESTINATION_WILDCARD)
		return name_is_below(name, destination->name);
	return text_equal(name, destination->name);
}
