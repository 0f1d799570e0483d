#include "internet.h"

#define LISTED "inside --net allowlist --allow site.test "
#define REQUEST(host) "\"GET / HTTP/1.1\\r\\nHost: " host "\\r\\n\\r\\n\""

TestSuite(net_allowlist, .init = usual_internet);

Test(net_allowlist, only_what_is_listed_is_reached)
{
	net_prints("inside --net allowlist --allow site.test:443 --allow '*.wild.test' "
		   "--allow 10.1.0.0/24:7 'get https://site.test; get www.wild.test; "
		   "probe connect 10.1.0.5:7 site.test:80 from-hosts.test:80 203.0.113.53:80'",
		   "hello from site.test\nhello from www.wild.test\n"
		   "open ECONNREFUSED unknown ECONNREFUSED");
}

Test(net_allowlist, an_unlisted_name_is_never_looked_up_outside)
{
	net_prints(LISTED
		   "'probe connect secret.site.test:80 site.test.secret.test:80 site.test:80; "
		   "dig +short secret.test TXT; dig +short +tcp secret.test; "
		   "dig +short -x 203.0.113.10; probe udp 203.0.113.53:53'; "
		   "dev-sandbox --net allowlist explain secret.test >/dev/null; "
		   "sort -u /home/net/dns.log",
		   "unknown unknown open\nECONNREFUSED\nsite.test");
}

/* With one, a client could encrypt the name of the site that it asks for. */
Test(net_allowlist, an_https_record_is_not_fetched)
{
	net_prints(LISTED "'dig +short site.test TYPE65'; cat /home/net/dns.log", "");
	net_prints("inside 'dig +short site.test TYPE65'; cat /home/net/dns.log", "site.test");
}

Test(net_allowlist, an_allowed_address_does_not_open_its_other_sites)
{
	net_prints(
		LISTED "'get -4 https://site.test; get -4 site.test; "
		       "for url in https://neighbour.test http://neighbour.test "
		       "http://neighbour.test:8080 https://203.0.113.10 http://203.0.113.10; do "
		       "get -k --connect-to ::203.0.113.10: $url || echo refused; done'; "
		       "cut -d' ' -f3 /home/net/web.log | uniq; "
		       "dev-sandbox log --json | jq -r '.[].reason // empty' | sort -u",
		"hello from site.test\nhello from site.test\nrefused\nrefused\nrefused\nrefused\n"
		"refused\nsite.test\nno-site\nother-site");
}

Test(net_allowlist, every_request_on_a_connection_is_checked)
{
	net_prints(LISTED "'probe say site.test:80 " REQUEST("site.test") " " REQUEST(
			   "site.test:80") " " REQUEST("neighbour.test") "'",
		   "hello from site.test\nhello from site.test:80\nECONNRESET");
}

Test(net_allowlist, a_hello_that_comes_in_pieces_is_waited_for)
{
	net_prints(LISTED "'probe slow_hello site.test:443 site.test; "
			  "probe slow_hello site.test:443 neighbour.test'",
		   "answered\nECONNRESET");
}

Test(net_allowlist, uploads_and_other_protocols_pass)
{
	net_prints(LISTED
		   "'head -c 3000000 /dev/urandom | get -H Expect: --data-binary @- site.test; "
		   "probe say site.test:7 ping \"PING\\r\\n\" more'; cat /home/net/web.log",
		   "hello from site.test\nping\nPING\nmore\ndone\nPOST / site.test 3000000");
}

Test(net_allowlist, a_name_opens_udp_only_on_a_port_that_it_spells_out)
{
	net_prints(
		LISTED
		"'probe udp site.test:7 site.test:443'; " LISTED
		"--allow site.test:7 --allow site.test:443 'probe udp site.test:7 site.test:443'",
		"ECONNREFUSED ECONNREFUSED\nechoed ECONNREFUSED");
}

Test(net_allowlist, only_an_exact_name_leads_to_a_private_address)
{
	net_prints(
		"inside --net allowlist --allow '*.wild.test' 'probe connect inner.wild.test:80'; "
		"inside --net allowlist --allow inner.wild.test 'get inner.wild.test'",
		"ECONNREFUSED\nhello from inner.wild.test");
}

Test(net_allowlist, shipped_fragments_list_their_hosts)
{
	net_prints(
		"inside --net allowlist --with github 'get https://github.com'; "
		"dev-sandbox explain --json --net allowlist --with npm --with pypi --with crates "
		"--with go --with nix | jq -r '.network.allow[].destination' | grep -cxE "
		"'(registry.npmjs.org|pypi.org|index.crates.io|proxy.golang.org|cache.nixos.org):443'",
		"hello from github.com\n5");
}

Test(net_allowlist, a_name_leads_to_loopback_or_metadata_only_with_its_port)
{
	net_prints("for rules in loop.test,metadata.test loop.test:5432,metadata.test:80; do "
		   "inside --net allowlist --allow ${rules%,*} --allow ${rules#*,} "
		   "'probe connect loop.test:5432 metadata.test:80'; done",
		   "ECONNREFUSED ECONNREFUSED\nopen open");
}
