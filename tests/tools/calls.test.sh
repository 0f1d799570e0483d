# shellcheck shell=bash
# The fragments that allow further system calls.
# shellcheck source=tests/tools/lib.sh
. "$STAGE/tests/tools/lib.sh"

# Prints the error of the call with this number, which is given no valid argument.
setup() {
	save call <<-'END'
		import ctypes, errno, sys
		ctypes.CDLL(None, use_errno=True).syscall(int(sys.argv[1]), -1, None, 0, 0, 0, 0)
		print(errno.errorcode[ctypes.get_errno()])
	END
}

test_io_uring() {
	[[ $(python3 call 425) != E@(PERM|NOSYS) ]] || skip io_uring
	same 'python3 call 425; python3 call 426; python3 call 427' --with io-uring
	prints EPERM dev-sandbox --with perf -- python3 call 425
}

test_perf() {
	perf stat -e task-clock true || skip 'perf, and a kernel that lets users run it'
	says task-clock dev-sandbox --with perf -- perf stat -e task-clock true
	prints EPERM dev-sandbox --with io-uring -- python3 call $(($(uname -m | grep -c x86) ? 298 : 241))
}
