/* dev-sandbox request-server PROJECT: the connections, and what each message does. */
#include "ask/server.h"

#include <poll.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "ask/desktop.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "cli/invocation.h"
#include "plan/system.h"
#include "web/held_in.h"

#define PASTED_DIR PLAN_OWN_DIR "/pasted"

enum {
	INSIDE_CONNECTIONS_MAX = 64,
	STARTS_PER_MINUTE = 30,
	NOTIFICATIONS_PER_MINUTE = 6,
	/* How long after Ctrl-V the image can be had. */
	IMAGE_KEPT_MS = 5000,
};

bool rate_allows(struct rate *rate, int per_minute)
{
	if (!rate->used || loop_now_ms() - rate->since_ms >= 60000)
		*rate = (struct rate){ loop_now_ms() };
	if (rate->used == per_minute)
		return false;
	rate->used++;
	return true;
}

void connection_close(struct connection *connection)
{
	close(take_fd(&connection->watch->fd));
	connection->is_terminal = false;
	connection->awaited = 0;
}

void connection_finish(struct connection *connection, const char *failure)
{
	struct error err;

	if (failure && error_set(&err, "%s", failure) < 0)
		message_fail(connection->watch->fd, ASK_FAILED, &err);
	else
		message_notify(connection->watch->fd, ASK_DONE, 0);
	connection_close(connection);
}

/* In a child, so that however often the sandbox asks, the server does not grow. */
static void tell(const struct connection *connection, const struct message *message)
{
	struct server *server = connection->server;
	bool starts = message->type == ASK_NOTE;
	bool records = starts && rate_allows(&server->start_rate, STARTS_PER_MINUTE);
	pid_t pid = fork();

	if (pid == 0) {
		struct buffer text = starts ? note_write(&server->view) : note_news(&server->view);

		ask_answer_file(connection->watch->fd, &text);
		if (records)
			held_in_record(server->view.plan.host, message->text, server->view.copy);
		_exit(0);
	}
	if (pid > 0)
		process_wait(pid);
}

/* These handlers return 1 if they have answered or will, 0 for ASK_DONE, and -1 for ASK_FAILED. */
static int serve_inside(struct connection *connection, struct message *message, struct error *err)
{
	struct server *server = connection->server;
	const char *body;

	switch (message->type) {
	case ASK_REQUEST:
		shares_refresh(server);
		return requests_add(connection, message, err);
	case ASK_NOTIFY:
		if (!rate_allows(&server->notify_rate, NOTIFICATIONS_PER_MINUTE))
			return error_set(err, "a sandbox can show %d notifications a minute",
					 NOTIFICATIONS_PER_MINUTE);
		body = ask_second_part(message);
		return desktop_notify(server->view.plan.host, message->text, body, err);
	case ASK_NOTE:
	case ASK_NEWS:
		tell(connection, message);
		break;
	case ASK_GET_IMAGE:
		if (server->image->fd < 0)
			return error_set(err, "a sandbox gets only the clipboard's image, and only "
					      "when the user presses Ctrl-V");
		message_send(
			connection->watch->fd,
			&(struct message){ ASK_DONE, .fds = { server->image->fd }, .fd_count = 1 });
		break;
	default:
		return error_set(err, "only the user can do that, on the host");
	}
	connection_close(connection);
	return 1;
}

static void on_image_due(struct watch *watch, short ready)
{
	release_fd(&watch->fd);
	watch->fd = -1;
}

static int save_image(struct connection *connection, int image_fd, struct error *err)
{
	auto_free char *path =
		text_format(PASTED_DIR "/image-%u.png", ++connection->server->image_count);
	auto_close int dir_fd =
		file_make_directory(SERVER_FD_ROOT, path_below(PASTED_DIR, "/"), 0755);
	auto_close int fd = file_open(SERVER_FD_ROOT, path + 1, O_WRONLY | O_CREAT | O_EXCL);
	struct message answer = { ASK_DONE };

	if (fd < 0 || file_print(image_fd, fd) < 0)
		return error_errno(err, "cannot write %s", path);
	memcpy(answer.text, path, strlen(path));
	message_send(connection->watch->fd, &answer);
	return 1;
}

static int serve_host(struct connection *connection, struct message *message, struct error *err)
{
	struct server *server = connection->server;
	auto_close int brought_fd = message->fd_count ? message->fds[--message->fd_count] : -1;
	struct buffer list;
	const char *subject;

	switch (message->type) {
	case ASK_LIST:
		list = requests_list(server);
		ask_answer_file(connection->watch->fd, &list);
		free(list.data);
		return 1;
	case ASK_SETTLE:
		subject = ask_second_part(message);
		requests_settle(server, (enum ask_kind)strtoul(message->text, NULL, 10), subject,
				(enum ask_verdict)message->value);
		return 0;
	case ASK_SHARE:
		return shares_add(server, message, err);
	case ASK_SHOW_PACKAGES:
		ask_second_part(message);
		return shares_show_packages(server, message->text, err);
	case ASK_PUT_IMAGE:
		if (message->value)
			return save_image(connection, brought_fd, err);
		on_image_due(server->image, 0);
		server->image->fd = take_fd(&brought_fd);
		server->image->deadline_ms = loop_now_ms() + IMAGE_KEPT_MS;
		return 0;
	case ASK_TERMINAL:
		connection->is_terminal = true;
		requests_ring(connection);
		return 1;
	default:
		return error_set(err, "the request server does not know this message");
	}
}

static void on_message(struct watch *watch, short ready)
{
	struct connection *connection = watch->context;
	struct message message;
	struct error err;
	int received = message_receive(watch->fd, &message);

	if (received < 0 && errno == EAGAIN)
		return;
	if (received <= 0 || connection->awaited || connection->is_terminal) {
		connection_close(connection);
	} else {
		int result = connection->from_host ? serve_host(connection, &message, &err)
						   : serve_inside(connection, &message, &err);

		if (result <= 0)
			connection_finish(connection, result < 0 ? err.text : NULL);
	}
	message_close_fds(&message);
}

static void on_connection(struct watch *watch, short ready)
{
	struct server *server = watch->context;
	auto_close int fd = accept4(watch->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	bool from_host = watch->fd == SERVER_FD_HOST_SOCKET;
	struct connection *connection = NULL;
	int from_inside = 0;

	list_each (other, &server->connections)
		if ((*other)->watch->fd < 0)
			connection = *other;
		else
			from_inside += !(*other)->from_host;
	if (fd < 0 || (!from_host && from_inside == INSIDE_CONNECTIONS_MAX))
		return;
	if (!connection) {
		connection = must(calloc(1, sizeof *connection));
		connection->watch = loop_add(&server->loop, (struct watch){ 0 });
		list_add(&server->connections, connection);
	}
	*connection = (struct connection){ server, connection->watch, from_host };
	*connection->watch = (struct watch){ take_fd(&fd), POLLIN, 0, on_message, connection };
}

static void on_supervisor_gone(struct watch *watch, short ready)
{
	_exit(0);
}

int server_command(struct invocation *invocation, struct error *err)
{
	const strings *arguments = &invocation->request.arguments;
	static struct server server;

	if (arguments->count != 1 ||
	    getrandom(&server.salt, sizeof server.salt, 0) != sizeof server.salt)
		return error_set(err, "this command is started by dev-sandbox");
	invocation->host.project = arguments->items[0];
	if (view_decode(SERVER_FD_VIEW, &invocation->host, &server.view, err) < 0)
		return -1;
	server.image = loop_add(&server.loop, (struct watch){ -1, .handle = on_image_due });
	loop_add(&server.loop, (struct watch){ SERVER_FD_CHANNEL, POLLIN, 0, on_supervisor_gone });
	for (int fd = SERVER_FD_HOST_SOCKET; fd <= SERVER_FD_INSIDE_SOCKET; fd++)
		loop_add(&server.loop, (struct watch){ fd, POLLIN, 0, on_connection, &server });
	for (;;) {
		loop_step(&server.loop);
		while (waitpid(-1, NULL, WNOHANG) > 0)
			continue;
	}
}
