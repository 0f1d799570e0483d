# shellcheck shell=bash disable=SC2016,SC2119,SC2164
# Dev servers.
# shellcheck source=tests/net/lib.sh
. "$STAGE/tests/net/lib.sh"

admin() { make_internet; }

test_a_port_appears_on_loopback_and_goes_when_it_closes() {
	enter
	tell 'listen 127.0.0.1:3000 0.0.0.0:3001 [::1]:3002 [::]:3003'
	await get localhost:3003
	prints "$(printf 'inside %s\n' 3000 3001 3002 3003 3000)" get '127.0.0.1:300[0-3]' '[::1]:3000'
	prints 'ECONNREFUSED ECONNREFUSED' probe connect 198.51.100.2:3001 '[2001:db8:1::2]:3003'
	prints $'3000 3000\n3001 3001\n3002 3002\n3003 3003' sort ~/.local/state/dev-sandbox/projects/*/run/*/ports
	tell unlisten
	await '! ss -Htln | grep :300'
	leave
	prints '' cat /home/said
}

test_a_port_taken_in_either_family_is_reported_with_its_substitute() {
	enter
	tell 'listen 127.0.0.1:5433 127.0.0.1:5434'
	await get localhost:5435
	await get localhost:5434
	prints $'hello from localhost:5433\ninside 5434\ninside 5433' get 'localhost:543[3-5]'
	prints ECONNREFUSED probe connect 127.0.0.1:5433
	leave
	says "port 5433 is taken on the host; the sandbox's is at localhost:5435" cat /home/said
	prints ECONNREFUSED probe connect localhost:5435
}

test_it_can_be_restricted() {
	enter --publish 3001-3005
	tell 'listen 127.0.0.1:3000 127.0.0.1:3001'
	await get localhost:3001
	prints ECONNREFUSED probe connect localhost:3000
}

# The gateway looks for listeners before it serves its first connection.
test_it_can_be_turned_off() {
	enter --publish none
	prints 'hello from site.test' tell 'listen 127.0.0.1:3000; get site.test'
	prints ECONNREFUSED probe connect localhost:3000
}

test_a_login_callback_works_under_an_allowlist() {
	enter --net allowlist
	tell 'listen 127.0.0.1:0'
	port=$(tell 'ss -Htln src 127.0.0.1' | grep -oP '(?<=127.0.0.1:)\d+')
	await "get localhost:$port/callback | grep 'inside $port'"
}

through_gateway() { probe through_gateway ~/.local/state/dev-sandbox/projects/*/run/*/ "$1"; }

# The host has servers on 5432 and 8000.
test_dev_urls_reach_only_what_listens_inside_and_may_be_published() {
	enter --publish 3000-5432 --host-port 5432
	tell 'listen [::1]:3000 [::1]:2999'
	prints 'inside 3000' through_gateway 3000
	for port in 2999 8000; do
		prints "the sandbox does not publish port $port" through_gateway $port
	done
	for port in 3001 5432; do
		prints "cannot connect to port $port in the sandbox: Connection refused" through_gateway $port
	done
}
