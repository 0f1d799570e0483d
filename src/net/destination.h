/* Network destinations as users write them: in `allow`, in NO_PROXY and in URLs. */
#pragma once

#include "base/error.h"
#include "net/address.h"

enum {
	/* The longest host name, with its NUL. */
	NAME_SIZE = 254,
};

enum destination_kind {
	DESTINATION_NAME,
	/* *.name: every name below it, but not the name itself. */
	DESTINATION_WILDCARD,
	/* One address, or a network. */
	DESTINATION_PREFIX,
};

struct destination {
	enum destination_kind kind;
	char name[NAME_SIZE];
	struct prefix prefix;
	/* 0 for every port. */
	uint16_t port;
};

struct port_range {
	uint16_t first, last;
};

/*
 * Copies a host name in lower case and without a final dot. False when it is none: a name holds
 * only letters, digits, '-', '_' and dots, and cannot be taken for an address such as 127.1.
 */
bool name_normalize(const char *text, size_t length, char name[NAME_SIZE]);
/* True for "a.example.com" below "example.com". */
bool name_is_below(const char *name, const char *domain);
bool name_is_localhost(const char *name);

/* A number from 1 to 65535. */
int port_parse(const char *text, uint16_t *port, struct error *err);
/* PORT or FIRST-LAST. */
int port_range_parse(const char *text, struct port_range *range, struct error *err);

/* NAME, *.NAME, ADDRESS or ADDRESS/BITS, each with an optional :PORT. IPv6 then takes brackets. */
int destination_parse(const char *text, struct destination *destination, struct error *err);

/*
 * The one host and port of a URL; without a scheme it is read as http. `credentials`, unless NULL,
 * gets what precedes an '@', allocated, or NULL. Errors never quote the credentials.
 */
int destination_parse_url(const char *url, struct destination *destination, char **credentials,
			  struct error *err);

/* The reverse of destination_parse(). Allocated. */
char *destination_format(const struct destination *destination);
/* HOST:PORT for a name or an address as text; only HOST for port 0. Allocated. */
char *destination_join(const char *host, uint16_t port);

bool destination_is_one_host(const struct destination *destination);
/* Whether it can only mean the machine that it is used on. */
bool destination_is_localhost(const struct destination *destination);

/* `name` may be empty and `address` NULL, where they are unknown. Port 0 matches any rule's. */
bool destination_matches(const struct destination *destination, const char *name,
			 const struct in6_addr *address, uint16_t port);
