/* Dev servers. */
#include "internet.h"

TestSuite(net_publish, .init = usual_internet);

Test(net_publish, a_port_appears_on_loopback_and_goes_when_it_closes)
{
	net_prints("enter; tell 'listen 127.0.0.1:3000 0.0.0.0:3001 [::1]:3002 [::]:3003'; "
		   "await get localhost:3003; get 127.0.0.1:300[0-3] '[::1]:3000'; "
		   "probe connect 198.51.100.2:3001 [2001:db8:1::2]:3003; "
		   "cat ~/.local/state/dev-sandbox/projects/*/run/*/ports | sort | xargs; "
		   "tell unlisten; await '! ss -Htln | grep :300'; leave; cat /home/said",
		   "inside 3000\ninside 3001\ninside 3002\ninside 3003\ninside 3000\n"
		   "ECONNREFUSED ECONNREFUSED\n3000 3000 3001 3001 3002 3002 3003 3003");
}

Test(net_publish, a_port_taken_in_either_family_is_reported_with_its_substitute)
{
	net_prints(
		"enter; tell 'listen 127.0.0.1:5433 127.0.0.1:5434'; await get localhost:5435; "
		"await get localhost:5434; get localhost:543[3-5]; probe connect 127.0.0.1:5433; "
		"leave; grep port /home/said; probe connect localhost:5435",
		"hello from localhost:5433\ninside 5434\ninside 5433\nECONNREFUSED\n"
		"dev-sandbox: port 5433 is taken on the host; the sandbox's is at localhost:5435\n"
		"ECONNREFUSED");
}

Test(net_publish, it_can_be_restricted_or_turned_off)
{
	net_prints("enter --publish 3001-3005; tell 'listen 127.0.0.1:3000 127.0.0.1:3001'; "
		   "await get localhost:3001; probe connect localhost:3000; leave",
		   "ECONNREFUSED");
	/* The gateway looks for listeners before it serves its first connection. */
	net_prints("enter --publish none; tell 'listen 127.0.0.1:3000; get site.test'; "
		   "probe connect localhost:3000; leave",
		   "hello from site.test\nECONNREFUSED");
}

Test(net_publish, a_login_callback_works_under_an_allowlist)
{
	net_prints("enter --net allowlist; tell 'listen 127.0.0.1:0'; "
		   "port=$(tell 'ss -Htln src 127.0.0.1' | grep -oP '(?<=127.0.0.1:)\\d+'); "
		   "await \"get localhost:$port/callback | grep 'inside $port'\"; leave",
		   "");
}

Test(net_publish, dev_urls_reach_only_what_listens_inside_and_may_be_published)
{
	/* The host has servers on 5432 and 8000. */
	net_prints("enter --publish 3000-5432 --host-port 5432; "
		   "tell 'listen [::1]:3000 [::1]:2999'; for port in 3000 2999 3001 5432 8000; do "
		   "probe through_gateway ~/.local/state/dev-sandbox/projects/*/run/*/ $port; "
		   "done; leave",
		   "inside 3000\nthe sandbox does not publish port 2999\n"
		   "cannot connect to port 3001 in the sandbox: Connection refused\n"
		   "cannot connect to port 5432 in the sandbox: Connection refused\n"
		   "the sandbox does not publish port 8000");
}
