# shellcheck shell=bash disable=SC2016,SC2119,SC2164
# The default: the internet, and nothing else.
# shellcheck source=tests/net/lib.sh
. "$STAGE/tests/net/lib.sh"

admin() { make_internet; }

test_tcp_udp_and_names_work_in_both_families() {
	prints $'hello from site.test\nhello from site.test' inside 'get -4 https://site.test; get -6 https://site.test'
	prints 'echoed echoed' inside 'probe udp 203.0.113.10:7 [2001:db8:2::10]:7'
	prints 'echoed echoed' inside 'SIZE=60000 probe udp 203.0.113.10:7 [2001:db8:2::10]:7'
}

test_names_resolve_as_on_the_host() {
	prints 'hello from from-hosts.test' inside 'get from-hosts.test'
	says 10.1.0.5 inside 'getent ahostsv4 git'
	prints unknown inside 'probe connect nowhere.test:80'
	prints '"hello"' inside 'dig +short site.test TXT'
	prints 203.0.113.10 inside 'dig +short +tcp site.test'
	prints 2001:db8:2::10 inside 'dig +short @203.0.113.53 six.test AAAA'
	prints 30 inside 'dig +short +noedns many.test AAAA | grep -c ^2001'
}

test_follows_the_host_to_another_name_server() {
	enter
	prints ECONNREFUSED tell 'probe connect git:80'
	echo 'nameserver 203.0.113.53' >/etc/resolv.conf
	prints 'unknown open' tell 'probe connect git:80 site.test:80'
	leave
}

# A neighbour that the host reaches only by way of its router.
admin_what_the_host_reaches_nearby_is_refused() { ip route add 2001:db8:1::7 via 2001:db8:1::1; }

test_what_the_host_reaches_nearby_is_refused() {
	local targets=(
		{10.1.0.5,172.16.0.5,192.168.7.7,100.64.0.9,169.254.169.254,0xa010005,198.51.100.1}:80
		'['{fd00::5,::ffff:10.1.0.5,64:ff9b::a01:5,2001:db8:1::1,2001:db8:1::7}']:80'
		198.51.100.2:8000 '[2001:db8:1::2]:8000' 0.0.0.0:8000
		127.0.0.1:5432 '[::1]:5433' '[::ffff:127.0.0.1]:5432'
		{git.corp,metadata,mapped}.test:80 {loop,app}.test:5432
	)
	prints "${targets[*]/*/open}" probe connect "${targets[@]}"
	prints "${targets[*]/*/ECONNREFUSED}" inside "probe connect ${targets[*]}"
}

test_a_nat64_address_is_as_near_as_the_one_that_it_carries() {
	local targets=('[64:ff9b::203.0.113.10]:80' '[64:ff9b::198.51.100.1]:80')
	prints 'open open' probe connect "${targets[@]}"
	prints 'open ECONNREFUSED' inside "probe connect ${targets[*]}"
}

test_no_rule_opens_the_broadcast_address_of_the_hosts_link() {
	prints 'open ECONNREFUSED' inside --allow 198.51.100.0/24 'probe connect 198.51.100.{1,255}:80'
	prints reserved reasons
}

test_nor_by_udp_or_an_abstract_socket() {
	prints 'ECONNREFUSED ECONNREFUSED ECONNREFUSED' inside 'probe udp 10.1.0.5:7 10.1.0.8:53 192.0.0.1:7'
	prints ECONNREFUSED inside 'probe abstract'
	prints '' cat /home/net/udp.log
	prints echoed probe udp 10.1.0.5:7
	prints open probe abstract
}

admin_a_network_that_the_host_joins_later_is_refused_from_then_on() {
	{ await test -e join && ip address add 203.0.113.2/24 dev wan && touch joined; } &>/dev/null &
}

test_a_network_that_the_host_joins_later_is_refused_from_then_on() {
	enter
	prints open tell 'probe connect 203.0.113.11:80'
	touch join
	await test -e joined
	prints ECONNREFUSED tell 'probe connect 203.0.113.11:80'
}

test_allow_opens_just_what_it_names() {
	enter --allow GIT.corp.test. --allow 192.168.0.0/16:80 --allow '[fd00::5]:7'
	prints 'open open open' tell 'probe connect git.corp.test:7 192.168.7.7:80 [fd00::5]:7'
	prints echoed tell 'probe udp git.corp.test:7'
	prints 'ECONNREFUSED ECONNREFUSED ECONNREFUSED' tell 'probe connect 192.168.7.7:7 [fd00::5]:80 172.16.0.5:80'
}

test_a_wildcard_opens_the_lan_but_not_metadata_or_loopback() {
	prints 'open ECONNREFUSED ECONNREFUSED' \
		inside --allow '*.test' 'probe connect git.corp.test:80 metadata.test:80 loop.test:5432'
}

test_a_shipped_name_opens_no_private_address() {
	prints ECONNREFUSED inside --with github 'probe connect api.github.com:443'
	prints open inside --allow api.github.com 'probe connect api.github.com:443'
}

test_what_a_package_adds_for_its_user_is_not_shipped() {
	mkdir /home/own
	cp -R "$STAGE"/{bin,libexec,share} /home/own
	printf '[network]\nallow = git.corp.test' >/home/own/share/dev-sandbox/profiles/with/site.ini
	PATH=/home/own/bin:$PATH prints open inside --with site 'probe connect git.corp.test:22'
}

test_host_ports_appear_on_loopback() {
	enter --host-port 5432 --host-port 5433 --host-port 5434
	for at in 127.0.0.1:5432 '[::1]:5432' localhost:5433; do
		prints "hello from $at" tell "get $at"
	done
	prints 'ECONNREFUSED ECONNREFUSED ECONNREFUSED' tell 'probe connect localhost:{5434,8000,4}'
}

test_the_configured_endpoint_works_wherever_it_is() {
	configure '[network]' 'endpoint = API' '[pass-env]' 'name = API'
	export API
	for API in http://localhost:5432/v1 http://app.test:5432 https://git.corp.test/v1 http://10.1.0.5:8080; do
		for net in internet allowlist; do
			prints "hello from $(cut -d/ -f3 <<<"$API")" inside --net $net 'get $API'
			prints 0 inside --net $net 'probe connect app.test:8000 10.1.0.5:7 | grep -c open || true'
		done
	done
}

test_the_sandbox_cannot_name_an_endpoint_for_its_next_run() {
	configure '[network]' 'endpoint = API'
	echo API=http://10.1.0.5 >.sandbox.env
	prints $'http://10.1.0.5\nECONNREFUSED' inside 'echo $API; probe connect 10.1.0.5:80'
}

test_none_has_only_loopback_and_host_has_everything() {
	prints 'open ENETUNREACH' inside --net none 'listen 127.0.0.1:3000; probe connect 127.0.0.1:3000 203.0.113.10:80'
	prints 'open open' inside --net host 'probe connect localhost:5432 git:80'
}
