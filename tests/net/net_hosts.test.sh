# shellcheck shell=bash disable=SC2016,SC2119,SC2164
# Hosts with other kinds of network.
# shellcheck source=tests/net/lib.sh
. "$STAGE/tests/net/lib.sh"

admin_a_vpn_without_a_router_still_leads_to_the_internet() { make_internet --vpn --no-ipv6; }

test_a_vpn_without_a_router_still_leads_to_the_internet() {
	prints 'open ECONNREFUSED ECONNREFUSED' inside 'probe connect site.test:80 10.1.0.5:80 198.51.100.1:80'
}

admin_there_is_ipv6_only_if_the_host_has_it() { make_internet --no-ipv6; }

test_there_is_ipv6_only_if_the_host_has_it() {
	prints 'hello from site.test' inside 'ip -6 address show scope global; dig +short site.test AAAA; get site.test'
}

admin_an_offline_host_makes_an_offline_sandbox() { make_internet --no-route; }

test_an_offline_host_makes_an_offline_sandbox() {
	prints ECONNREFUSED inside 'probe udp 203.0.113.10:7'
	# Now and then the kernel takes only the reset that follows the ICMP error.
	for to in 203.0.113.10 '[2001:db8:2::10]'; do
		says ENETUNREACH inside "probe connect \$(yes $to:80 | head -200)"
	done
}
