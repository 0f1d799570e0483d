# shellcheck shell=bash disable=SC2016,SC2119,SC2164
# What the broker does to requests and responses.
# shellcheck source=tests/secrets/lib.sh
. "$STAGE/tests/secrets/lib.sh"

test_the_secret_works_at_its_host_and_nothing_inside_holds_it() {
	export COPY="https://me:$REAL@example.test/"
	prints welcome brokered --env COPY --env TOKEN "ask https://site.test; $SEARCH" <<<$REAL
	prints "Bearer $REAL" seen authorization
	says "TOKEN=$REAL" inside --env TOKEN "$SEARCH" <<<$REAL
}

test_another_host_gets_only_the_placeholder_and_its_tls_is_not_opened() {
	prints 'who are you' brokered 'ask https://neighbour.test'
	prints 'who are you' brokered 'ask http://site.test'
	prints 'who are you' brokered 'ask -L --location-trusted https://site.test/away'
	says 'Bearer dev_sandbox_placeholder_' seen authorization
	prints $'dev-sandbox\nmiddle' brokered 'for name in site neighbour; do python3 client.py site.test:443 $name.test http/1.1; done'
}

test_each_usual_header_is_filled_in_and_basic_too() {
	prints 'welcome welcome welcome welcome welcome welcome' brokered '{
		for header in "x-api-key: " "PRIVATE-TOKEN: " "Authorization: " "Authorization: token "; do
			curl -sS -H "$header$TOKEN" https://site.test
		done
		curl -sS -u "me:$TOKEN" https://site.test
		curl -sS -u "$TOKEN:" https://site.test
	} | xargs'
}

test_nothing_else_of_a_request_is_filled_in() {
	brokered 'curl -sS -H "User-Agent: $TOKEN" -H "X-Own: $TOKEN" -d "$TOKEN" "https://site.test/?$TOKEN"
		curl -sS -H "Authorization: Bearer x$TOKEN" -H "X-Api-Key: $TOKEN x" https://site.test'
	prints 2 grep -c placeholder /home/net/seen
	service_never_got $REAL
	configure '[secret-rules]' 'header = TOKEN X-Own'
	prints welcome brokered 'curl -sS -H "X-Own: $TOKEN" https://site.test'
}

test_other_credentials_and_anonymous_requests_pass_unchanged() {
	prints open brokered 'curl -sS https://site.test/open'
	prints 'who are you' brokered 'curl -sS -H "Authorization: Bearer mine" https://site.test/@scope%2fname'
	prints 'Bearer mine' seen authorization
	prints /@scope%2fname seen path
}

test_a_response_header_gets_the_placeholder_back() {
	brokered 'ask -i https://site.test/echo; curl -sSi -u "me:$TOKEN" https://site.test/echo' >/home/got
	prints 2 grep -c 'X-Echo: .* <dev_sandbox_placeholder_' /home/got
	fails '' grep -e $REAL -e "$(printf me:%s $REAL | base64)" /home/got
	says 'the server would send it back' brokered 'ask -X TRACE https://site.test'
}

test_the_name_the_host_header_and_the_certificate_must_agree() {
	says 'the request names another' brokered 'ask -H "Host: neighbour.test" https://site.test'
	says 'the request names another' brokered 'ask --request-target https://neighbour.test/ https://site.test'
	says 'not trusted (self-signed' brokered --secret TOKEN=site.test:8443 'ask https://site.test:8443'
	says 'not trusted (hostname mismatch' brokered --secret TOKEN=other.test 'ask --connect-to ::site.test: https://other.test'
	SSL_CERT_FILE='' says 'not trusted (unable to get local issuer' brokered 'ask https://site.test'
	prints '' cat /home/net/seen
	prints 'certificate other-host' reasons
}

test_an_authority_that_the_sandbox_can_change_is_trusted_only_inside() {
	cp /home/net/authority.pem .
	export SSL_CERT_FILE=$PWD/authority.pem
	says 'not trusted' brokered 'ask https://site.test'
	prints open brokered 'curl -sS https://neighbour.test/open'
	echo SSL_CERT_FILE=authority.pem >.sandbox.env
	SSL_CERT_FILE='' says 'not trusted' brokered 'ask https://site.test'
}

test_events_are_not_held_back() {
	prints $'data: 1\ndata: 2' brokered 'ask -N https://site.test/events | while read -r line; do
		[ -z "$line" ] || echo "$line"; touch got-first; done'
}

test_a_websocket_is_opened_with_the_secret_and_then_passes_as_it_is() {
	brokered 'printf "GET / HTTP/1.1\r\nHost: site.test\r\nUpgrade: websocket\r\nAuthorization: $TOKEN\r\n\r\nAuthorization: $TOKEN\r\nbye" |
		python3 client.py site.test:443' >/home/got
	says $'welcome\nAuthorization: dev_sandbox_placeholder_' cat /home/got
}

test_large_bodies_pass_whole_in_both_directions() {
	head -c 30000000 /dev/urandom | tee /home/net/files/big >big
	local sum
	sum=$(md5sum <big)
	prints "$sum"$'\n'"$sum"$'\n'"$sum" brokered 'ask --data-binary @big https://site.test/sum
		ask -T - https://site.test/sum <big
		ask https://site.test/big | { sleep 0.3; md5sum; }'
}

test_one_connection_carries_many_requests_even_sent_at_once() {
	prints 'welcome welcome open' brokered 'ask https://site.test/{a,b} --next -sSI -o /dev/null https://site.test/open \
		--next -sS https://site.test/open | xargs'
	prints 1 jq -s 'map(.port) | unique | length' /home/net/seen
	prints 3 brokered 'for path in a b until-close; do
			printf "POST /$path HTTP/1.1\r\nHost: site.test\r\nContent-Length: 2\r\nAuthorization: $TOKEN\r\n\r\nhi"
		done | python3 client.py site.test:443 | grep -c "200 OK"'
}

test_many_connections_at_once() {
	prints 300 brokered 'ask -Z --parallel-max 100 --parallel-immediate "https://site.test/[1-300]" 2>/dev/null | grep -c welcome'
}

test_a_response_that_was_cut_short_arrives_so() {
	prints 'all of it' brokered 'ask https://site.test/until-close'
	fails 'curl: (' brokered 'ask https://site.test/cut'
}

# The service would read the second head as the body of the first.
test_no_secret_follows_a_request_that_a_server_might_count_otherwise() {
	says '400 Bad Request' brokered 'printf "POST / HTTP/1.1\r\nHost: site.test\r\nContent-Length: 300\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n" |
		python3 client.py site.test:443'
	brokered 'printf "GET /open HTTP/1.1\r\nHost: site.test\r\nContent-Length: 2\r\n\r\nhiGET / HTTP/1.1\r\nHost: site.test\r\nAuthorization: $TOKEN\r\n\r\n" |
		python3 client.py site.test:443'
	prints /open seen path
	service_never_got $REAL
}

test_a_client_without_http1_goes_by_the_broker() {
	prints middle brokered --secret TOKEN=site.test:8444 'python3 client.py site.test:8444 site.test h2'
}

test_a_wildcard_covers_one_label_and_an_address_can_be_a_host() {
	prints $'welcome\nwho are you\nwelcome' brokered --secret 'TOKEN=*.wild.test,203.0.113.10' \
		'ask https://www.wild.test https://a.b.wild.test https://203.0.113.10'
}

test_a_base_url_works_in_plain_http_on_localhost() {
	python3 -BS "$STAGE/tests/secrets/service.py" 127.0.0.1:4000 &>/dev/null &
	await curl localhost:4000/open
	configure '[secrets]' 'KEY = api.example.test $BASE_URL' '[network]' 'endpoint = BASE_URL'
	KEY=$REAL BASE_URL=http://localhost:4000/v1 prints $'welcome\nwelcome' \
		inside 'curl -sS -H "X-Api-Key: $KEY" localhost:4000 127.0.0.1:4000'
}

test_a_port_on_localhost_needs_no_other_option() {
	python3 -BS "$STAGE/tests/secrets/service.py" 127.0.0.1:4000 &>/dev/null &
	await curl localhost:4000/open
	prints welcome brokered --secret TOKEN=localhost:4000 'ask localhost:4000'
}

# app.test is the host's loopback.
test_the_sandbox_cannot_take_the_port_of_a_stopped_service_that_gets_a_secret() {
	enter --secret TOKEN=http://app.test:4000 --allow app.test:4000
	tell 'listen 127.0.0.1:4000'
	await "grep 'is at localhost:4001' /home/said"
	prints ECONNREFUSED tell 'probe connect app.test:4000'
}

test_the_allowlist_still_decides_what_is_reached() {
	fails 'Could not resolve' brokered --net allowlist 'ask https://site.test'
	fails 'curl: (35)' brokered --net allowlist --allow neighbour.test 'ask --connect-to ::neighbour.test: https://site.test'
	prints '' cat /home/net/seen
	prints welcome brokered --net allowlist --allow site.test 'ask https://site.test'
}

test_the_hosts_proxy_is_used() {
	HTTPS_PROXY=http://me:p%40ss@proxy.corp.test:3128 prints welcome brokered 'ask https://site.test'
	prints 'CONNECT site.test:443' cat /home/net/proxy.log
}

test_it_works_where_the_gateway_is_a_proxy() {
	without_nftables
	says welcome brokered 'ask https://site.test'
}
