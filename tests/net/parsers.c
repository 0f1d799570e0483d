/* What reads the sandbox's bytes. */
#include <criterion/criterion.h>

#include "net/gateway/dns_message.h"
#include "net/gateway/inspect.h"
#include "net/gateway/packet.h"
#include "net/gateway/tls.h"
#include "net/gateway/upstream.h"

#define GET "GET / HTTP/1.1\r\n"
#define POST "POST / HTTP/1.1\r\nHost: good\r\n"
#define GOOD GET "Host: good\r\n\r\n"
#define BAD GET "Host: bad\r\n\r\n"
#define CHUNKED POST "Transfer-Encoding: chunked\r\n\r\n"

static bool only_good(const struct destination *site, void *context)
{
	return site && text_equal(site->name, "good");
}

/* Offers the bytes `step` at a time, as a socket would. */
static bool passes_by(const void *bytes, size_t length, size_t step, bool web_only)
{
	struct inspector inspector = { .permits = only_good, .web_only = web_only };
	struct buffer passed = { 0 };

	for (size_t at = 0; at < length; at += step)
		if (!inspect(&inspector, (const char *)bytes + at, step, &passed))
			return false;
	return passed.data && passed.length == length && memcmp(passed.data, bytes, length) == 0;
}

static bool passes(const void *bytes, size_t length, bool web_only)
{
	bool whole = passes_by(bytes, length, length, web_only);

	cr_expect_eq(passes_by(bytes, length, 1, web_only), whole, "%s", (const char *)bytes);
	return whole;
}

Test(net_parsers, ordinary_requests_pass)
{
	const char *cases[] = {
		GOOD "\r\n" GOOD,
		"GET / HTTP/1.0\nhOST:\tGood.:80 \n\n",
		"GET http://good/?u=http://bad/ HTTP/1.1\r\nHost: good\r\n\r\n",
		"OPTIONS * HTTP/1.1\r\nHost: good\r\n\r\n",
		POST "Content-Length: 29\r\n\r\n" BAD GOOD,
		CHUNKED "1D;a=b\r\n" BAD "\r\n0\r\nSum: 1\r\n\r\n" GOOD,
		POST "Upgrade: websocket\r\n\r\n\x81\x85" BAD,
		text_format("GET /%09000d HTTP/1.1\r\nCookie: %09000d\r\nHost: good\r\n\r\n", 0, 0),
		"SSH-2.0-OpenSSH\r\n\x01\x02",
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		cr_expect(passes(cases[i], strlen(cases[i]), true), "%s", cases[i]);
}

Test(net_parsers, requests_for_another_site_or_an_unclear_one_do_not)
{
	const char *cases[] = {
		BAD,
		GOOD BAD,
		"\r\n" BAD,
		" " BAD,
		GET "\r\n",
		GET "Host: good\r\nHost: bad\r\n\r\n",
		GET "Host: good\r\n bad\r\n\r\n",
		GET "Host: good\r\nHost : bad\r\n\r\n",
		GET "Host: good\r\nX: y\rHost: bad\r\n\r\n",
		GET "Host: bad@good\r\n\r\n",
		GET "Host: good/@bad\r\n\r\n",
		"GET http://bad/ HTTP/1.1\r\nHost: good\r\n\r\n",
		"GET  http://bad/ HTTP/1.1\r\nHost: good\r\n\r\n",
		"GET\thttp://bad/ HTTP/1.1\r\nHost: good\r\n\r\n",
		"GET http://good#@bad/ HTTP/1.1\r\nHost: good\r\n\r\n",
		"CONNECT bad:443 HTTP/1.1\r\nHost: good\r\n\r\n",
		"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
		POST "Upgrade: websocket\r\n\r\n" BAD,
		POST "Content-Length: 1\r\n\r\nx" BAD,
		POST "Content-Length: 0\r\nContent-Length: 29\r\n\r\n" BAD,
		POST "Content-Length: +29\r\n\r\n" BAD,
		POST "Content-Length: 34\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n" BAD,
		POST "Transfer-Encoding: identity\r\n\r\n",
		CHUNKED "0\r\n\r\n" BAD,
		CHUNKED "1\nx\r\n",
		CHUNKED "10000000000000000\r\n",
		text_format(GET "Host: good%600s\r\n\r\n", "bad"),
		text_format("GET /%09000d HTTP/1.1\r\nHost: bad\r\n\r\n", 0),
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		cr_expect(!passes(cases[i], strlen(cases[i]), false), "%s", cases[i]);
}

/* Only the first is rewritten, so a second could aim the proxy anywhere. */
Test(net_parsers, a_connection_to_a_proxy_carries_one_request)
{
	struct inspector inspector = { .permits = only_good, .one_request = true };
	struct buffer passed = { 0 };

	cr_assert(inspect(&inspector, GOOD, strlen(GOOD), &passed));
	cr_assert(!inspect(&inspector, GOOD, strlen(GOOD), &passed));
	cr_assert_str_eq(passed.data, GOOD);
}

Test(net_parsers, other_protocols_pass_except_on_the_webs_ports)
{
	const char *cases[] = { "*1\r\n$4\r\nPING\r\n", "\x01\x02\x03", "\x16\x01" };

	for (size_t i = 0; i < COUNT(cases); i++)
		cr_expect(passes(cases[i], strlen(cases[i]), false) &&
			  !passes(cases[i], strlen(cases[i]), true));
}

static void add_vector(struct buffer *out, size_t size, const struct buffer *content)
{
	while (size--)
		buffer_add(out, &(uint8_t){ (uint8_t)(content->length >> 8 * size) }, 1);
	buffer_add(out, content->data ? content->data : "", content->length);
}

/* A ClientHello with one extension for each of `names`, in records of at most `record_size`. */
static struct buffer hello(const char *names, size_t record_size)
{
	struct buffer extensions = { 0 }, body = { 0 }, message = { 0 }, records = { 0 };
	strings all = text_split(names, " ");

	list_each (name, &all) {
		struct buffer entry = { 0 }, list = { 0 };

		buffer_add(&entry, "", 1);
		add_vector(&entry, 2, &(struct buffer){ (char *)*name, strlen(*name) });
		add_vector(&list, 2, &entry);
		buffer_add(&extensions, "\0", 2);
		add_vector(&extensions, 2, &list);
	}
	buffer_format(&body, "\x03\x03%032d", 0);
	buffer_add(&body, "\0\0\2\x13\1\1", 7);
	add_vector(&body, 2, &extensions);
	buffer_add(&message, "\1", 1);
	add_vector(&message, 3, &body);
	for (size_t at = 0; at < message.length; at += record_size) {
		size_t left = message.length - at;

		buffer_add(&records, "\x16\x03\x01", 3);
		add_vector(&records, 2,
			   &(struct buffer){ message.data + at,
					     left < record_size ? left : record_size });
	}
	return records;
}

static bool hello_passes(const char *names, size_t record_size)
{
	struct buffer bytes = hello(names, record_size);

	return passes(bytes.data, bytes.length, false);
}

Test(net_parsers, a_hello_needs_exactly_the_allowed_name_however_it_is_cut)
{
	for (size_t record_size = 1; record_size < 200; record_size *= 3) {
		cr_expect(hello_passes("GOOD", record_size));
		cr_expect(!hello_passes("bad", record_size));
		cr_expect(!hello_passes("", record_size));
		cr_expect(!hello_passes("good bad", record_size));
		cr_expect(!hello_passes("bad good", record_size));
	}
}

static const uint8_t query[] = "\x12\x34\1\0\0\1\0\0\0\0\0\0\1A\4Test\0\0\1\0\1";

Test(net_parsers, a_query_gets_the_addresses_of_its_type)
{
	static const uint8_t expected[] = "\x12\x34\x81\x80\0\1\0\1\0\0\0\0\1A\4Test\0\0\1\0\1"
					  "\xc0\x0c\0\1\0\1\0\0\0\x1e\0\4\xcb\0\x71\1";
	struct in6_addr addresses[] = { in6addr_loopback, ADDRESS_V4(203, 0, 113, 1) };
	struct buffer reply = { 0 };
	struct dns_query parsed;

	cr_assert(dns_parse_query(query, sizeof query - 1, &parsed));
	cr_assert_str_eq(parsed.name, "a.test");
	dns_write_reply(&parsed, ns_r_noerror, addresses, COUNT(addresses), &reply);
	cr_assert_eq(reply.length, sizeof expected - 1);
	cr_assert_arr_eq(reply.data, expected, reply.length);
}

Test(net_parsers, a_label_cannot_smuggle_a_dot_or_a_pointer)
{
	uint8_t bytes[sizeof query];
	struct dns_query parsed;

	memcpy(bytes, query, sizeof bytes);
	bytes[16] = '.';
	cr_assert(dns_parse_query(bytes, sizeof bytes - 1, &parsed) &&
		  parsed.fault == ns_r_nxdomain);
	bytes[14] = 0xc0;
	cr_assert(dns_parse_query(bytes, sizeof bytes - 1, &parsed) &&
		  parsed.fault == ns_r_formerr);
}

/* Each piece is allocated exactly, so that the sanitizers see any read beyond it. */
Test(net_parsers, no_part_of_a_message_is_taken_for_the_whole)
{
	static const uint8_t syn[40] = { 0x45, [32] = 0x50, 0x02 };
	struct buffer tls = hello("good", 1000);
	struct dns_query parsed;
	struct syn opening;
	struct tls_hello read;

	cr_assert(packet_parse_syn_v4(syn, sizeof syn, &opening));
	for (size_t length = 1; length < tls.length; length++) {
		auto_free uint8_t *part = must(malloc(length));

		cr_expect_eq(tls_read_hello(memcpy(part, tls.data, length), length, &read),
			     TLS_INCOMPLETE);
		if (length < sizeof query - 1)
			cr_expect(!dns_parse_query(memcpy(part, query, length), length, &parsed) ||
				  parsed.fault);
		if (length < sizeof syn)
			cr_expect(
				!packet_parse_syn_v4(memcpy(part, syn, length), length, &opening));
	}
}

Test(net_parsers, a_forwarded_request_carries_only_our_headers_for_the_proxy)
{
	const char *request = "GET http://a?q HTTP/1.1\r\nPROXY-Authorization: x\r\nHost: a\r\n"
			      "Connection: keep-alive\r\n\r\n";
	struct net_target target = { .name = "b", .to.port = 80, .whole_name = true };
	struct http_head head = { 0 };

	http_head_take(&head, request, strlen(request));
	cr_assert_eq(
		upstream_open(&(struct net_plan){ .http_proxy = "me:p%40s@proxy:1" }, UNREPORTED),
		0);
	cr_assert_str_eq(upstream_rewrite(&head, upstream_for(&target), &target),
			 "GET http://b/?q HTTP/1.1\r\nProxy-Authorization: Basic bWU6cEBz\r\n"
			 "Connection: close\r\nHost: a\r\n\r\n");
	cr_assert_str_eq(http_basic("abc:"), "Basic YWJjOg==");
}
