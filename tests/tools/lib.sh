# shellcheck shell=bash disable=SC2016
# Functions for the tests of tools.

# Makes a program that prints its second argument.
program() {
	mkdir -p "${1%/*}" && printf '#!/bin/sh\necho %s\n' "$2" >"$1" && chmod +x "$1"
}

# Gives the user an identity, and the project a repository.
repository() {
	git config --global user.name 'Test Er' && git config --global user.email tester@example.com
	git init -q -b main
}

# Starts an agent that holds the new key ~/.ssh/id, and exports its socket.
start_ssh_agent() {
	mkdir -p ~/.ssh && ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id
	export SSH_AUTH_SOCK=~/agent.sock
	ssh-agent -a "$SSH_AUTH_SOCK" >/dev/null && ssh-add -q ~/.ssh/id
}

# Starts a server on port 2222 that lets ~/.ssh/id in, and makes it a known host.
start_sshd() {
	ssh-keygen -q -t ed25519 -N '' -f ~/host-key
	echo "[127.0.0.1]:2222 $(cat ~/host-key.pub)" >~/.ssh/known_hosts
	"$(command -v sshd)" -f /dev/null -h ~/host-key -p 2222 -o PidFile=none -o StrictModes=no \
		-o AuthorizedKeysFile=.ssh/id.pub
	await ': </dev/tcp/127.0.0.1/2222'
}

# Listens on a socket, and answers each connection with "pong".
start_service() {
	python3 -c '
import os, socket, sys
server = socket.socket(socket.AF_UNIX)
server.bind(sys.argv[1] + ".new")
server.listen()
os.rename(sys.argv[1] + ".new", sys.argv[1])
while True:
    server.accept()[0].sendall(b"pong")' "$1" >/dev/null 2>&1 &
	await test -S "$1"
}

# Usage: ping_service SOCKET OPTION...
ping_service() {
	dev-sandbox "${@:2}" -- python3 -c '
import socket, sys
client = socket.socket(socket.AF_UNIX)
client.connect(sys.argv[1])
print(client.recv(4).decode())' "$1"
}

# Usage: save FILE, with the content on standard input.
save() { mkdir -p "$(dirname "$1")" && cat >"$1"; }

# Usage: same SCRIPT [OPTION...] It succeeds on the host, and prints the same in a sandbox.
same() {
	local outside
	outside=$(bash -c "$1") || outside=
	[[ $outside ]] || { echo "fails on the host: $1" >&2 && return 1; }
	prints "$outside" dev-sandbox "${@:2}" -- bash -c "$1"
}

# Usage: lacks TEXT [OPTION...] No file, variable or process in a sandbox has the text.
lacks() {
	prints '' dev-sandbox "${@:2}" -- sh -c 'read -r text
		{ env; cat /proc/[0-9]*/environ; } 2>/dev/null | grep -a "$text"
		grep -rs "$text" /home /run /etc/mise; true' <<<"$1"
}

needs() { command -v "$1" >/dev/null || skip "$1"; }

# The sockets in /run are this machine's own, and no test may reach them. For `admin`.
own_run_directory() { mount -t tmpfs none /run; }

# Usage: configure LINE... They become the user's settings for all profiles.
configure() { printf '%s\n' "$@" | save ~/.config/dev-sandbox/config.ini; }
