# shellcheck shell=bash
# Functions for the tests of requests, beside those of tests/support/lib.sh.

# Runs a script in the project's running sandbox.
inside() { dev-sandbox exec -c "$1"; }

# Prints a field of the only request, once there is one.
request() {
	await "dev-sandbox requests --json | jq -e 'length == 1'"
	dev-sandbox requests --json | jq -r ".[0].$1"
}

waiting() { dev-sandbox requests --json | jq length; }

# Usage: ask_behind ARG... Asks inside. What it says, and then its status, go to /home/asked.
ask_behind() {
	rm -f /home/asked
	{
		status=0
		dev-sandbox exec -- dev-sandbox ask "$@" || status=$?
		echo "status $status"
	} >/home/asked 2>&1 &
}

answered() { await grep ^status /home/asked && says "status $1" cat /home/asked; }

# The host's notify-send and xdg-open only note their arguments, in /home/NAME.log.
fake_desktop() {
	mkdir -p /home/desktop
	for name in notify-send xdg-open; do
		printf '#!/bin/sh\nprintf "%%s\\n" "$*" >>/home/%s.log\n' $name >/home/desktop/$name
		chmod +x /home/desktop/$name
	done
	PATH=/home/desktop:$PATH
}

# Usage: image FILE. A valid PNG of 8 by 8 pixels, in a colour that follows from its name.
image() {
	python3 - "$1" <<'END'
import struct, sys, zlib
def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
row = b"\0" + struct.pack(">I", zlib.crc32(sys.argv[1].encode()))[:3] * 8
with open(sys.argv[1], "wb") as file:
    file.write(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 8, 8, 8, 2, 0, 0, 0))
               + chunk(b"IDAT", zlib.compress(row * 8)) + chunk(b"IEND", b""))
END
}

# An X server of this test's own. Its socket is in the test's network namespace.
start_x() {
	command -v Xvfb xclip >/dev/null || skip Xvfb and xclip
	Xvfb -displayfd 3 -nolisten tcp -nolisten unix -noreset 3>/home/display >/home/x.log 2>&1 &
	await test -s /home/display
	DISPLAY=:$(</home/display)
	export DISPLAY
}

copy_image() { xclip -selection clipboard -t image/png -i "$1" >/dev/null 2>&1; }

# Pastes text as a terminal does, marked as a paste if the program has asked for that.
term_paste() { tmux set-buffer -- "$1" && tmux paste-buffer -p; }
