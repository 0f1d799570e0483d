/* Destinations, places and the policy, without a network. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "net/gateway/upstream.h"

static const char *normalized(const char *text)
{
	static struct error err;
	struct net_rule rule;

	return net_rule_parse(text, &rule, &err) < 0 ? err.text : destination_format(&rule.to);
}

static struct in6_addr address(const char *text)
{
	struct in6_addr parsed;

	cr_assert(address_parse(text, &parsed), "%s", text);
	return parsed;
}

Test(net_rules, destinations_are_read_as_people_write_them)
{
	static const char *const cases[][2] = {
		{ "Example.COM.", "example.com" },
		{ "*.example.com:443", "*.example.com:443" },
		{ "_srv.a-b.example", "_srv.a-b.example" },
		{ "10.0.0.0/8:22", "10.0.0.0/8:22" },
		{ "::ffff:10.1.2.3", "10.1.2.3" },
		{ "FD00::/8", "fd00::/8" },
		{ "[fd00::/8]:22", "[fd00::/8]:22" },
		{ "[fd00::1]", "fd00::1" },
		{ "https://example.com/", "example.com:443" },
		{ "http://example.com:8080", "example.com:8080" },
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		cr_expect_str_eq(normalized(cases[i][0]), cases[i][1]);
}

Test(net_rules, a_bad_destination_is_told_what_to_write)
{
	static const char *const cases[][2] = {
		{ "*", "--net internet" },
		{ "api.*.com", "only in front" },
		{ "a.com,b.com", "each by itself" },
		{ "b\xc3\xbc"
		  "cher.example",
		  "xn--" },
		{ "example.com:0", "1 to 65535" },
		{ "example.com:65536", "1 to 65535" },
		{ "example.com:", "1 to 65535" },
		{ "example.com/path", "takes no path" },
		{ "https://example.com/path", "whole host" },
		{ "10.0.0.0/33", "up to 32" },
		{ "10.0.0.0/", "up to 32" },
		{ "127.1", "not a host name" },
		{ "0x7f000001", "not a host name" },
		{ "010.0.0.1", "not a host name" },
		{ "a..b", "not a host name" },
		{ "", "not a host name" },
		{ "localhost", "--host-port" },
		{ "127.0.0.1", "--host-port" },
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		cr_expect(strstr(normalized(cases[i][0]), cases[i][1]), "%s: %s", cases[i][0],
			  normalized(cases[i][0]));
}

Test(net_rules, ranges_end_where_they_should)
{
	static const char *const places[] = {
		[PLACE_INTERNET] =
			"9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 "
			"172.32.0.0 192.0.2.1 198.51.100.1 223.255.255.255 2001:db8::1 "
			"64:ff9b::203.0.113.1",
		[PLACE_PRIVATE] =
			"10.255.255.255 100.64.0.0 100.127.255.255 172.31.255.255 "
			"::ffff:192.168.0.1 fc00::1 fec0::1 64:ff9b::10.0.0.1 2002:c0a8:1::1",
		[PLACE_THIS_MACHINE] = "",
		[PLACE_LINK_LOCAL] =
			"169.254.169.254 168.63.129.16 febf::1 64:ff9b::169.254.169.254",
		[PLACE_LOOPBACK] = "127.255.0.1 ::1 ::ffff:127.0.0.1",
		[PLACE_RESERVED] = "0.0.0.0 :: ::127.0.0.1 ::ffff:0:10.0.0.1 224.0.0.251 ff02::1 "
				   "255.255.255.255 2001::1",
	};

	for (size_t place = 0; place < COUNT(places); place++) {
		strings all = text_split(places[place], " ");

		list_each (text, &all) {
			struct in6_addr parsed = address(*text);

			cr_expect_eq(place_of_range(&parsed), place, "%s", *text);
		}
	}
}

static bool allows(const char *rule_text, const char *name, const char *at, uint16_t port)
{
	struct net_plan net = { .mode = NET_ALLOWLIST };
	struct net_target target = { .to = { address(at), port } };
	struct net_rule rule = { 0 };
	struct error err;

	cr_assert(net_rule_parse(rule_text, &rule, &err) == 0 &&
		  net_add_rule(&net, &rule, &err) == 0);
	snprintf(target.name, sizeof target.name, "%s", name);
	target.place = place_of_range(&target.to.address);
	return policy_judge(&net, &target).outcome == NET_REACHED;
}

Test(net_rules, a_rule_covers_no_more_than_it_says)
{
	cr_expect(allows("*.example.com", "a.b.example.com", "203.0.113.1", 443));
	cr_expect(!allows("*.example.com", "example.com", "203.0.113.1", 443));
	cr_expect(!allows("*.example.com", "badexample.com", "203.0.113.1", 443));
	cr_expect(!allows("example.com", "www.example.com", "203.0.113.1", 443));
	cr_expect(!allows("example.com:443", "example.com", "203.0.113.1", 80));
	cr_expect(!allows("example.com", "example.com", "0.0.0.0", 80));
	cr_expect(allows("10.128.0.0/9", "", "10.255.0.1", 80));
	cr_expect(!allows("10.128.0.0/9", "", "10.127.0.1", 80));
	cr_expect(!allows("::/0", "", "10.0.0.1", 80));
	cr_expect(!allows("0.0.0.0/0", "", "127.0.0.1", 80));
	cr_expect(allows("localhost:80", "", "127.0.0.1", 80));
	cr_expect(!allows("localhost:80", "", "127.0.0.1", 81));
}

Test(net_rules, udp_is_opened_by_neither_a_host_port_nor_a_shipped_name)
{
	struct net_plan net = { .mode = NET_ALLOWLIST };
	struct net_target local = { .to = { address("127.0.0.1"), 7 }, .place = PLACE_LOOPBACK };
	struct net_target site = { .to = { address("203.0.113.1"), 7 }, .name = "example.com" };
	struct net_rule rule = { .shipped = true };
	struct error err;

	cr_assert(net_rule_parse("localhost:7", &rule, &err) == 0 &&
		  net_add_rule(&net, &rule, &err) == 0 &&
		  net_rule_parse("example.com:7", &rule, &err) == 0 &&
		  net_add_rule(&net, &rule, &err) == 0);
	local.protocol = site.protocol = NET_TCP;
	cr_expect_eq(policy_judge(&net, &local).outcome, NET_REACHED);
	cr_expect_eq(policy_judge(&net, &site).outcome, NET_REACHED);
	local.protocol = site.protocol = NET_UDP;
	cr_expect_eq(policy_judge(&net, &local).outcome, NET_THIS_MACHINE);
	cr_expect_eq(policy_judge(&net, &site).outcome, NET_NO_SITE);
}

static bool is_proxied(const char *no_proxy, const char *name, uint16_t port)
{
	struct net_plan net = { .https_proxy = "proxy:3128", .no_proxy = no_proxy };
	struct net_target target = { .to = { address("203.0.113.1"), port } };
	struct error err;

	cr_assert_eq(upstream_open(&net, &err), 0);
	snprintf(target.name, sizeof target.name, "%s", name);
	return upstream_for(&target) != NULL;
}

Test(net_rules, no_proxy_is_read_as_other_programs_read_it)
{
	cr_expect(is_proxied(NULL, "example.com", 443));
	cr_expect(is_proxied("ample.com,<local>,,", "example.com", 443));
	cr_expect(is_proxied("example.com:80", "example.com", 443));
	cr_expect(!is_proxied("a, EXAMPLE.com", "www.example.com", 443));
	cr_expect(!is_proxied(".example.com", "example.com", 443));
	cr_expect(!is_proxied("*.example.com", "www.example.com", 443));
	cr_expect(!is_proxied("203.0.113.0/24", "", 443));
}
