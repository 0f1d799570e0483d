# shellcheck shell=bash disable=SC2016,SC2119,SC2164
# A network whose only way out is a proxy, and whose name server knows only its own names.
# shellcheck source=tests/net/lib.sh
. "$STAGE/tests/net/lib.sh"

admin() { make_internet --proxy-only; }
setup() { export HTTPS_PROXY=http://me:p%40ss@proxy.corp.test:3128; }

test_programs_go_through_the_proxy_without_knowing() {
	prints '' inside 'env | grep -i proxy || true'
	prints 4 inside '{ get https://site.test site.test/{a,b}; get -d body site.test; } | grep -c "hello from site.test"'
	prints $'CONNECT site.test:443\nGET http://site.test/a\nGET http://site.test/b\nPOST http://site.test/' \
		grep -v :80$ /home/net/proxy.log
	prints 'POST / site.test 4' tail -1 /home/net/web.log
	HTTPS_PROXY='' prints unknown inside 'probe connect site.test:443'
}

test_the_policy_is_the_same_behind_a_proxy() {
	prints 'ECONNREFUSED ECONNREFUSED ECONNREFUSED ECONNREFUSED' \
		inside 'probe connect git.corp.test:443 10.1.0.8:3128 169.254.169.254:80 app.test:5432'
	prints 'hello from git.corp.test' inside --allow git.corp.test 'get https://git.corp.test'
	prints unknown inside --net allowlist --allow site.test 'probe connect github.com:443'
	fails 'reset by peer' inside --net allowlist --allow site.test 'get -H Host:neighbour.test site.test'
	prints 'CONNECT site.test:80' cat /home/net/proxy.log
}

test_the_proxy_is_asked_for_a_local_name_only_if_allowed_and_never_for_port_0() {
	prints 'unknown unknown unknown ECONNREFUSED open' \
		inside 'probe connect localhost.localdomain:443 db.internal:443 nas:443 site.test:0 site.test:443'
	prints 'CONNECT site.test:443' cat /home/net/proxy.log
	inside --allow db.internal 'probe connect db.internal:443'
	prints 'CONNECT db.internal:443' tail -1 /home/net/proxy.log
}

test_a_request_cannot_aim_the_proxy_elsewhere() {
	inside 'get --request-target http://git.corp.test/x site.test'
	prints 'GET http://site.test/x' tail -1 /home/net/proxy.log
}
