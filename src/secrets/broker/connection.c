/*
 * Any event on either socket makes both directions move as far as they can. A side is read only
 * when all that came from it has been sent on, so a slow reader slows the writer. The sockets come
 * set to reset when they are closed, and stay so unless the connection ends in order.
 */
#include "secrets/broker/connection.h"

#include <event2/event_struct.h>
#include <openssl/err.h>
#include <string.h>

#include "base/message.h"
#include "net/socket.h"
#include "secrets/broker/exchange.h"
#include "secrets/broker/tls.h"

enum {
	/* The largest record of TLS. */
	READ_SIZE = 16384,
	/* Then the other connections get their turn. */
	ROUNDS_MAX = 64,
};

enum side_end {
	SIDE_OPEN,
	SIDE_CLOSED,
	/* Closed without the notice that TLS has for it, so that a body may have been cut short. */
	SIDE_CUT,
	SIDE_FAILED,
};

struct connection_side {
	int fd;
	SSL *ssl;
	struct event event;
	/* What to send to it, and how much of that has gone. */
	struct buffer *out;
	size_t sent;
	/* How its sending has ended, and whether ours has. */
	enum side_end end;
	bool shut;
};

struct broker_connection {
	struct broker *broker;
	struct exchange exchange;
	struct connection_side client, server;
	struct event next_turn;
	bool counts_as_sending;
	char *failure;
};

/* After a read or write that moved nothing. SIDE_OPEN means to try again at the next event. */
static enum side_end end_of(const struct connection_side *side, ssize_t result)
{
	if (!side->ssl)
		return result == 0 ? SIDE_CLOSED : errno == EAGAIN ? SIDE_OPEN : SIDE_FAILED;

	int error = SSL_get_error(side->ssl, (int)result);

	if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE)
		return SIDE_OPEN;
	if (error == SSL_ERROR_ZERO_RETURN)
		return SIDE_CLOSED;
	return ERR_GET_REASON(ERR_peek_last_error()) == SSL_R_UNEXPECTED_EOF_WHILE_READING
		       ? SIDE_CUT
		       : SIDE_FAILED;
}

/* Returns how much it has read. */
static size_t receive(struct connection_side *side, char bytes[READ_SIZE])
{
	if (side->end)
		return 0;
	ERR_clear_error();

	ssize_t length = side->ssl ? SSL_read(side->ssl, bytes, READ_SIZE)
				   : recv(side->fd, bytes, READ_SIZE, 0);

	if (length <= 0)
		side->end = end_of(side, length);
	return length > 0 ? (size_t)length : 0;
}

/* Returns how much it has sent. What a side no longer takes is dropped; it may still be read. */
static size_t flush(struct connection_side *side)
{
	size_t before = side->sent, total;

	while (side->sent < side->out->length && !side->shut) {
		const char *bytes = side->out->data + side->sent;
		size_t length = side->out->length - side->sent;

		ERR_clear_error();

		ssize_t sent = side->ssl ? SSL_write(side->ssl, bytes, (int)length)
					 : send(side->fd, bytes, length, 0);

		if (sent <= 0 && end_of(side, sent) == SIDE_OPEN)
			return side->sent - before;
		side->shut = sent <= 0;
		side->sent += sent > 0 ? (size_t)sent : 0;
	}
	total = side->sent - before;
	side->sent = side->out->length = 0;
	return total;
}

/* Passes on the other side's end, once all before it has gone. */
static void shut(struct connection_side *side, enum side_end end)
{
	if (side->shut || side->out->length)
		return;
	ERR_clear_error();
	if (side->ssl && end == SIDE_CLOSED && SSL_is_init_finished(side->ssl)) {
		int result = SSL_shutdown(side->ssl);

		if (result < 0 && end_of(side, result) == SIDE_OPEN)
			return;
	}
	socket_reset_on_close(side->fd, false);
	shutdown(side->fd, SHUT_WR);
	side->shut = true;
}

/* The client is told in HTTP, since a bare reset would leave the user guessing. */
static void check_handshake(struct broker_connection *connection)
{
	const struct connection_side *server = &connection->server;

	if (!server->ssl || !server->end || connection->failure ||
	    SSL_get0_peer_certificate(server->ssl))
		return;

	long result = SSL_get_verify_result(server->ssl);

	if (result == X509_V_OK) {
		connection->failure = text_copy("TLS with the server could not be set up");
	} else {
		connection->exchange.outcome = NET_CERTIFICATE;
		connection->failure = text_format(
			"the server's certificate is not trusted (%s); name its authority in SSL_CERT_FILE on the host, outside the project",
			X509_verify_cert_error_string(result));
	}
	exchange_fail(&connection->exchange, connection->failure);
}

/* False when nothing has moved. */
static bool move(struct broker_connection *connection)
{
	struct exchange *exchange = &connection->exchange;
	struct connection_side *client = &connection->client, *server = &connection->server;
	char bytes[READ_SIZE];
	size_t up = server->out->length || exchange->early.length ? 0 : receive(client, bytes);

	exchange_from_client(exchange, bytes, up);

	size_t sent = flush(server), down = client->out->length ? 0 : receive(server, bytes);

	connection->broker->bytes_sent += sent;
	exchange_from_server(exchange, bytes, down);
	check_handshake(connection);
	return flush(client) + up + sent + down > 0;
}

static void report(struct broker_connection *connection)
{
	struct message message = { .value = (int32_t)connection->exchange.outcome };
	auto_free char *url = net_site_format(&connection->exchange.rewriter.site);

	memcpy(message.text, url, strlen(url));
	message_send(connection->broker->gateway_fd, &message);
	connection->exchange.outcome = NET_REACHED;
}

static void stop_sending(struct broker_connection *connection)
{
	connection->broker->sending -= connection->counts_as_sending;
	connection->counts_as_sending = false;
}

static void destroy(struct broker_connection *connection)
{
	struct connection_side *sides[] = { &connection->client, &connection->server };

	for (size_t i = 0; i < COUNT(sides); i++) {
		event_del(&sides[i]->event);
		SSL_free(sides[i]->ssl);
		close(sides[i]->fd);
	}
	event_del(&connection->next_turn);
	stop_sending(connection);
	connection->broker->connections--;
	exchange_free(&connection->exchange);
	free(connection->failure);
	free(connection);
}

/* True when the connection is over. */
static bool pass_on_ends(struct broker_connection *connection)
{
	const struct exchange *exchange = &connection->exchange;
	struct connection_side *client = &connection->client, *server = &connection->server;
	bool server_is_done = exchange->ended || (server->end && !connection->failure);

	if (client->end == SIDE_FAILED || (client->shut && !server_is_done))
		return true;
	if ((exchange->broken ||
	     (server->end == SIDE_FAILED && server_is_done && !exchange->ended)) &&
	    !client->out->length)
		return true;
	if (client->end || exchange->ended)
		shut(server, exchange->ended ? SIDE_CLOSED : client->end);
	if (server->shut)
		stop_sending(connection);
	/* The client may still be sending. Closing now would reset it, ahead of the response. */
	if (server_is_done)
		shut(client, exchange->ended ? SIDE_CLOSED : server->end);
	return client->end && (client->shut || server->end) && server->shut && !client->out->length;
}

static void on_ready(int fd, short what, void *context)
{
	struct broker_connection *connection = context;
	int rounds = 0;

	while (move(connection) && ++rounds < ROUNDS_MAX)
		continue;
	if (connection->exchange.outcome != NET_REACHED)
		report(connection);
	if (rounds == ROUNDS_MAX)
		event_add(&connection->next_turn, &(struct timeval){ 0 });
	else if (pass_on_ends(connection))
		destroy(connection);
}

static void watch(struct broker_connection *connection, struct connection_side *side)
{
	event_assign(&side->event, connection->broker->events, side->fd,
		     EV_READ | EV_WRITE | EV_ET | EV_PERSIST, on_ready, connection);
	event_add(&side->event, NULL);
}

void connection_start(struct broker *broker, const struct net_site *site, int client_fd,
		      int server_fd)
{
	struct broker_connection *connection = must(malloc(sizeof *connection));

	*connection = (struct broker_connection){
		broker,
		exchange_start(&broker->plan, site),
		{ client_fd, site->plain ? NULL : broker_tls_accept(client_fd),
		  .out = &connection->exchange.response.out },
		{ server_fd, site->plain ? NULL : broker_tls_connect(server_fd, &site->at),
		  .out = &connection->exchange.request.out },
		.counts_as_sending = true,
	};
	broker->connections++;
	broker->sending++;
	evtimer_assign(&connection->next_turn, broker->events, on_ready, connection);
	watch(connection, &connection->client);
	watch(connection, &connection->server);
}
