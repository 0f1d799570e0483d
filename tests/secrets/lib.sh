# shellcheck shell=bash disable=SC2119
# For the broker's tests: the made-up internet, with service.py behind every name.
# shellcheck source=tests/net/lib.sh
. "$STAGE/tests/net/lib.sh"

REAL=made-up-value-7f3a9c1e5b

# Usage: make_service [OPTION...], with internet.py's options.
# shellcheck disable=SC2120
make_service() {
	mkdir -p /home/net
	echo $REAL >/home/net/token
	: >/home/net/seen
	make_internet --no-web --far "python3 -BS $STAGE/tests/secrets/service.py" "$@"
	cp "$STAGE/tests/secrets/client.py" .
	await test -e /home/net/ready
}

admin() { make_service; }

setup() { export TOKEN=$REAL SSL_CERT_FILE=/home/net/authority.pem; }

# Usage: brokered [OPTION...] SCRIPT, in which `ask ARG...` is curl with the token.
brokered() {
	inside --secret TOKEN=site.test "${@:1:$#-1}" \
		"ask() { curl -sS --max-time 60 -H \"Authorization: Bearer \$TOKEN\" \"\$@\"; }; ${*: -1}"
}

# Usage: seen FIELD. Of the last request that the service got.
seen() { tail -1 /home/net/seen | jq -r ".[\"$1\"] // empty"; }
service_never_got() { prints 0 eval "grep -c -- $1 /home/net/seen || true"; }

# A script that lists whatever inside holds the value on its standard input.
# shellcheck disable=SC2034,SC2016
SEARCH='read -r value; env | grep -F -f <(echo "$value") || true
	grep -rlsaF -D skip -f <(echo "$value") /proc/[0-9]*/{environ,cmdline} ~ /run /tmp /var/tmp /etc /dev/shm || true'
