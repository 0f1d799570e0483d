/* The default: the internet, and nothing else. */
#include "internet.h"

#define REFUSED "ECONNREFUSED"

Test(net_reach, tcp_udp_and_names_work_in_both_families)
{
	usual_internet();
	net_prints("inside 'get -4 https://site.test; get -6 https://site.test; "
		   "probe udp 203.0.113.10:7 [2001:db8:2::10]:7; "
		   "SIZE=60000 probe udp 203.0.113.10:7 [2001:db8:2::10]:7' 2>&1",
		   "hello from site.test\nhello from site.test\nechoed echoed\nechoed echoed");
}

Test(net_reach, names_resolve_as_on_the_host)
{
	usual_internet();
	net_prints("inside 'get from-hosts.test; getent ahostsv4 git | head -1 | cut -d\" \" -f1; "
		   "probe connect nowhere.test:80; dig +short site.test TXT; "
		   "dig +short +tcp site.test; dig +short @203.0.113.53 six.test AAAA; "
		   "dig +short +noedns many.test AAAA | grep -c ^2001'",
		   "hello from from-hosts.test\n10.1.0.5\nunknown\n\"hello\"\n203.0.113.10\n"
		   "2001:db8:2::10\n30");
}

Test(net_reach, follows_the_host_to_another_name_server)
{
	usual_internet();
	net_prints("enter; tell 'probe connect git:80'; "
		   "echo 'nameserver 203.0.113.53' >/etc/resolv.conf; "
		   "tell 'probe connect git:80 site.test:80'; leave",
		   REFUSED "\nunknown open");
}

Test(net_reach, what_the_host_reaches_nearby_is_refused)
{
	static const char *const targets[] = {
		"10.1.0.5:80",		"172.16.0.5:80",	"192.168.7.7:80",
		"100.64.0.9:80",	"169.254.169.254:80",	"[fd00::5]:80",
		"[::ffff:10.1.0.5]:80", "0xa010005:80",		"[64:ff9b::a01:5]:80",
		"198.51.100.1:80",	"[2001:db8:1::1]:80",	"[2001:db8:1::7]:80",
		"198.51.100.2:8000",	"[2001:db8:1::2]:8000", "127.0.0.1:5432",
		"[::1]:5433",		"0.0.0.0:8000",		"[::ffff:127.0.0.1]:5432",
		"git.corp.test:80",	"metadata.test:80",	"mapped.test:80",
		"loop.test:5432",	"app.test:5432",
	};
	struct buffer all = { 0 }, open = { 0 }, refused = { 0 };

	usual_internet();
	/* A neighbour that the host reaches only by way of its router. */
	sh_admin("ip route add 2001:db8:1::7 via 2001:db8:1::1");
	for (size_t i = 0; i < COUNT(targets); i++) {
		buffer_format(&all, " %s", targets[i]);
		buffer_format(&open, " open");
		buffer_format(&refused, " " REFUSED);
	}
	net_prints(text_format("probe connect %s", all.data), open.data + 1);
	net_prints(text_format("inside 'probe connect %s'", all.data), refused.data + 1);
}

Test(net_reach, a_nat64_address_is_as_near_as_the_one_that_it_carries)
{
	usual_internet();
	net_prints("try='probe connect [64:ff9b::203.0.113.10]:80 [64:ff9b::198.51.100.1]:80'; "
		   "$try; inside \"$try\"",
		   "open open\nopen " REFUSED);
}

Test(net_reach, no_rule_opens_the_broadcast_address_of_the_hosts_link)
{
	usual_internet();
	net_prints("inside --allow 198.51.100.0/24 'probe connect 198.51.100.{1,255}:80'; "
		   "dev-sandbox log --json | jq -r '.[].reason // empty'",
		   "open " REFUSED "\nreserved");
}

Test(net_reach, nor_by_udp_or_an_abstract_socket)
{
	usual_internet();
	net_prints("inside 'probe udp 10.1.0.5:7 10.1.0.8:53 192.0.0.1:7; probe abstract'; "
		   "cat /home/net/udp.log; probe udp 10.1.0.5:7; probe abstract",
		   REFUSED " " REFUSED " " REFUSED "\n" REFUSED "\nechoed\nopen");
}

Test(net_reach, a_network_that_the_host_joins_later_is_refused_from_then_on)
{
	usual_internet();
	net_runs("inside 'get 203.0.113.11; touch ready; until [ -e joined ]; do sleep .02; done; "
		 "probe connect 203.0.113.11:80 >late' >/dev/null 2>&1 & await test -e ready");
	sh_admin("ip address add 203.0.113.2/24 dev wan");
	net_prints("touch joined; await test -s late; cat late", REFUSED);
}

Test(net_reach, a_vpn_without_a_router_still_leads_to_the_internet)
{
	internet("--vpn --no-ipv6");
	net_prints("inside 'probe connect site.test:80 10.1.0.5:80 198.51.100.1:80'",
		   "open " REFUSED " " REFUSED);
}

Test(net_reach, allow_opens_just_what_it_names)
{
	usual_internet();
	net_prints("inside --allow GIT.corp.test. --allow 192.168.0.0/16:80 --allow '[fd00::5]:7' "
		   "'probe connect git.corp.test:7 192.168.7.7:80 [fd00::5]:7; "
		   "probe udp git.corp.test:7; "
		   "probe connect 192.168.7.7:7 [fd00::5]:80 172.16.0.5:80'",
		   "open open open\nechoed\n" REFUSED " " REFUSED " " REFUSED);
}

Test(net_reach, a_wildcard_opens_the_lan_but_not_metadata_or_loopback)
{
	usual_internet();
	net_prints("inside --allow '*.test' "
		   "'probe connect git.corp.test:80 metadata.test:80 loop.test:5432'",
		   "open " REFUSED " " REFUSED);
}

Test(net_reach, a_shipped_name_opens_no_private_address)
{
	usual_internet();
	net_prints("inside --with github 'probe connect api.github.com:443'; "
		   "inside --allow api.github.com 'probe connect api.github.com:443'",
		   REFUSED "\nopen");
}

Test(net_reach, what_a_package_adds_for_its_user_is_not_shipped)
{
	usual_internet();
	net_prints("mkdir /home/own; cp -R \"$STAGE\"/{bin,libexec,share} /home/own; "
		   "printf '[network]\\nallow = git.corp.test' "
		   ">/home/own/share/dev-sandbox/profiles/with/site.ini; "
		   "PATH=/home/own/bin:$PATH inside --with site 'probe connect git.corp.test:22'",
		   "open");
}

Test(net_reach, host_ports_appear_on_loopback)
{
	usual_internet();
	net_prints(
		"inside --host-port 5432 --host-port 5433 --host-port 5434 "
		"'get 127.0.0.1:5432; get [::1]:5432; get localhost:5433; "
		"probe connect localhost:5434 localhost:8000 localhost:4'",
		"hello from 127.0.0.1:5432\nhello from [::1]:5432\nhello from localhost:5433\n" REFUSED
		" " REFUSED " " REFUSED);
}

Test(net_reach, the_configured_endpoint_works_wherever_it_is)
{
	usual_internet();
	put("~/.config/dev-sandbox/config.ini",
	    "[network]\nendpoint = API\n[pass-env]\nname = API\n");
	net_prints(
		"for API in http://localhost:5432/v1 http://app.test:5432 https://git.corp.test/v1 "
		"http://10.1.0.5:8080; do export API; for net in internet allowlist; do "
		"inside --net $net 'get $API; probe connect app.test:8000 10.1.0.5:7'; "
		"done; done | sed 's/unknown/" REFUSED "/' | sort | uniq -c | xargs -L1",
		"8 " REFUSED " " REFUSED
		"\n2 hello from 10.1.0.5:8080\n2 hello from app.test:5432\n"
		"2 hello from git.corp.test\n2 hello from localhost:5432");
}

Test(net_reach, the_sandbox_cannot_name_an_endpoint_for_its_next_run)
{
	usual_internet();
	put("~/.config/dev-sandbox/config.ini", "[network]\nendpoint = API\n");
	net_prints(
		"echo API=http://10.1.0.5 >.sandbox.env; inside 'echo $API; probe connect 10.1.0.5:80'",
		"http://10.1.0.5\n" REFUSED);
}

Test(net_reach, none_has_only_loopback_and_host_has_everything)
{
	usual_internet();
	net_prints("inside --net none 'listen 127.0.0.1:3000; probe connect 127.0.0.1:3000 "
		   "203.0.113.10:80'; inside --net host 'probe connect localhost:5432 git:80'",
		   "open ENETUNREACH\nopen open");
}

Test(net_reach, there_is_ipv6_only_if_the_host_has_it)
{
	internet("--no-ipv6");
	net_prints(
		"inside 'ip -6 address show scope global; dig +short site.test AAAA; get site.test'",
		"hello from site.test");
}
