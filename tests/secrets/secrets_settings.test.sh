# shellcheck shell=bash disable=SC2016,SC2119,SC2164
# Declaring secrets, doing without the broker, and the broker as a process.
# shellcheck source=tests/secrets/lib.sh
. "$STAGE/tests/secrets/lib.sh"

test_a_value_can_come_from_a_command_and_keeps_its_known_prefix() {
	echo ghp_$REAL >/home/net/token
	configure '[env-commands]' 'KEY = cat /home/net/token' '[secrets]' 'KEY = site.test, neighbour.test ; both'
	says $'ghp_dev_sandbox_placeholder_\nwelcome' inside 'echo ${KEY::28}; curl -sS -H "X-Api-Key: $KEY" https://neighbour.test'
}

test_a_secret_of_the_users_that_cannot_be_kept_stops_the_launch() {
	fails 'cannot keep TOKEN outside, since --net host has no gateway' brokered --net host true
	fails 'cannot keep TOKEN outside, since --no-broker is given' brokered --no-broker true
	fails '--secret: MISSING has no value' inside --secret MISSING=site.test true
	fails 'write NAME=HOST' inside --secret TOKEN true
	fails 'takes no path' inside --secret TOKEN=https://site.test/only true
	fails 'a host of TOKEN: *.test is too many hosts' inside --secret 'TOKEN=*.test' true
	says dev_sandbox_placeholder_ brokered --net none 'echo $TOKEN'
}

test_without_the_broker_a_fragments_token_goes_inside() {
	export GH_TOKEN=$REAL
	says dev_sandbox_placeholder_ inside --with gh 'echo $GH_TOKEN'
	prints $REAL inside --with gh --no-broker 'echo $GH_TOKEN'
	says $'can read GH_TOKEN: --net host has no gateway\n'$REAL inside --with gh --net host 'echo $GH_TOKEN'
	configure '[network]' 'broker = no'
	prints "$REAL $SSL_CERT_FILE" inside --with gh 'echo $GH_TOKEN $SSL_CERT_FILE'
}

test_a_variable_for_certificates_can_be_left_out() {
	prints 'none /run/dev-sandbox/trust/bundle.pem' brokered --unsetenv PIP_CERT 'echo ${PIP_CERT-none} $SSL_CERT_FILE'
}

test_an_empty_line_takes_back_only_that_secret() {
	export KEY=$REAL
	configure '[secrets]' 'KEY = site.test' 'TOKEN = site.test' 'KEY ='
	says 'unset dev_sandbox_placeholder_' inside 'echo ${KEY-unset} $TOKEN'
}

test_what_cannot_be_brokered_is_named_once_and_by_explain() {
	export AWS_SECRET_ACCESS_KEY=$REAL
	says 'the sandbox can read AWS_SECRET_ACCESS_KEY' inside --with aws true
	prints '' eval 'inside --with aws true 2>&1'
	dev-sandbox --with aws --secret TOKEN=site.test explain >/home/text
	says 'AWS_SECRET_ACCESS_KEY can be read inside' cat /home/text
	says 'TOKEN stays outside, and works at https://site.test:443' cat /home/text
	dev-sandbox --with aws --secret TOKEN=site.test explain --json >/home/json
	prints '[["TOKEN",true],["AWS_SECRET_ACCESS_KEY",false]]' jq -c '.secrets | map([.name, .brokered])' /home/json
	fails '' grep $REAL /home/text /home/json
}

test_the_sandbox_cannot_choose_a_secrets_host_for_its_next_run() {
	configure '[secrets]' 'TOKEN = site.test ${BASE_URL}'
	printf 'BASE_URL=https://neighbour.test\nTOKEN=other\n' >.sandbox.env
	prints $'who are you\nwelcome' inside 'curl -sS -H "X-Api-Key: $TOKEN" https://{neighbour,site}.test'
	BASE_URL=https://neighbour.test/v1 prints welcome inside 'curl -sS -H "X-Api-Key: $TOKEN" https://neighbour.test'
}

test_a_second_terminal_shares_the_broker_unless_its_value_differs() {
	enter --secret TOKEN=site.test
	prints welcome brokered 'ask https://site.test'
	prints 1 pgrep -cx broker
	TOKEN=another-value says 'who are you' brokered 'ask https://site.test'
	says welcome dev-sandbox exec --env TOKEN -- bash -c '[[ $TOKEN == dev_* ]] && curl -sS -H "X-Api-Key: $TOKEN" https://site.test'
	leave
}

test_the_authority_is_limited_and_no_key_enters() {
	brokered 'openssl x509 -in $NODE_EXTRA_CA_CERTS -noout -ext nameConstraints | xargs' >/home/got
	says 'critical Permitted: DNS:site.test Excluded: IP:0.0.0.0/0.0.0.0' cat /home/got
	prints '' brokered 'grep -rls "PRIVATE KEY" /run ~ /etc/ssl/certs || true'
	fails 'certificate' env -u SSL_CERT_FILE curl -sS https://site.test
	fails '' grep -qF "$(brokered 'sed -n 2p $NODE_EXTRA_CA_CERTS')" /etc/ssl/certs/ca-certificates.crt
}

test_it_starts_at_first_use_confined_and_if_it_dies_requests_fail() {
	enter --secret TOKEN=site.test
	prints open tell 'curl -sS https://neighbour.test/open'
	fails '' pgrep -x broker
	prints open tell 'curl -sS https://site.test/open'
	says $'NoNewPrivs:\t1\nSeccomp:\t2' cat "/proc/$(pgrep -x broker)/status"
	fails 'Permission denied' cat "/proc/$(pgrep -x broker)/environ"
	kill -KILL "$(pgrep -x broker)"
	await "grep 'the broker has stopped' /home/said"
	says 'reset by peer' tell 'curl -sS -H "X-Api-Key: $TOKEN" https://site.test'
	prints open tell 'curl -sS https://neighbour.test/open'
	service_never_got placeholder
	leave
}

test_it_ends_with_the_sandbox_after_sending_what_was_left() {
	brokered 'printf "POST /late HTTP/1.1\r\nHost: site.test\r\nContent-Length: 9000000\r\n\r\n%09000000d" 0 >request
		python3 -c "import os, socket, ssl
client = ssl.create_default_context().wrap_socket(socket.create_connection((\"site.test\", 443)), server_hostname=\"site.test\")
client.sendall(open(\"request\", \"rb\").read())
os._exit(0)"'
	await grep /late /home/net/seen
	fails '' pgrep -x broker
}

test_a_changed_bundle_of_the_hosts_takes_effect_at_the_next_launch() {
	cp /home/net/stranger.pem ~/office.pem
	export SSL_CERT_FILE=~/office.pem
	says 'not trusted' brokered 'ask https://site.test'
	sed 's/$/\r/' /home/net/authority.pem >>~/office.pem
	prints welcome brokered 'ask https://site.test'
}
