/*
 * The supervisor's side of the network. It holds the sandbox's sockets until there is something to
 * do, so a run that stays offline starts no gateway. Then the gateway alone has them: if it dies
 * they close, and the sandbox is offline.
 */
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>

#include "base/file.h"
#include "base/process.h"
#include "net/control.h"
#include "net/launch.h"
#include "net/listeners.h"
#include "net/log.h"
#include "net/plan.h"
#include "net/routes.h"
#include "net/socket.h"
#include "net/wire.h"
#include "run/run.h"
#include "sandbox/init.h"
#include "store/running.h"

enum {
	/* A little more than the gateway allows itself. */
	FINISH_PATIENCE_MS = 7000
};

static struct {
	int control_fd, channel_fd;
	/* The gateway does not get this one. */
	int routes_fd;
	pid_t pid;
	/* What net_wire() handed over. */
	struct message wiring;
	/* What starts the gateway. */
	LIST(struct watch *) triggers;
} gateway = { -1, -1, -1 };

/* Prints the gateway's next notice. False when it has ended. */
static bool relay_notice(void)
{
	struct message message;

	if (message_receive(gateway.channel_fd, &message) <= 0)
		return false;
	message_close_fds(&message);
	say("%s", message.text);
	return true;
}

static void reap(void)
{
	close(take_fd(&gateway.channel_fd));
	/* It leads a session, and so a group with its children. */
	kill(-gateway.pid, SIGKILL);
	process_wait(gateway.pid);
	gateway.pid = 0;
}

static void go_offline(const char *cause)
{
	routes_offline(gateway.routes_fd);
	say("%s; the sandbox is offline until it is started again", cause);
}

static void on_channel(struct watch *watch, short ready)
{
	struct run *run = watch->context;

	if (relay_notice())
		return;
	watch->events = 0;
	reap();
	unlinkat(run->directory_fd, CONTROL_PORTS_NAME, 0);
	go_offline("the gateway has stopped");
}

static int spawn(struct run *run, int channel_fd, struct error *err)
{
	auto_close int ports_fd = openat(run->directory_fd, CONTROL_PORTS_NAME,
					 O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);

	if (ports_fd < 0)
		return error_errno(err, "cannot write in %s", run->directory);

	auto_close int log_fd = net_log_open(run->store.dir_fd, err);
	int fds[GATEWAY_FD_COUNT] = {
		-1, -1, -1, channel_fd, gateway.control_fd, log_fd, ports_fd
	};
	strings argv = { 0 }, env = { 0 };

	if (log_fd < 0)
		say("%s; this run is not logged", err->text);
	list_add(&argv, host_libexec(run->plan->host, "gateway"));
	launch_encode(run->plan->net, &argv, &env);
	gateway.pid = process_start(
		&(struct program){ .argv = argv.items,
				   .env = env.items ? env.items : (const char *[]){ NULL },
				   .fds = fds,
				   .fd_count = COUNT(fds),
				   .background = true },
		err);
	return gateway.pid;
}

static int start(struct run *run, struct error *err)
{
	int ends[2];

	if (message_pair(ends) < 0)
		return error_errno(err, "cannot make a socket");

	auto_close int ours = ends[0];
	auto_close int theirs = ends[1];

	if (message_send(ours, &gateway.wiring) < 0)
		return error_errno(err, "cannot hand over the network");
	if (spawn(run, theirs, err) < 0)
		return -1;
	gateway.channel_fd = take_fd(&ours);
	loop_add(&run->loop, (struct watch){ gateway.channel_fd, POLLIN, 0, on_channel, run });
	return 0;
}

static void wake(struct run *run)
{
	struct error err;

	list_each (trigger, &gateway.triggers)
		**trigger = (struct watch){ .fd = -1 };
	if (start(run, &err) < 0)
		go_offline(err.text);
	message_close_fds(&gateway.wiring);
	close(take_fd(&gateway.control_fd));
}

static void on_traffic(struct watch *watch, short ready)
{
	wake(watch->context);
}

static void on_look_due(struct watch *watch, short ready)
{
	struct run *run = watch->context;
	endpoints listeners = { 0 };
	/* If looking fails, the gateway says so. */
	bool wanted = listeners_list(gateway.wiring.fds[WIRE_DIAG], run->plan->net, &listeners) < 0;

	list_each (listener, &listeners)
		wanted |= listeners_may_publish(run->plan->net, listener->port);
	free(listeners.items);
	watch->deadline_ms = loop_now_ms() + LISTENERS_INTERVAL_MS;
	if (wanted)
		wake(run);
}

static void add_trigger(struct run *run, struct watch watch)
{
	watch.context = run;
	list_add(&gateway.triggers, loop_add(&run->loop, watch));
}

static int prepare(struct run *run, struct error *err)
{
	run->plan->net->ipv6 = net_is_private(run->plan->net) && routes_have_ipv6();
	return 0;
}

static int started(struct run *run, struct error *err)
{
	if (!net_is_private(run->plan->net))
		return 0;
	gateway.control_fd = socket_open(AF_UNIX, SOCK_SEQPACKET, 0);
	if (gateway.control_fd < 0 ||
	    running_listen(run->directory_fd, CONTROL_SOCKET_NAME, gateway.control_fd) < 0)
		return error_errno(err, "cannot make a socket in %s", run->directory);
	return 0;
}

static int build(struct init *init, struct message *handover, struct error *err)
{
	if (init->plan->net->mode == NET_HOST)
		return 0;
	if (unshare(CLONE_NEWNET) < 0)
		return error_errno(err, "cannot create a network namespace");
	return net_wire(init->plan->net, handover, &init->env, err);
}

static int ready(struct run *run, struct message *handover, struct error *err)
{
	if (!net_is_private(run->plan->net))
		return 0;
	gateway.wiring = *handover;
	gateway.routes_fd = gateway.wiring.fds[--gateway.wiring.fd_count];
	if (gateway.wiring.value)
		say("this kernel cannot divert traffic (it needs nft_tproxy and veth: %s), so only "
		    "programs that honour HTTPS_PROXY are online",
		    strerror(gateway.wiring.value));
	for (size_t i = 0; i < gateway.wiring.fd_count; i++)
		add_trigger(run, (struct watch){ gateway.wiring.fds[i], POLLIN, 0, on_traffic });
	add_trigger(run, (struct watch){ gateway.control_fd, POLLIN, 0, on_traffic });
	if (run->plan->net->publish.count)
		add_trigger(run, (struct watch){ -1, 0, loop_now_ms() + LISTENERS_INTERVAL_MS,
						 on_look_due });
	return 0;
}

static int finish(struct run *run, struct error *err)
{
	/* A command can send a datagram and end before the loop has come round. */
	if (gateway.routes_fd >= 0 && gateway.wiring.fd_count &&
	    file_is_ready(gateway.wiring.fds[WIRE_UDP], POLLIN, 0))
		wake(run);
	if (gateway.pid <= 0)
		return 0;

	int64_t deadline_ms = loop_now_ms() + FINISH_PATIENCE_MS, left_ms;

	message_notify(gateway.channel_fd, GATEWAY_FINISH, 0);
	while ((left_ms = deadline_ms - loop_now_ms()) > 0 &&
	       file_is_ready(gateway.channel_fd, POLLIN, left_ms) && relay_notice())
		continue;
	reap();
	return 0;
}

const struct feature net_feature = {
	.plan_size = sizeof(struct net_plan),
	.plan_early = plan_net,
	.prepare = prepare,
	.started = started,
	.build = build,
	.ready = ready,
	.finish = finish,
};
