# shellcheck shell=bash
# For the tests of limits, which use it inside the sandbox too.

# Starts sleeping processes until it cannot, at most 60, and prints how many it started.
count_forks() {
	python3 -c '
import os, resource, signal
try: resource.setrlimit(resource.RLIMIT_NPROC, (1000, 1000))
except ValueError: pass
children = []
try:
    while len(children) < 60: children.append(os.fork() or signal.pause())
except BlockingIOError: pass
for child in children: os.kill(child, 9); os.waitpid(child, 0)
print(len(children))'
}

# Usage: forks OPTION... -- [WRAPPER...] Prints "free", or "limited" if a limit of 20 holds.
forks() {
	local count
	count=$(dev-sandbox "$@" bash -c "$(declare -f count_forks); count_forks")
	if ((count == 60)); then
		echo free
	elif ((count >= 12 && count < 20)); then
		echo limited
	fi
}
