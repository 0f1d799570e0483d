# shellcheck shell=bash disable=SC2016
# Capabilities, system calls, and what can be seen of the host.

setup() { cp "$STAGE/tests/bin/attempt" .; }

# Usage: attempt NAME RESULT [OPTION...]
attempt() { prints "$2" dev-sandbox "${@:3}" -- ./attempt "$1"; }

need_landlock() {
	python3 -c "import ctypes; exit(ctypes.CDLL(None).syscall(444, 0, 0, 1) < $1)" ||
		skip "Landlock version $1"
}

test_every_process_has_no_capability_and_a_filter() {
	dev-sandbox -c 'grep -hE "^(Cap|NoNewPrivs|Seccomp:)" /proc/{1,$PPID,self}/task/*/status' >status
	prints $'0000000000000000\n1\n2' eval 'cut -f2 status | sort -u'
	says 'Securebits: noroot,noroot_locked' dev-sandbox -- setpriv --dump
}

test_identity_is_the_same_and_namespaces_are_not() {
	local list='readlink /proc/self/ns/{user,mnt,pid,ipc,uts,cgroup,net}'
	prints "$(id -u && id -g)" dev-sandbox -c 'id -u; id -g'
	{ bash -c "$list" && dev-sandbox -c "$list"; } | sort -u | prints 14 wc -l
}

test_dangerous_calls_are_refused() {
	attempt inet ok
	attempt unshare-files ok
	attempt keyring EPERM
	attempt bpf EPERM
	attempt io_uring EPERM
	attempt mount EPERM
	attempt vsock EAFNOSUPPORT
	attempt vsock-high-bits EAFNOSUPPORT
}

test_unknown_calls_get_enosys() {
	prints EINVAL ./attempt clone3
	for call in clone3 unlisted newer x32; do attempt $call ENOSYS; done
}

test_user_namespaces_need_nested() {
	attempt unshare-user EPERM
	attempt clone-user EPERM
	attempt unshare-user ok --with nested
	attempt keyring EPERM --with nested
	prints nested dev-sandbox --with nested -- bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev echo nested
	fails mount dev-sandbox --with nested -- unshare -Urm mount -o remount,rw,bind /usr
}

test_i386_calls_work_and_are_filtered_alike() {
	[[ $(./attempt i386-getpid) == ok ]] || skip 'a kernel that runs i386 programs'
	attempt i386-getpid ok
	attempt i386-unshare-user EPERM
	attempt i386-inject EPERM
	attempt i386-keyring EPERM
	attempt i386-vsock EAFNOSUPPORT
	attempt i386-socketcall EAFNOSUPPORT
}

test_program_of_32_bits_runs() {
	printf '%s\n' '#include <stdio.h>' 'int main(void) { printf("%zu", sizeof(long)); }' >hello.c
	{ cc -m32 hello.c && ./a.out; } || skip 'a compiler for 32 bits'
	prints 4 dev-sandbox -c 'cc -m32 hello.c && ./a.out'
}

test_terminal_takes_no_injected_input() {
	echo 'echo $(for a in window-size inject inject-high-bits; do ./attempt $a; done)' >try
	term_start
	term_type 'dev-sandbox -- sh try'
	term_await '^ok EPERM EPERM$'
}

test_debuggers_work_but_not_on_init_or_a_leader() {
	printf '%s\n' 'int main(void) {' 'int answer = 42;' 'return !answer; }' >a.c
	says '$1 = 42' dev-sandbox -c 'cc -g a.c && gdb -batch -ex "break main" -ex run -ex next -ex "print answer" a.out'
	says 'exit_group(0)' dev-sandbox -- strace -e trace=exit_group true
	attempt trace-init EPERM
	fails 'Permission denied' dev-sandbox -- ls /proc/1/fd/
	fails 'Permission denied' dev-sandbox -c 'ls /proc/$PPID/fd/'
}

test_environment_is_an_allowlist() {
	export TOKEN=made-up LC_TIME=C
	prints 'unset C enabled shell' dev-sandbox -c 'echo ${TOKEN-unset} $LC_TIME $DEV_SANDBOX $DEV_SANDBOX_PROFILE'
	prints made-up dev-sandbox --env TOKEN -- printenv TOKEN
	dev-sandbox -c 'cat /proc/*/{environ,cmdline} /proc/*/task/*/environ 2>/dev/null; true' >seen
	grep -aq DEV_SANDBOX seen
	exits 1 '' grep -a made-up seen
}

# With every prctl made to do nothing, init can be read.
test_init_keeps_no_copy_of_the_environment_in_proc() {
	TOKEN=made-up strace -fo /dev/null -e inject=prctl:retval=0 dev-sandbox --no-guard -- cat /proc/1/environ >seen
	exits 1 '' grep -a made-up seen
}

test_users_keys_are_not_listed() {
	test -e /proc/keys || skip 'a kernel with a keyring'
	fails 'Permission denied' dev-sandbox -- cat /proc/keys
}

test_hosts_processes_cannot_be_seen_or_signalled() {
	sleep 1000 &
	prints 0 dev-sandbox -c 'pgrep -c sleep; true'
	exits 137 '' dev-sandbox -c 'kill -9 -1 0'
	kill -0 $!
}

test_stopping_every_process_inside_does_not_cut_off_the_launch() {
	exits 7 '' timeout -s KILL 20 dev-sandbox -c 'kill -STOP -1; exit 7'
}

test_no_descriptor_beyond_2_gets_in() {
	prints $'0\n1\n2' dev-sandbox -- sh -c 'ls /proc/$$/fd; :' 7<~ 100</etc/passwd
}

test_landlock_guards_the_hosts_abstract_sockets() {
	need_landlock 6
	printf '%s\n' 'import socket' 'socket.socket(socket.AF_UNIX).connect("\0host")' >try.py
	python3 -c 'import socket, time; s = socket.socket(socket.AF_UNIX); s.bind("\0host"); s.listen(); time.sleep(99)' &
	await python3 try.py
	fails 'Operation not permitted' dev-sandbox --net host -- python3 try.py
}

test_landlock_refuses_writes_that_a_mount_would_let_through() {
	need_landlock 2
	mkdir /home/shared
	mkfifo /home/shared/pipe
	dev-sandbox --rw /home/shared -c ': <>/home/shared/pipe'
	fails 'Permission denied' dev-sandbox --ro /home/shared -c ': <>/home/shared/pipe'
}
