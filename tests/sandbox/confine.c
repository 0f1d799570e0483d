/* Capabilities, system calls, and what can be seen of the host. */
#include "support/world.h"

static void assert_attempt(const char *options, const char *name, const char *result)
{
	assert_prints(text_format("cp $STAGE/tests/bin/attempt .; dev-sandbox %s -- ./attempt %s",
				  options, name),
		      result);
}

Test(confine, every_process_has_no_capability_and_a_filter)
{
	assert_prints(
		"dev-sandbox -c \"grep -hE '^(Cap|NoNewPrivs|Seccomp:)' /proc/{1,self}/task/*/status 2>/dev/null /proc/self/status\" | cut -f2 | sort -u",
		"0000000000000000\n1\n2");
	assert_runs("dev-sandbox -- setpriv --dump | grep '^Securebits: noroot,noroot_locked'");
}

Test(confine, identity_is_the_same_and_namespaces_are_not)
{
	assert_runs("[ \"$(dev-sandbox -c 'id -u; id -g')\" = \"$(id -u; id -g)\" ]");
	assert_prints(
		"list='readlink /proc/self/ns/{user,mnt,pid,ipc,uts,cgroup,net}'; { bash -c \"$list\"; dev-sandbox -c \"$list\"; } | sort -u | wc -l",
		"14");
}

Test(confine, dangerous_calls_are_refused)
{
	assert_attempt("", "inet", "ok");
	assert_attempt("", "unshare-files", "ok");
	assert_attempt("", "keyring", "EPERM");
	assert_attempt("", "bpf", "EPERM");
	assert_attempt("", "io_uring", "EPERM");
	assert_attempt("", "mount", "EPERM");
	assert_attempt("", "vsock", "EAFNOSUPPORT");
	assert_attempt("", "vsock-high-bits", "EAFNOSUPPORT");
}

Test(confine, unknown_calls_get_enosys)
{
	assert_prints("$STAGE/tests/bin/attempt clone3", "EINVAL");
	assert_attempt("", "clone3", "ENOSYS");
	assert_attempt("", "unlisted", "ENOSYS");
	assert_attempt("", "newer", "ENOSYS");
	assert_attempt("", "x32", "ENOSYS");
}

Test(confine, user_namespaces_need_nested)
{
	assert_attempt("", "unshare-user", "EPERM");
	assert_attempt("", "clone-user", "EPERM");
	assert_attempt("--with nested", "unshare-user", "ok");
	assert_attempt("--with nested", "keyring", "EPERM");
	assert_prints(
		"dev-sandbox --with nested -- bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev echo nested",
		"nested");
	assert_fails(
		"dev-sandbox --with nested -- unshare -Urm sh -c 'mount -o remount,rw,bind /usr'",
		"mount");
}

Test(confine, i386_calls_work_and_are_filtered_alike)
{
	need("[ $($STAGE/tests/bin/attempt i386-getpid) = ok ]",
	     "a kernel that runs i386 programs");
	assert_attempt("", "i386-getpid", "ok");
	assert_attempt("", "i386-unshare-user", "EPERM");
	assert_attempt("", "i386-inject", "EPERM");
	assert_attempt("", "i386-keyring", "EPERM");
	assert_attempt("", "i386-vsock", "EAFNOSUPPORT");
	assert_attempt("", "i386-socketcall", "EAFNOSUPPORT");
}

Test(confine, program_of_32_bits_runs)
{
	put("hello.c",
	    "#include <stdio.h>\nint main(void) { printf(\"%zu\\n\", sizeof(long)); }\n");
	need("cc -m32 hello.c && ./a.out", "a compiler for 32 bits");
	assert_prints("dev-sandbox -c 'cc -m32 hello.c && ./a.out'", "4");
}

Test(confine, terminal_takes_no_injected_input)
{
	assert_runs(
		"cp $STAGE/tests/bin/attempt .; term_start; term_type \"dev-sandbox -c 'echo \\$(for a in window-size inject inject-high-bits; do ./attempt \\$a; done)'\"; term_await '^ok EPERM EPERM$'");
}

Test(confine, debuggers_work_but_not_on_init)
{
	put("a.c", "int main(void) { int answer = 42; return !answer; }\n");
	assert_runs(
		"dev-sandbox -c 'cc -g a.c && gdb -batch -ex \"break main\" -ex run -ex next -ex \"print answer\" a.out' | grep '= 42'");
	assert_runs("dev-sandbox -- strace -e trace=exit_group true 2>&1 | grep 'exit_group(0)'");
	assert_attempt("", "trace-init", "EPERM");
	assert_fails("dev-sandbox -- ls /proc/1/fd/", "Permission denied");
}

Test(confine, environment_is_an_allowlist)
{
	assert_prints(
		"TOKEN=made-up LC_TIME=C dev-sandbox -c 'echo ${TOKEN-unset} $LC_TIME $DEV_SANDBOX $DEV_SANDBOX_PROFILE'",
		"unset C enabled shell");
	assert_prints("TOKEN=made-up dev-sandbox --env TOKEN -- printenv TOKEN", "made-up");
	assert_prints(
		"TOKEN=made-up dev-sandbox -c 'cat /proc/*/{environ,cmdline} /proc/*/task/*/environ 2>/dev/null' | grep -ac made-up || true",
		"0");
}

/* With every prctl made to do nothing, init can be read. */
Test(confine, init_keeps_no_copy_of_the_environment_in_proc)
{
	assert_prints("TOKEN=made-up strace -fo /dev/null -e inject=prctl:retval=0 "
		      "dev-sandbox -- grep -ac made-up /proc/1/environ || true",
		      "0");
}

Test(confine, users_keys_are_not_listed)
{
	need("test -e /proc/keys", "a kernel with a keyring");
	assert_fails("dev-sandbox -- cat /proc/keys", "Permission denied");
}

Test(confine, hosts_processes_cannot_be_seen_or_signalled)
{
	assert_prints("sleep 1000 & dev-sandbox -c 'pgrep -c sleep; kill -9 -1 0' || kill -0 $!",
		      "0");
}

Test(confine, no_descriptor_beyond_2_gets_in)
{
	assert_prints("dev-sandbox -- sh -c 'ls /proc/$$/fd; :' 7<~ 100</etc/passwd", "0\n1\n2");
}

Test(confine, landlock_guards_the_hosts_abstract_sockets)
{
	put("try.py", "import socket; socket.socket(socket.AF_UNIX).connect('\\0host')");
	need("python3 -c 'import ctypes; exit(ctypes.CDLL(None).syscall(444, 0, 0, 1) < 6)'",
	     "Landlock version 6");
	assert_runs(
		"python3 -c \"import socket, time; s = socket.socket(socket.AF_UNIX); s.bind('\\0host'); s.listen(); time.sleep(99)\" & await python3 try.py");
	assert_fails("dev-sandbox --net host -- python3 try.py", "Operation not permitted");
}

Test(confine, landlock_refuses_writes_that_a_mount_would_let_through)
{
	need("python3 -c 'import ctypes; exit(ctypes.CDLL(None).syscall(444, 0, 0, 1) < 2)'",
	     "Landlock version 2");
	assert_runs(
		"mkdir /home/shared; mkfifo /home/shared/pipe; dev-sandbox --rw /home/shared -c ': <>/home/shared/pipe'");
	assert_fails("dev-sandbox --ro /home/shared -c ': <>/home/shared/pipe'",
		     "Permission denied");
}
