# shellcheck shell=bash disable=SC2016,SC2119,SC2164
# What becomes of the bytes that are on their way when the sandbox or its gateway ends.
# shellcheck source=tests/net/lib.sh
. "$STAGE/tests/net/lib.sh"

admin() { make_internet; }

# Usage: slow_peer SECONDS
slow_peer() {
	probe read_slowly 7000 "$1" >/home/got &
	peer=$!
	await 'ss -Htln | grep :7000'
}

test_a_slow_peer_gets_all_however_long_that_takes() {
	slow_peer 0.06
	inside --host-port 7000 'probe send_and_leave localhost:7000 8000000' 2>/home/said
	wait "$peer"
	prints '8000000 end' cat /home/got
	says 'still sending to localhost:7000' cat /home/said
}

test_a_peer_that_stops_reading_gets_a_reset_and_the_user_a_message() {
	touch /home/stall
	slow_peer 0
	says 'localhost:7000 stopped reading before it had all' \
		inside --host-port 7000 'probe fill_and_leave localhost:7000'
	rm /home/stall
	wait "$peer"
	says ECONNRESET cat /home/got
}

test_a_killed_gateway_gives_no_peer_a_clean_end() {
	enter
	tell 'exec 5<>/dev/tcp/203.0.113.10/9003; echo hi >&5; read -r <&5'
	kill -KILL "$(gateways | head -1)"
	await grep reset /home/net/count.log
	says 'Connection reset' tell 'cat <&5'
	leave
}

test_ctrl_c_ends_the_wait_and_not_the_delivery() {
	slow_peer 0
	touch /home/stall
	term_start
	term_type 'dev-sandbox --host-port 7000 -- python3 probe.py fill_and_leave localhost:7000 >/home/sent'
	term_await 'still sending to localhost:7000'
	term_keys C-c
	term_type 'echo back-$((1 + 1))'
	term_await '^back-2'
	rm /home/stall
	wait "$peer"
	prints "$(cat /home/sent) end" cat /home/got
}
