/*
 * The supervisor's side of the broker. It holds the broker's end of the socket to the gateway until
 * the first connection comes over that. Then the broker alone has it: if the broker dies the socket
 * closes, and the gateway resets each connection to a secret's host.
 */
#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>

#include "net/helper.h"
#include "net/launch.h"
#include "net/plan.h"
#include "plan/feature.h"
#include "run/launch.h"
#include "sandbox/init.h"
#include "secrets/plan.h"

static void on_stopped(struct run *run)
{
	say("the broker has stopped; the hosts that have a secret cannot be reached until the sandbox is started again");
}

static struct net_helper helper = { "broker", on_stopped };

static void add_each(struct buffer *plan, const char *name, const strings *values)
{
	list_each (value, values)
		net_helper_plan_add(plan, name, *value);
}

/* See broker/main.c. */
static struct buffer describe(const struct secrets_plan *secrets)
{
	struct buffer plan = { 0 };

	net_helper_plan_add(&plan, "trust", secrets->trust_directory);
	list_each (secret, &secrets->all) {
		net_helper_plan_add(&plan, "secret", secret->name);
		net_helper_plan_add(&plan, "placeholder", secret->placeholder);
		net_helper_plan_add(&plan, "value", secret->value);
		net_helper_plan_add(&plan, "file", secret->file);
		add_each(&plan, "key", &secret->keys);
		add_each(&plan, "host", &secret->hosts);
		add_each(&plan, "header", &secret->headers);
	}
	list_each (rule, &secrets->rules) {
		net_helper_plan_add(&plan, rule->permits ? "permit" : "deny", rule->names);
		net_helper_plan_add(&plan, "methods", rule->methods);
		net_helper_plan_add(&plan, "origin", rule->origin);
		add_each(&plan, "target", &rule->targets);
	}
	return plan;
}

static void on_first_use(struct watch *watch, short ready)
{
	struct run *run = watch->context;
	auto_close int fd = take_fd(&watch->fd);
	struct message first = { .fds = { -1, fd }, .fd_count = 2 };
	struct error err;

	/* Otherwise the gateway has ended. */
	if (ready & POLLHUP)
		return;

	struct buffer plan = describe(run->plan->secrets);

	if (net_helper_start(&helper, run, (const char *[]){ NULL }, &plan, &first, &err) < 0)
		say("%s; the hosts that have a secret cannot be reached", err.text);
	free(plan.data);
}

static int started(struct run *run, struct error *err)
{
	int ends[2];

	if (!run->plan->net->intercepted.count)
		return 0;
	if (message_pair(ends) < 0)
		return error_errno(err, "cannot make a socket");
	net_set_interceptor(ends[0]);
	loop_add(&run->loop, (struct watch){ ends[1], POLLIN, 0, on_first_use, run });
	return 0;
}

/* These outrank a command's own, so `exec --env NAME` does not bring the real value in. */
static int build(struct init *init, struct message *handover, struct error *err)
{
	list_append(&init->env, &init->plan->secrets->variables);
	return 0;
}

static int finish(struct run *run, struct error *err)
{
	net_helper_finish(&helper);
	return 0;
}

/* Each is named once in a project. */
static int enter(struct launch *launch, struct error *err)
{
	const struct secrets_plan *secrets = launch->plan->secrets;

	list_each (exposed, &secrets->exposed) {
		auto_free char *mark =
			text_format("derived/exposed-%016" PRIx64,
				    text_hash(exposed->path) ^ text_hash(exposed->reason));

		mkdirat(launch->store.dir_fd, "derived", 0700);
		if (!secrets->exposed_on_purpose &&
		    (mknodat(launch->store.dir_fd, mark, S_IFREG | 0600, 0) == 0 ||
		     errno != EEXIST))
			say("the sandbox can read %s: %s", exposed->path, exposed->reason);
	}
	return 0;
}

const struct feature secrets_feature = {
	.plan_size = sizeof(struct secrets_plan),
	.plan_early = secrets_plan_early,
	.plan_variables = secrets_plan_variables,
	.enter = enter,
	.started = started,
	.build = build,
	.finish = finish,
};
