/* The server, and dev URLs. */
#include "web.h"

Test(web_urls, one_server_runs_until_it_is_stopped)
{
	assert_runs(WEB "for n in 1 2 3 4; do page >url-$n & done; wait");
	assert_prints("sort -u url-* | grep -cE '^http://localhost:[0-9]+/[0-9a-f]{32}/$'", "1");
	assert_prints(WEB "ss -Hltn | awk '{ print $4 }' | sort | sed s/:$(server_port)//",
		      "127.0.0.1\n[::1]");
	assert_prints("dev-sandbox serve stop; ss -Hltn; pgrep -x serve || true", "");
	assert_exits("dev-sandbox serve stop", 0, "not running");
	assert_exits("dev-sandbox serve now", 125, "usage: dev-sandbox serve");
	assert_exits("dev-sandbox --net none serve", 125, "--net has no effect");
	/* The port stays, and the old secret opens nothing. */
	assert_prints(WEB "status $(page); status $(cat url-1)", "200\n403");
}

Test(web_urls, killed_server_leaves_nothing_stale)
{
	assert_runs(WEB "page; kill -9 $(pgrep -x serve); await '! pgrep -x serve'");
	assert_prints("dev-sandbox -c 'echo ${DEV_SANDBOX_URL-unset}'", "unset");
	assert_prints(WEB "status $(page)", "200");
}

Test(web_urls, taken_port_is_passed_over)
{
	assert_runs(WEB "server_port >usual; dev-sandbox serve stop;"
			"python3 $STAGE/tests/web/app.py other $(cat usual) ::1 &>/dev/null &"
			"await test -e listening-$(cat usual)");
	assert_prints(WEB "test $(server_port) != $(cat usual); status $(page)", "200");
}

Test(web_urls, two_projects_use_the_same_port)
{
	assert_runs(WEB "app ~/shop 5173; ADDRESS=::1 app ~/My_Blog.v2 5173");
	assert_prints(WEB "get $(url 5173.shop)", "shop");
	assert_prints(WEB "get $(url 5173.my-blog-v2); get $(url 5173.My_Blog_v2)",
		      "My_Blog.v2My_Blog.v2");
	assert_runs(WEB "get $(url 5173.shop)/headers | grep -x \"Host: 5173.shop.localhost:.*\"");
	assert_runs(WEB "await 'dev-sandbox ls | grep -F $(url 5173.shop)'");
}

Test(web_urls, projects_of_one_name_keep_their_own_addresses)
{
	assert_runs(WEB
		    "page; for place in b a; do mkdir -p ~/$place/app; cd ~/$place/app;"
		    "dev-sandbox -c 'echo ${DEV_SANDBOX_URL/PORT/3000}' >url; app $PWD 3000; done");
	assert_prints(WEB "test $(cat ~/b/app/url) = $(url 3000.app); get $(cat ~/b/app/url)",
		      "b/app");
	assert_prints(WEB "get $(cat ~/a/app/url)", "a/app");
	assert_prints(WEB "dev-sandbox --project ~/b/app stop; status $(url 3000.app)", "502");
}

Test(web_urls, variable_is_set_only_where_the_address_works)
{
	assert_prints("dev-sandbox -c 'echo ${DEV_SANDBOX_URL-unset}'", "unset");
	assert_runs(WEB
		    "page; test $(dev-sandbox -- printenv DEV_SANDBOX_URL) = $(url PORT.project)");
	assert_prints("for option in '--net host' '--net none' '--publish none'; do "
		      "dev-sandbox $option -c 'echo ${DEV_SANDBOX_URL-unset}'; done",
		      "unset\nunset\nunset");
}

Test(web_urls, bodies_arrive_whole_on_a_connection_that_is_kept)
{
	assert_runs(
		WEB
		"app $PWD 3000; get -o big $(url 3000.project)/big; test $(wc -c <big) = 20480000;"
		"sum=$(md5sum <big | cut -c -32); url=$(url 3000.project);"
		"test $(get -w '%{num_connects}' --data-binary @big $url $url) = ${sum}1${sum}0;"
		"test $(get -H 'Transfer-Encoding: chunked' --data-binary @big $url) = $sum");
}

Test(web_urls, upgraded_connection_is_carried_both_ways_until_the_server_stops)
{
	assert_prints(WEB "app $PWD 3000; exec 3<>/dev/tcp/127.0.0.1/$(server_port);"
			  "printf 'GET / HTTP/1.1\\r\\nHost: 3000.project.localhost\\r\\n' >&3;"
			  "printf 'Upgrade: echo\\r\\n\\r\\nearly\\n' >&3;"
			  "while read -r line <&3 && [[ $line != $'\\r' ]]; do :; done;"
			  "read -r first <&3; echo late >&3; read -r second <&3;"
			  "dev-sandbox serve stop; cat <&3; echo $first $second",
		      "EARLY LATE");
}

Test(web_urls, nothing_listening_gives_a_page_that_says_so)
{
	assert_runs(WEB "get $(url 3000.project) | grep 'No sandbox is running'");
	assert_runs(WEB "app $PWD 3001; await 'get $(url 3000.project) | grep \"Port 3001\"';"
			"get $(url 3000.project) | grep 'Nothing is listening on port 3000'");
	assert_prints(
		WEB "for name in 3000.project project 0.project 70000.project 3001.x.project 3001;"
		    "do status $(url $name); done | xargs",
		"502 404 404 404 404 404");
}

Test(web_urls, only_the_sandboxs_own_published_ports_are_reached)
{
	assert_runs(WEB "python3 $STAGE/tests/web/app.py host 4000 &>/dev/null &"
			"await test -e listening-4000; app ~/a 3000 --host-port 4000;"
			"app ~/b 3000 --publish none; app ~/c 4001 --net host");
	assert_prints(
		WEB "for name in 3000.a 4000.a 3000.b 4000.c; do status $(url $name); done | xargs",
		"200 502 502 502");
}

Test(web_urls, sandbox_does_not_reach_the_server_whatever_it_is_allowed)
{
	assert_runs(WEB
		    "app ~/other 3000; get $(url 3000.other)/host; page >page; url 3000.other >url;"
		    "python3 $STAGE/tests/web/app.py host 4000 &>/dev/null &"
		    "await test -e listening-4000");
	assert_prints("dev-sandbox --host-port 4000 -- curl -sS localhost:4000", "host");
	assert_fails(WEB "dev-sandbox -- curl -sS $(cat url)", "connect");
	assert_prints(
		WEB
		"for option in \"--host-port $(server_port)\" \"--allow localhost:$(server_port)\";"
		"do for to in page url; do dev-sandbox $option -- curl -s $(cat $to) || echo no;"
		"done; done | xargs",
		"no no no no");
	assert_prints("cat ~/other/requests", "/host");
}

Test(web_urls, sandbox_cannot_stand_in_for_the_server)
{
	assert_runs(WEB "server_port >usual; dev-sandbox serve stop; app ~/other $(cat usual);"
			"await 'ss -Hltn | grep .'");
	assert_fails("curl -sS localhost:$(cat usual)", "connect");
}

Test(web_urls, page_has_a_new_origin_at_each_start_once_a_sandbox_had_the_hosts_network)
{
	assert_runs(WEB "page >url; dev-sandbox --net host -- true; page | cmp url");
	assert_prints(
		WEB
		"for n in 1 2; do dev-sandbox serve stop; page >>url; status $(page); done;"
		"cut -d/ -f3 url | sort -u | wc -l; cut -d/ -f3 url | cut -d: -f2 | uniq | wc -l",
		"200\n200\n3\n1");
}

#define FROM(headers) WEB "status " headers " $(url 3000.a)/asked"

Test(web_urls, other_sites_are_refused_and_the_projects_own_are_not)
{
	assert_runs(WEB "app ~/a 3000");
	assert_prints(FROM("-H \"Origin: $(url 3000.b)\""), "403");
	assert_prints(FROM("-H 'Origin: http://3000.a.localhost.example'"), "403");
	assert_prints(FROM("-H 'Origin: http://localhost:5173'"), "403");
	assert_prints(FROM("-H 'Origin: null'"), "403");
	assert_prints(FROM("-H 'Sec-Fetch-Site: cross-site'"), "403");
	assert_runs("test ! -e ~/a/requests");
	assert_prints(FROM("-H \"Origin: $(url 5173.a)\" -H 'Sec-Fetch-Site: same-site'"), "200");
	assert_prints(FROM("-H 'Origin: null' -H 'Sec-Fetch-Site: same-origin'"), "200");
	/* The second request on a connection is checked like the first. */
	assert_prints(WEB "show='-o /dev/null -w %{http_code},%{num_connects},'; url=$(url 3000.a);"
			  "get $show $url --next $show -H 'Sec-Fetch-Site: cross-site' $url",
		      "200,1,403,0,");
}

Test(web_urls, connection_carries_no_request_for_another_project)
{
	assert_prints(WEB "app ~/a 3000; show='-o /dev/null -w %{http_code},%{num_connects},';"
			  "url=$(url 3000.a); get $show $url/first --next $show "
			  "-H 'Host: 3000.b.localhost' $url/second; cat ~/a/requests",
		      "200,1,403,0,/first");
}

Test(web_urls, bad_requests_are_refused_and_the_server_goes_on)
{
	assert_prints(
		WEB
		"for request in 'GET\\r\\n\\r\\n' 'GET / HTTP/1.1\\r\\n\\r\\n' '\\x16\\x03\\x01' "
		"'GET / HTTP/1.1\\r\\nHost: a\\r\\nHost: b\\r\\n\\r\\n' "
		"'GET / HTTP/1.1\\r\\nHost: a\\0\\r\\n\\r\\n' "
		"'GET / HTTP/1.1\\r\\nHost: a\\r\\nContent-Length: -1\\r\\n\\r\\n' "
		"'GET / HTTP/1.1\\r\\nHost: %0300d\\r\\n\\r\\n' 'GET /%0200000d'; do "
		"exec 3<>/dev/tcp/127.0.0.1/$(server_port); printf \"$request\" >&3;"
		"read -r _ code _ <&3; echo $code; done | uniq -c | xargs; status $(page)",
		"8 400\n200");
}

#define AS_OTHER                                                                                   \
	WEB "other() { setpriv --reuid 54322 --regid 54322 --clear-groups curl -s \"$@\"; };"

Test(web_urls, other_local_users_get_nothing_even_with_the_secret)
{
	assert_runs(
		WEB
		"app $PWD 3000; page >page; url 3000.project >url; get -f $(cat page) $(cat url)");
	assert_root_prints(AS_OTHER
			   "cd " TEST_PROJECT "; for family in -4 -6; do for to in page url; do "
			   "other $family -w ' %{http_code}\\n' $(cat $to); done; done | uniq",
			   "This server answers only the local user who started it. 403");
}
