/* On a machine that cannot run a sandbox, a launch and doctor give the same cause and remedy. */
#include "support/world.h"

#define REFUSE "$STAGE/tests/bin/refuse "

/* `wrapper` goes before each command. */
static void assert_diagnosis(const char *wrapper, const char *remedy)
{
	struct outcome launch = sh(text_format("%s dev-sandbox -- touch ran", wrapper));
	struct outcome doctor = sh(text_format("%s dev-sandbox doctor", wrapper));
	const char *message = text_after(launch.err, "dev-sandbox: ");

	cr_assert_eq(launch.status, 125, "%s", launch.err);
	cr_assert(message && strstr(message, remedy), "wanted %s in: %s", remedy, launch.err);
	assert_runs("test ! -e ran");
	cr_assert_eq(doctor.status, 1, "%s", doctor.out);
	cr_assert(strstr(doctor.out, message), "wanted %s in: %s", message, doctor.out);
}

/* A root without the marks of a container, in which the tests themselves may be running. */
static const char *on_host(const char *options, const char *command)
{
	return text_format(
		"bwrap $(for d in /bin /lib* /sbin /usr /etc /dev /proc /home $STAGE; do "
		"echo --dev-bind $d $d; done) %s -- %s",
		options, command);
}

/* The same with a made-up switch in /proc/sys/kernel, which is not the test's to change. */
static const char *with_switch(const char *name, int value, const char *command)
{
	assert_runs(text_format("mkdir -p /home/kernel; echo %d >/home/kernel/%s", value, name));
	return on_host("--ro-bind /home/kernel /proc/sys/kernel", command);
}

Test(diagnosis, user_namespaces_switched_off)
{
	sh_admin("echo 0 >/proc/sys/user/max_user_namespaces");
	assert_diagnosis("", "sudo sysctl -w user.max_user_namespaces=");
}

Test(diagnosis, one_kind_of_namespace_switched_off)
{
	sh_admin("echo 0 >/proc/sys/user/max_pid_namespaces");
	assert_diagnosis("", "sudo sysctl -w user.max_pid_namespaces=");
}

Test(diagnosis, no_network_namespace_never_means_the_hosts_network)
{
	sh_admin("echo 0 >/proc/sys/user/max_net_namespaces");
	assert_diagnosis("", "user.max_net_namespaces=");
	assert_runs("dev-sandbox --net host -- true");
	assert_runs("DEV_SANDBOX_ARGS='--net host' dev-sandbox doctor");
}

Test(diagnosis, kernel_without_seccomp_or_the_mount_calls)
{
	assert_diagnosis(on_host("", REFUSE "EINVAL seccomp --"), "CONFIG_SECCOMP_FILTER");
	assert_diagnosis(on_host("", REFUSE "ENOSYS mount_setattr --"), "Linux 5.15 or later");
}

Test(diagnosis, debian_keeps_namespaces_for_root)
{
	assert_diagnosis(with_switch("unprivileged_userns_clone", 0, REFUSE "EPERM namespaces --"),
			 "kernel.unprivileged_userns_clone=1");
}

/* Ubuntu refuses the namespace, or by default grants it without its capabilities. */
Test(diagnosis, apparmor_is_named_with_our_profile_and_not_its_switch)
{
	const char *remedy =
		text_format("AppArmor allows them only to programs that have a profile; "
			    "install dev-sandbox's: "
			    "sudo %s/libexec/dev-sandbox/install-apparmor",
			    getenv("STAGE"));
	const char *name = "apparmor_restrict_unprivileged_userns";
	const char *powerless = with_switch(name, 1, REFUSE "EPERM unshare sethostname mount --");

	assert_diagnosis(powerless, remedy);
	assert_diagnosis(with_switch(name, 1, REFUSE "EACCES namespaces --"), remedy);
	assert_prints(text_format("%s dev-sandbox doctor | grep -cE 'sysctl|restrict' || true",
				  powerless),
		      "0");
	assert_diagnosis(with_switch(name, 0, REFUSE "EPERM namespaces --"),
			 "a seccomp filter on this process");
}

Test(diagnosis, container_filter_refuses_namespaces)
{
	assert_diagnosis(
		on_host("--dir /.dockerenv", REFUSE "EPERM namespaces --"),
		"user namespaces (Operation not permitted): this container's seccomp filter "
		"forbids them; start it with --security-opt seccomp=unconfined");
}

Test(diagnosis, container_profile_refuses_mounts)
{
	assert_diagnosis(on_host("--dir /run/.containerenv", REFUSE "EACCES mount --"),
			 "--security-opt apparmor=unconfined");
}

Test(diagnosis, container_covers_parts_of_proc)
{
	assert_runs(on_host("--dir /.dockerenv", "dev-sandbox -- true"));
	assert_diagnosis(on_host("--dir /.dockerenv --ro-bind /dev/null /proc/keys", ""),
			 "a new /proc (Operation not permitted): this container covers parts of "
			 "/proc; start it with --security-opt systempaths=unconfined");
}

Test(diagnosis, sandbox_in_a_sandbox)
{
	assert_exits("dev-sandbox --ro $STAGE -- $STAGE/bin/dev-sandbox -- true", 125,
		     "start the outer one with --with nested");
	assert_runs("dev-sandbox --with nested --ro $STAGE -- $STAGE/bin/dev-sandbox -- true");
}

Test(diagnosis, missing_profiles)
{
	assert_runs("mkdir ~/broken; cp -R $STAGE/bin $STAGE/libexec ~/broken");
	assert_diagnosis("PATH=~/broken/bin:$PATH", "install dev-sandbox again");
}

Test(diagnosis, failure_of_another_kind_keeps_its_own_message)
{
	assert_exits("dev-sandbox --ro-bind /etc/passwd /proc/new -- true", 125, "/proc/new");
}
