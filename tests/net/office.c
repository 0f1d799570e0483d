/* A network with only a proxy, its own certificates, and git on a private address. */
#include "internet.h"

#define PROXY "export HTTPS_PROXY=http://me:p%40ss@proxy.corp.test:3128; "

Test(net_office, programs_go_through_the_proxy_without_knowing)
{
	internet("--proxy-only");
	net_prints(PROXY "inside 'env | grep -i proxy || true; get https://site.test; "
			 "get http://site.test/a http://site.test/b; get -d body site.test'; "
			 "grep -v :80$ /home/net/proxy.log; tail -1 /home/net/web.log",
		   "hello from site.test\nhello from site.test\nhello from site.test\n"
		   "hello from site.test\nCONNECT site.test:443\nGET http://site.test/a\n"
		   "GET http://site.test/b\nPOST http://site.test/\nPOST / site.test 4");
	net_prints("inside 'probe connect site.test:443'", "unknown");
}

Test(net_office, a_name_server_that_never_answers_does_not_hold_the_proxy_up)
{
	usual_internet();
	net_prints(
		"printf 'nameserver 192.0.2.99\\noptions timeout:30\\n' >/etc/resolv.conf; "
		"inside --proxy me:p%40ss@10.1.0.8:3128 'get https://site.test; get https://site.test'",
		"hello from site.test\nhello from site.test");
}

Test(net_office, the_policy_is_the_same_behind_a_proxy)
{
	internet("--proxy-only");
	net_prints(PROXY
		   "inside 'probe connect git.corp.test:443 10.1.0.8:3128 169.254.169.254:80 "
		   "app.test:5432'; inside --allow git.corp.test 'get https://git.corp.test'; "
		   "inside --net allowlist --allow site.test 'probe connect github.com:443; "
		   "get -H Host:neighbour.test site.test || echo refused'; "
		   "cat /home/net/proxy.log",
		   "ECONNREFUSED ECONNREFUSED ECONNREFUSED ECONNREFUSED\nhello from git.corp.test\n"
		   "unknown\nrefused\nCONNECT site.test:80");
}

Test(net_office, a_name_that_also_leads_to_the_lan_goes_to_the_proxy_as_its_public_address)
{
	usual_internet();
	net_prints(PROXY
		   "inside 'probe connect mixed.test:443' >/dev/null; cat /home/net/proxy.log",
		   "CONNECT 203.0.113.10:443");
}

Test(net_office, busy_look_ups_do_not_let_a_private_name_through_to_the_proxy)
{
	usual_internet();
	net_prints("export HTTPS_PROXY=me:p%40ss@10.1.0.8:3128 RES_OPTIONS=timeout:30; "
		   "for count in 100 300; do "
		   "inside \"probe ask_slow_names $count; probe connect git.corp.test:443\"; done; "
		   "cat /home/net/proxy.log",
		   "asked\nECONNREFUSED\nasked\nunknown");
}

Test(net_office, the_proxy_is_asked_for_a_local_name_only_if_allowed_and_never_for_port_0)
{
	internet("--proxy-only");
	net_prints(PROXY "inside 'probe connect localhost.localdomain:443 db.internal:443 nas:443 "
			 "site.test:0 site.test:443'; cat /home/net/proxy.log",
		   "unknown unknown unknown ECONNREFUSED open\nCONNECT site.test:443");
	net_prints(
		PROXY
		"inside --allow db.internal 'probe connect db.internal:443' >/dev/null; tail -1 /home/net/proxy.log",
		"CONNECT db.internal:443");
}

Test(net_office, a_request_cannot_aim_the_proxy_elsewhere)
{
	internet("--proxy-only");
	net_prints(PROXY
		   "inside 'get --request-target http://git.corp.test/x site.test' >/dev/null; "
		   "tail -1 /home/net/proxy.log",
		   "GET http://site.test/x");
}

Test(net_office, what_the_proxy_refuses_fails_at_connect)
{
	usual_internet();
	net_prints(PROXY "inside 'probe connect site.test:7'; HTTPS_PROXY=10.1.0.8:3128 "
			 "inside 'probe connect site.test:443'; "
			 "dev-sandbox log --json | jq -r '.[].reason'",
		   "ECONNREFUSED\nECONNREFUSED\nproxy-failed\nproxy-failed");
}

Test(net_office, no_proxy_is_honoured)
{
	usual_internet();
	net_prints(PROXY "NO_PROXY='localhost, .wild.test,site.test:7' inside 'probe connect "
			 "www.wild.test:443 site.test:7 site.test:443'; "
			 "no_proxy='*' inside 'probe connect site.test:7'; "
			 "inside --proxy none 'probe connect site.test:7'; cat /home/net/proxy.log",
		   "open open open\nopen\nopen\nCONNECT site.test:443");
}

Test(net_office, a_proxy_that_cannot_be_used_stops_the_launch_and_keeps_its_password)
{
	assert_fails("HTTPS_PROXY=socks5://proxy:1080 dev-sandbox -- true",
		     "HTTPS_PROXY: only an http:// proxy can be used");
	assert_prints("HTTPS_PROXY=http://me:secret@proxy:port dev-sandbox -- true 2>&1 || true",
		      "dev-sandbox: HTTPS_PROXY: not a URL of the form http://HOST:PORT");
	assert_prints(PROXY "dev-sandbox explain | grep -i proxy | xargs",
		      "proxy proxy.corp.test:3128");
}

Test(net_office, the_hosts_own_certificates_are_trusted_inside)
{
	usual_internet();
	net_fails("inside 'curl -sS https://site.test'", "certificate");
	net_prints("mkdir ~/certs; cp /home/net/{cert,key}.pem ~/certs; "
		   "SSL_CERT_FILE=~/certs/cert.pem inside 'curl -sS https://site.test; ls ~/certs'",
		   "hello from site.test\ncert.pem");
	net_fails("SSL_CERT_FILE=~/certs inside --ephemeral 'cat ~/certs/key.pem'", "No such file");
}

#define OLD_KERNEL "dev-sandbox() { \"$STAGE/tests/bin/without-nftables\" dev-sandbox \"$@\"; }; "

Test(net_office, without_tproxy_the_gateway_is_a_proxy_and_says_so)
{
	usual_internet();
	net_prints(
		OLD_KERNEL
		"inside --host-port 5432 'get https://site.test; get site.test/a "
		"www.wild.test/b localhost:5432; get git.corp.test; "
		"get --noproxy \"\" localhost:8000; probe connect 203.0.113.10:80' 2>/home/said; "
		"grep -c 'only programs that honour HTTPS_PROXY' /home/said",
		"hello from site.test\nhello from site.test\nhello from www.wild.test\n"
		"hello from localhost:5432\ndev-sandbox: on a private or local network\n"
		"dev-sandbox: an address of this machine\nENETUNREACH\n1");
	net_prints(OLD_KERNEL
		   "inside --net allowlist --allow site.test 'get site.test github.com; "
		   "get --connect-to ::site.test: https://neighbour.test || echo refused'",
		   "hello from site.test\ndev-sandbox: not on the allowlist\nrefused");
	net_prints(OLD_KERNEL PROXY
		   "inside 'get https://site.test site.test'; wc -l </home/net/proxy.log",
		   "hello from site.test\nhello from site.test\n3");
}
