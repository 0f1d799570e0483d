/* Queries from the sandbox, and replies from another server. */
#include "fuzz/fuzz.h"
#include "net/gateway/dns_message.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	struct in6_addr addresses[64] = { 0 };
	struct buffer reply = { 0 }, adopted = { 0 };
	struct dns_query query;
	char name[NAME_SIZE];

	if (!dns_parse_query(bytes, length, &query))
		return 0;
	if (query.fault == ns_r_noerror)
		assert(name_normalize(query.name, strlen(query.name), name) &&
		       text_equal(name, query.name));
	dns_write_reply(&query, query.fault, addresses, length % COUNT(addresses), &reply);
	dns_fit_datagram(&query, &reply);
	assert(reply.length <= query.room && memcmp(reply.data, bytes, 2) == 0);
	dns_adopt_reply(&query, bytes, length, &adopted);
	free(reply.data);
	free(adopted.data);
	return 0;
}
