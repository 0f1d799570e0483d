# shellcheck shell=bash disable=SC2016,SC2119,SC2164
# The ports of well-known services, while the host's own are down.
# shellcheck source=tests/net/lib.sh
. "$STAGE/tests/net/lib.sh"

admin() { make_internet; }

test_they_stay_inside_and_the_user_is_told_once() {
	enter
	tell 'listen 127.0.0.1:6379 0.0.0.0:9229 [::1]:11434 127.0.0.1:3000'
	await get localhost:3000
	prints 'ECONNREFUSED ECONNREFUSED ECONNREFUSED' probe connect localhost:{6379,9229,11434}
	prints 'inside 6379' tell 'get localhost:6379'
	leave
	prints 1 grep -c 'port 6379 stays inside.*Redis; --publish all --publish 6379' /home/said
}

test_naming_one_publishes_it_and_a_range_around_it_does_not() {
	enter --publish all --publish 6379 --publish 9000-9999
	tell 'listen 127.0.0.1:6379 127.0.0.1:9229 127.0.0.1:3000'
	await get localhost:3000
	prints 'open ECONNREFUSED' probe connect localhost:{6379,9229}
	leave
}

test_none_is_taken_in_place_of_a_port_in_use() {
	listen 127.0.0.1:6378
	enter
	tell 'listen 127.0.0.1:6378'
	await "grep 'is at localhost:6380' /home/said"
	prints ECONNREFUSED probe connect localhost:6379
}

test_a_port_beyond_the_limit_is_named() {
	enter
	tell 'listen 127.0.0.1:{20001..20129}'
	await "grep 'stays inside, since 128 are published' /home/said"
}
