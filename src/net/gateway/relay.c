/*
 * Nothing more is taken from the sender until the receiver has room, so a slow reader slows the
 * writer, and a connection needs next to no memory. How bytes move goes by how many came last:
 *
 *   few    read and send them, and hold what did not fit
 *   more   peek, send, and discard what was sent; also whenever they must be inspected
 *   many   through one of a few pipes, without being copied
 */
#include "net/gateway/relay.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <string.h>

#include "base/file.h"
#include "net/socket.h"

enum {
	FEW = 4096,
	MANY = 16384,
	PEEK_SIZE = 65536,
	/* Few, because they count against the user's allowance for all pipes. */
	PIPES_MAX = 4,
	PIPE_SIZE = 1 << 20,
	/* A program's own keep-alives end at the gateway, so it has to keep routers remembering. */
	KEEPALIVE_IDLE_S = 60,
	HALF_CLOSED_CHECK_S = 30,
};

struct pipe {
	int ends[2];
	bool taken;
	size_t filled;
};

/* One direction. */
struct stream {
	struct relay *relay;
	int from_fd, to_fd;
	struct event event;
	/* EV_READ or EV_WRITE; 0 once it has ended. */
	short waits_for;
	size_t last_size;
	/* Taken from the sender, and not yet sent. */
	struct buffer held;
	struct pipe *pipe;
};

struct relay {
	struct gateway *gateway;
	/* `up` is what the sandbox sends. The last three are about that. */
	struct stream up, down;
	/* One side has reset the connection. The other gets the reset after the data before it. */
	bool broken;
	bool half_closed;

	struct inspector *inspector;
	/* Of the bytes waiting, how many have passed it, and how many it needs to go on. */
	size_t passed, needed;
};

struct relays {
	struct pipe pipes[PIPES_MAX];
	size_t sending;
	uint8_t peeked[PEEK_SIZE];
};

enum step {
	STEP_AWAIT_DATA,
	STEP_AWAIT_ROOM,
	STEP_END,
	STEP_RECEIVER_GONE,
	STEP_ABORT,
};

static struct pipe *take_pipe(struct relays *relays)
{
	for (struct pipe *pipe = relays->pipes; pipe < relays->pipes + PIPES_MAX; pipe++) {
		if (pipe->taken)
			continue;
		if (!pipe->ends[1]) {
			if (pipe2(pipe->ends, O_CLOEXEC | O_NONBLOCK) < 0)
				return NULL;
			fcntl(pipe->ends[1], F_SETPIPE_SZ, PIPE_SIZE);
		}
		pipe->taken = true;
		return pipe;
	}
	return NULL;
}

static void return_pipe(struct stream *stream)
{
	struct pipe *pipe = stream->pipe;

	stream->pipe = NULL;
	if (pipe && pipe->filled) {
		close(pipe->ends[0]);
		close(pipe->ends[1]);
		*pipe = (struct pipe){ 0 };
	} else if (pipe) {
		pipe->taken = false;
	}
}

static enum step after_failed_send(void)
{
	return errno == EAGAIN ? STEP_AWAIT_ROOM : STEP_RECEIVER_GONE;
}

static enum step empty_pipe(struct stream *stream)
{
	struct pipe *pipe = stream->pipe;
	ssize_t sent = splice(pipe->ends[0], NULL, stream->to_fd, NULL, pipe->filled, 0);

	if (sent < 0)
		return after_failed_send();
	pipe->filled -= (size_t)sent;
	if (pipe->filled)
		return STEP_AWAIT_ROOM;
	return_pipe(stream);
	return STEP_AWAIT_DATA;
}

static enum step fill_pipe(struct stream *stream)
{
	ssize_t length = splice(stream->from_fd, NULL, stream->pipe->ends[1], NULL, PIPE_SIZE, 0);

	stream->last_size = length > 0 ? (size_t)length : 0;
	if (length > 0) {
		stream->pipe->filled = (size_t)length;
		return empty_pipe(stream);
	}
	/* The end, or urgent data, at which splice() stops. A read deals with both. */
	return_pipe(stream);
	return length == 0 || errno == EAGAIN ? STEP_AWAIT_DATA : STEP_ABORT;
}

static enum step after_empty_read(ssize_t length)
{
	return length == 0 ? STEP_END : errno == EAGAIN ? STEP_AWAIT_DATA : STEP_ABORT;
}

/* `bytes` may be those held so far. */
static enum step send_or_hold(struct stream *stream, const char *bytes, size_t length)
{
	ssize_t result = send(stream->to_fd, bytes, length, 0);
	size_t sent = result < 0 ? 0 : (size_t)result;
	struct buffer rest = { 0 };

	if (result < 0 && errno != EAGAIN)
		return STEP_RECEIVER_GONE;
	if (sent < length)
		buffer_add(&rest, bytes + sent, length - sent);
	free(stream->held.data);
	stream->held = rest;
	return rest.length ? STEP_AWAIT_ROOM : STEP_AWAIT_DATA;
}

static enum step copy_few(struct stream *stream)
{
	char bytes[FEW];
	ssize_t length = recv(stream->from_fd, bytes, sizeof bytes, 0);

	if (length <= 0)
		return after_empty_read(length);
	stream->last_size = (size_t)length;
	return send_or_hold(stream, bytes, (size_t)length);
}

/* Returns how many of the `length` bytes peeked may go, or -1. */
static ssize_t check(struct relay *relay, const uint8_t *bytes, size_t length)
{
	if (length <= relay->passed)
		return (ssize_t)length;
	/* Woken without the bytes asked for: the sender has closed in the middle of a hello. */
	if (length < relay->needed)
		return -1;

	ssize_t more = inspect(relay->inspector, bytes + relay->passed, length - relay->passed);

	if (more < 0)
		return -1;
	relay->passed += (size_t)more;

	size_t needed = relay->passed ? 0 : length + 1;

	if (needed != relay->needed)
		socket_set(relay->up.from_fd, SOL_SOCKET, SO_RCVLOWAT, (int)needed);
	relay->needed = needed;
	return (ssize_t)relay->passed;
}

static enum step copy_by_peeking(struct stream *stream, bool checked)
{
	struct relay *relay = stream->relay;
	uint8_t *bytes = relay->gateway->relays->peeked;
	ssize_t length = recv(stream->from_fd, bytes, PEEK_SIZE, MSG_PEEK);

	if (length <= 0)
		return after_empty_read(length);
	if (checked && (length = check(relay, bytes, (size_t)length)) <= 0)
		return length == 0 ? STEP_AWAIT_DATA : STEP_ABORT;

	ssize_t sent = send(stream->to_fd, bytes, (size_t)length, 0);

	if (sent < 0)
		return after_failed_send();
	recv(stream->from_fd, bytes, (size_t)sent, MSG_TRUNC);
	stream->last_size = (size_t)length;
	if (checked) {
		relay->passed -= (size_t)sent;
		if (relay->inspector->state == INSPECT_DONE) {
			free(relay->inspector);
			relay->inspector = NULL;
		}
	}
	return sent < length ? STEP_AWAIT_ROOM : STEP_AWAIT_DATA;
}

static enum step advance(struct stream *stream)
{
	struct relay *relay = stream->relay;

	if (stream->pipe)
		return empty_pipe(stream);
	if (stream->held.length)
		return send_or_hold(stream, stream->held.data, stream->held.length);
	if (stream == &relay->up && relay->inspector)
		return copy_by_peeking(stream, true);
	if (stream->last_size >= MANY && (stream->pipe = take_pipe(relay->gateway->relays)))
		return fill_pipe(stream);
	return stream->last_size < FEW ? copy_few(stream) : copy_by_peeking(stream, false);
}

static struct stream *opposite(struct stream *stream)
{
	return stream == &stream->relay->up ? &stream->relay->down : &stream->relay->up;
}

static void stop(struct stream *stream)
{
	if (!stream->waits_for)
		return;
	event_del(&stream->event);
	stream->waits_for = 0;
	free(stream->held.data);
	return_pipe(stream);
	if (stream == &stream->relay->up)
		stream->relay->gateway->relays->sending--;
}

static void destroy(struct relay *relay)
{
	int fds[] = { relay->up.from_fd, relay->up.to_fd };

	stop(&relay->up);
	stop(&relay->down);
	for (size_t i = 0; i < COUNT(fds); i++) {
		if (relay->broken)
			socket_abort(fds[i]);
		else
			close(fds[i]);
	}
	relay->gateway->connections--;
	free(relay->inspector);
	free(relay);
}

static void on_ready(int fd, short what, void *context);

static void wait_for(struct stream *stream, short what)
{
	int timeout_ms = stream->relay->half_closed ? HALF_CLOSED_CHECK_S * 1000 : 0;

	if (stream->waits_for)
		event_del(&stream->event);
	stream->waits_for = what;
	gateway_wait(stream->relay->gateway, &stream->event,
		     what == EV_READ ? stream->from_fd : stream->to_fd, (short)(what | EV_PERSIST),
		     timeout_ms, on_ready, stream);
}

static void end(struct stream *stream)
{
	struct stream *other = opposite(stream);

	stop(stream);
	if (!other->waits_for) {
		destroy(stream->relay);
		return;
	}
	/* The peer may still be replying, so pass on the end in this direction only. */
	if (!stream->relay->broken)
		shutdown(stream->to_fd, SHUT_WR);
	stream->relay->half_closed = true;
	event_add(&other->event, &(struct timeval){ .tv_sec = HALF_CLOSED_CHECK_S });
}

/* Nobody reads a socket that has ended, so nobody would notice that it was reset later. */
static enum step check_receiver(const struct stream *stream)
{
	if (stream->relay->broken || file_is_ready(stream->to_fd, 0, 0))
		return STEP_ABORT;
	return stream->waits_for == EV_READ ? STEP_AWAIT_DATA : STEP_AWAIT_ROOM;
}

static void on_ready(int fd, short what, void *context)
{
	struct stream *stream = context;
	struct relay *relay = stream->relay;
	enum step step = what & (EV_READ | EV_WRITE) ? advance(stream) : check_receiver(stream);
	short next = step == STEP_AWAIT_DATA ? EV_READ : EV_WRITE;

	relay->broken |= step == STEP_RECEIVER_GONE || step == STEP_ABORT;
	if (step == STEP_AWAIT_DATA || step == STEP_AWAIT_ROOM) {
		if (next != stream->waits_for)
			wait_for(stream, next);
	} else if (relay->broken && step != STEP_RECEIVER_GONE) {
		destroy(relay);
	} else {
		end(stream);
	}
}

static void tune(int fd)
{
	/* The sender has already chosen where its packets end. */
	socket_set(fd, SOL_TCP, TCP_NODELAY, 1);
	socket_set(fd, SOL_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_S);
	socket_set(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
}

void relay_start(struct gateway *gateway, int inside_fd, int outside_fd,
		 struct inspector *inspector, const char *preface)
{
	struct relay *relay = allocate(struct relay);

	relay->gateway = gateway;
	relay->up = (struct stream){ .relay = relay, .from_fd = inside_fd, .to_fd = outside_fd };
	relay->down = (struct stream){ .relay = relay, .from_fd = outside_fd, .to_fd = inside_fd };
	relay->inspector = inspector;
	if (preface)
		buffer_add_text(&relay->up.held, preface);
	tune(outside_fd);
	gateway->relays->sending++;
	wait_for(&relay->up, preface ? EV_WRITE : EV_READ);
	wait_for(&relay->down, EV_READ);
}

void relay_tune(int inside_fd)
{
	tune(inside_fd);
	/* Loopback has no congestion, and the pacing of a host that uses BBR only slows it. */
	setsockopt(inside_fd, SOL_TCP, TCP_CONGESTION, "reno", strlen("reno"));
}

size_t relay_sending(const struct gateway *gateway)
{
	return gateway->relays->sending;
}

void relay_open(struct gateway *gateway)
{
	gateway->relays = allocate(struct relays);
}
