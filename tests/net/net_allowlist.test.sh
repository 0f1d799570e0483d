# shellcheck shell=bash disable=SC2016,SC2119,SC2164
# Only what is listed, and only the site that is listed.
# shellcheck source=tests/net/lib.sh
. "$STAGE/tests/net/lib.sh"

admin() { make_internet; }

listed() { inside --net allowlist --allow site.test "$@"; }
request() { printf '"GET / HTTP/1.1\\r\\nHost: %s\\r\\n\\r\\n" ' "$@"; }

test_only_what_is_listed_is_reached() {
	enter --net allowlist --allow site.test:443 --allow '*.wild.test' --allow 10.1.0.0/24:7
	prints $'hello from site.test\nhello from www.wild.test' tell 'get https://site.test www.wild.test'
	prints 'open ECONNREFUSED unknown ECONNREFUSED' \
		tell 'probe connect 10.1.0.5:7 site.test:80 from-hosts.test:80 203.0.113.53:80'
}

test_an_unlisted_name_is_never_looked_up_outside() {
	prints 'unknown unknown open' listed 'probe connect secret.site.test:80 site.test.secret.test:80 site.test:80'
	prints '' listed 'dig +short secret.test TXT; dig +short +tcp secret.test; dig +short -x 203.0.113.10'
	prints ECONNREFUSED listed 'probe udp 203.0.113.53:53'
	dev-sandbox --net allowlist explain secret.test
	prints site.test sort -u /home/net/dns.log
}

# With one, a client could encrypt the name of the site that it asks for.
test_an_https_record_is_not_fetched() {
	listed 'dig +short site.test TYPE65'
	prints '' cat /home/net/dns.log
	inside 'dig +short site.test TYPE65'
	prints site.test cat /home/net/dns.log
}

test_an_allowed_address_does_not_open_its_other_sites() {
	enter --net allowlist --allow site.test
	prints $'hello from site.test\nhello from site.test' tell 'get -4 https://site.test site.test'
	for url in {https,http}://{neighbour.test,203.0.113.10} http://neighbour.test:8080; do
		says 'reset by peer' tell "get -k --connect-to ::203.0.113.10: $url"
	done
	leave
	prints 2 grep -c . /home/net/web.log
	prints 'no-site other-site' reasons
}

test_every_request_on_a_connection_is_checked() {
	prints $'hello from site.test\nhello from site.test:80\nECONNRESET' \
		listed "probe say site.test:80 $(request site.test site.test:80 neighbour.test)"
}

test_a_hello_that_comes_in_pieces_is_waited_for() {
	prints answered listed 'probe slow_hello site.test:443 site.test'
	prints ECONNRESET listed 'probe slow_hello site.test:443 neighbour.test'
}

test_uploads_and_other_protocols_pass() {
	prints 'hello from site.test' listed 'head -c 3000000 /dev/urandom | get -H Expect: --data-binary @- site.test'
	prints 'POST / site.test 3000000' cat /home/net/web.log
	prints $'ping\nPING\nmore\ndone' listed 'probe say site.test:7 ping "PING\r\n" more'
}

test_a_name_opens_udp_only_on_a_port_that_it_spells_out() {
	prints 'ECONNREFUSED ECONNREFUSED' listed 'probe udp site.test:7 site.test:443'
	prints 'echoed ECONNREFUSED' listed --allow site.test:7 --allow site.test:443 'probe udp site.test:7 site.test:443'
}

test_only_an_exact_name_leads_to_a_private_address() {
	prints ECONNREFUSED listed --allow '*.wild.test' 'probe connect inner.wild.test:80'
	prints 'hello from inner.wild.test' listed --allow inner.wild.test 'get inner.wild.test'
}

test_shipped_fragments_list_their_hosts() {
	prints 'hello from github.com' listed --with github 'get https://github.com'
	dev-sandbox explain --net allowlist --with npm --with pypi --with crates --with go --with nix >/home/plan
	prints 5 grep -cE 'allow +(registry.npmjs.org|pypi.org|index.crates.io|proxy.golang.org|cache.nixos.org):443' /home/plan
}

test_a_name_leads_to_loopback_or_metadata_only_with_its_port() {
	local try='probe connect loop.test:5432 metadata.test:80'
	prints 'ECONNREFUSED ECONNREFUSED' listed --allow loop.test --allow metadata.test "$try"
	prints 'open open' listed --allow loop.test:5432 --allow metadata.test:80 "$try"
}
