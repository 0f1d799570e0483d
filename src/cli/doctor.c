/* dev-sandbox doctor */
#include <linux/landlock.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "cli/shared/invocation.h"
#include "cli/shared/trial.h"
#include "config/layers.h"
#include "net/divert.h"
#include "net/netlink.h"
#include "net/routes.h"
#include "run/diagnose.h"

#define NOTHING "--", "/bin/sh", "-c", ":", NULL

enum verdict {
	WORKS,
	/* A default launch does without it. */
	LACKS,
	FAILS
};

static PRINTF_LIKE(3) void report(enum verdict verdict, const char *subject, const char *format,
				  ...)
{
	static const char *const words[] = { [WORKS] = "ok", [LACKS] = "note", [FAILS] = "FAIL" };
	va_list args;

	va_start(args, format);

	auto_free char *detail = text_vformat(format, args);

	va_end(args);
	print_line("%-5s %-*s%s", words[verdict], *detail ? 20 : 0, subject, detail);
}

/* Reports a step that has described its failure in `err`. True if it worked. */
static bool check(int result, enum verdict otherwise, const char *subject, const struct error *err)
{
	report(result < 0 ? otherwise : WORKS, subject, "%s", result < 0 ? err->text : "");
	return result >= 0;
}

static bool check_kernel(const struct host *host)
{
	struct error err;

	for (enum probe probe = 0; probe < PROBE_COUNT; probe++)
		if (!check(diagnose_probe(host, probe, &err), FAILS, probe_names[probe], &err))
			/* The launch decides: the user's settings may need no network namespace. */
			return probe == PROBE_NETWORK_NAMESPACE;
	return true;
}

static void check_landlock(void)
{
	long version =
		syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);

	if (version >= 2)
		report(WORKS, "Landlock", "version %ld", version);
	else
		report(LACKS, "Landlock", "this second line of defence is off; it needs %s",
		       version < 0 && errno == EOPNOTSUPP
			       ? "landlock in the kernel's lsm= parameter"
			       : "Linux 5.19 or later, built with it");
}

static int divert(const void *unused)
{
	auto_close int fd = netlink_open(NETLINK_ROUTE);

	if (fd < 0 || routes_loopback(fd) < 0 || divert_install(false) < 0)
		return -1;
	return routes_online(fd, false);
}

static void check_diversion(void)
{
	int code = probe_run(CLONE_NEWNET, divert, NULL);

	if (code)
		report(LACKS, "traffic diversion",
		       "%s, so only programs that honour HTTPS_PROXY are online; run "
		       "'sudo modprobe -a nf_tables nft_tproxy veth tcp_diag', or reboot after a kernel update",
		       strerror(code));
	else
		report(WORKS, "traffic diversion", "%s", "");
}

static void check_overlay(const struct host *trial)
{
	int code = trial_overlay(trial);

	if (code)
		report(LACKS, "overlay", "%s, so --copy has to copy everything; %s", strerror(code),
		       code == ENODEV ? "run 'sudo modprobe overlay'"
				      : "put XDG_STATE_HOME on ext4, XFS or btrfs");
	else
		report(WORKS, "overlay", "%s", "");
}

static bool check_launches(const struct host *trial)
{
	struct error err;

	if (!check(trial_launch(trial, (const char *[]){ NOTHING }, &err), FAILS, "launch", &err))
		return false;
	if (probe_try(PROBE_NETWORK_NAMESPACE) == 0) {
		check_diversion();
		if (!check(trial_gateway(trial, &err), FAILS, "gateway", &err))
			return false;
	}
	check_overlay(trial);
	check(trial_launch(trial, (const char *[]){ "--memory", "1G", NOTHING }, &err), LACKS,
	      "cgroups", &err);
	return true;
}

static void check_git(const struct host *host)
{
	auto_free char *git = host_find_program(host, "git");

	report(git ? WORKS : LACKS, "git", "%s",
	       git ? git : "not on PATH; install it, for review, diff and apply");
}

static void check_agent(const struct plan *plan, const struct settings *settings)
{
	const struct agent_plan *agent = &plan->agent;
	const char *install = settings_text(settings, KEY_AGENT_INSTALL, NULL);

	if (!agent->program)
		report(LACKS, plan->profile, "not installed%s%s", install ? "; run: " : "",
		       install ? install : "");
	else if (!agent->credentials && !agent->has_key)
		report(WORKS, plan->profile, "%s", agent->program);
	else if (agent_is_logged_in(agent))
		report(WORKS, plan->profile, "%s, logged in", agent->program);
	else
		report(LACKS, plan->profile, "%s, not logged in; run 'dev-sandbox login %s'",
		       agent->program, plan->profile);
}

/* In the empty project, since reading the settings of a real one may ask a question. */
static void check_profiles(const struct host *trial)
{
	struct settings options = { 0 };
	strings names = layers_list(trial, "profiles");
	struct error err;

	strings_sort(&names);
	list_each (name, &names) {
		struct settings settings;
		struct plan plan;

		if (layers_load(trial, *name, &options, &settings, &err) < 0 ||
		    plan_make(trial, &settings, &(struct request){ 0 }, &plan, &err) < 0)
			report(LACKS, *name, "%s", err.text);
		else if (plan.agent.enabled)
			check_agent(&plan, &settings);
	}
}

int command_run(struct invocation *invocation, struct error *err)
{
	struct host *host = &invocation->host;
	int inside = invocation_flags(invocation, TRIAL_CONNECT, err);
	struct utsname system;
	struct host trial;

	if (inside < 0)
		return -1;
	if (invocation->request.arguments.count)
		return invocation_misuse(invocation, err);
	if (inside)
		trial_connect();

	/* There need be none; if there is, no program is taken from it. */
	host_find_project(host, settings_text(&invocation->options, KEY_PROJECT, NULL), err);
	uname(&system);
	print_line("dev-sandbox " VERSION " in %s, on Linux %s %s", host->prefix, system.release,
		   system.machine);

	bool works = check_kernel(host);

	check_landlock();
	check_git(host);
	if (trial_begin(host, &trial, err) == 0) {
		works = works && check_launches(&trial);
		check_profiles(&trial);
		trial_end(&trial);
	} else {
		works = check(-1, FAILS, "launch", err);
	}
	print_line("A default launch %s.", works ? "works" : "does not work");
	return !works;
}
