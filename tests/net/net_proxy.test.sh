# shellcheck shell=bash disable=SC2016,SC2119,SC2164
# The host's proxy and certificates, and the gateway as a proxy itself.
# shellcheck source=tests/net/lib.sh
. "$STAGE/tests/net/lib.sh"

admin() { make_internet; }

PROXY=http://me:p%40ss@10.1.0.8:3128

test_a_name_server_that_never_answers_does_not_hold_the_proxy_up() {
	printf 'nameserver 192.0.2.99\noptions timeout:30\n' >/etc/resolv.conf
	prints $'hello from site.test\nhello from site.test' inside --proxy $PROXY 'get https://site.test; get https://site.test'
}

test_a_name_that_also_leads_to_the_lan_goes_to_the_proxy_as_its_public_address() {
	HTTPS_PROXY=$PROXY inside 'probe connect mixed.test:443'
	prints 'CONNECT 203.0.113.10:443' cat /home/net/proxy.log
}

test_busy_look_ups_do_not_let_a_private_name_through_to_the_proxy() {
	export HTTPS_PROXY=${PROXY#*//} RES_OPTIONS=timeout:30
	prints $'asked\nECONNREFUSED' inside 'probe ask_slow_names 100; probe connect git.corp.test:443'
	prints $'asked\nunknown' inside 'probe ask_slow_names 300; probe connect git.corp.test:443'
	prints '' cat /home/net/proxy.log
}

test_what_the_proxy_refuses_fails_at_connect() {
	HTTPS_PROXY=$PROXY prints ECONNREFUSED inside 'probe connect site.test:7'
	HTTPS_PROXY=10.1.0.8:3128 prints ECONNREFUSED inside 'probe connect site.test:443'
	prints proxy-failed reasons
}

test_no_proxy_is_honoured() {
	export HTTPS_PROXY=$PROXY
	NO_PROXY='localhost, .wild.test,site.test:7' prints 'open open open' \
		inside 'probe connect www.wild.test:443 site.test:7 site.test:443'
	no_proxy='*' prints open inside 'probe connect site.test:7'
	prints open inside --proxy none 'probe connect site.test:7'
	prints 'CONNECT site.test:443' cat /home/net/proxy.log
}

test_a_proxy_that_cannot_be_used_stops_the_launch_and_keeps_its_password() {
	HTTPS_PROXY=socks5://proxy:1080 refuses 'HTTPS_PROXY: only an http:// proxy can be used' inside true
	HTTPS_PROXY=http://me:secret@proxy:port prints 'dev-sandbox: HTTPS_PROXY: not a URL of the form http://HOST:PORT' \
		eval 'inside true 2>&1 || true'
	HTTPS_PROXY=$PROXY prints '  proxy      10.1.0.8:3128' eval 'dev-sandbox explain | grep -i proxy'
}

test_the_hosts_own_certificates_are_trusted_inside() {
	fails certificate inside 'curl -sS https://site.test'
	mkdir ~/certs
	cp /home/net/{cert,key}.pem ~/certs
	SSL_CERT_FILE=~/certs/cert.pem prints $'hello from site.test\ncert.pem' inside 'curl -sS https://site.test; ls ~/certs'
	SSL_CERT_FILE=~/certs fails 'No such file' inside --ephemeral 'cat ~/certs/key.pem'
}

test_without_tproxy_the_gateway_is_a_proxy_and_says_so() {
	without_nftables
	enter --host-port 5432
	prints "$(printf 'hello from %s\n' site.test site.test www.wild.test localhost:5432)" \
		tell 'get https://site.test site.test/a www.wild.test/b localhost:5432'
	prints 'dev-sandbox: on a private or local network' tell 'get git.corp.test'
	prints 'dev-sandbox: an address of this machine' tell 'get --noproxy "" localhost:8000'
	prints ENETUNREACH tell 'probe connect 203.0.113.10:80'
	leave
	prints 1 grep -c 'only programs that honour HTTPS_PROXY' /home/said
}

test_as_a_proxy_it_keeps_the_allowlist_and_uses_the_hosts_proxy() {
	without_nftables
	prints $'hello from site.test\ndev-sandbox: not on the allowlist' \
		inside --net allowlist --allow site.test 'get site.test github.com'
	fails 'reset by peer' inside --net allowlist --allow site.test 'get --connect-to ::site.test: https://neighbour.test'
	HTTPS_PROXY=$PROXY prints $'hello from site.test\nhello from site.test' inside 'get https://site.test site.test'
	prints 3 grep -c . /home/net/proxy.log
}
