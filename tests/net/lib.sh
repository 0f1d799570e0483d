# shellcheck shell=bash
# Functions for the network's tests, on the host and inside. See internet.py.

probe() { python3 -IS ~/project/probe.py "$@"; }
get() { curl -sS --max-time 60 --cacert ~/project/cert.pem "$@"; }

# Usage: inside [OPTION...] SCRIPT
inside() { dev-sandbox "${@:1:$#-1}" -- bash -ec ". ./lib.sh; ${*: -1}"; }

# The same in the background, until `leave`. What `tell` gives it, it runs.
enter() {
	rm -f /home/to /home/from
	mkfifo /home/to /home/from
	# shellcheck disable=SC2016 # The shell inside expands it.
	inside "$@" 'set +e; while read -r line; do eval "$line" </dev/null 2>&1; echo .; done' \
		</home/to >/home/from 2>/home/said &
	sandbox=$!
	exec 8>/home/to 9</home/from
	tell true
}

tell() {
	local line
	echo "$1" >&8
	while read -r line <&9 && [[ $line != . ]]; do echo "$line"; done
}

leave() { exec 8>&- && wait "$sandbox"; }

# Inside: listens in the background until `unlisten`.
listen() {
	exec 7< <(sleep infinity | python3 -IS probe.py listen "$@")
	read -r _ <&7
}

unlisten() { pkill -x sleep; }

# The gateway proper, then its children. Only this test's processes can be seen.
gateways() { pgrep -x gateway | sort -n; }

# Usage, with the world's capabilities: make_internet [OPTION...]. See internet.py.
make_internet() {
	python3 -BS "$STAGE/tests/net/internet.py" "$@"
	cp "$STAGE"/tests/net/{lib.sh,probe.py} /home/net/cert.pem .
}

# Usage: has PROGRAM... Skips the test without them.
has() { type "$@" >/dev/null || skip "$*"; }

# Adds the lines to the user's settings.
configure() { mkdir -p ~/.config/dev-sandbox && printf '%s\n' "$@" >>~/.config/dev-sandbox/config.ini; }

# The distinct reasons in the log.
reasons() { dev-sandbox log --json | jq -r '.[].reason // empty' | sort -u | xargs; }

# From here on, the kernel seems unable to divert traffic.
without_nftables() {
	# shellcheck disable=SC2317 # `inside` calls it.
	dev-sandbox() { "$STAGE/tests/bin/without-nftables" dev-sandbox "$@"; }
}
