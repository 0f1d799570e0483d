/*
 * Responses pass unread. Requests are checked one by one, because a browser uses one connection for
 * any page that asks for this host, and that may be another sandbox's.
 */
#include "web/proxy.h"

#include <netinet/tcp.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "base/file.h"
#include "copy/copies.h"
#include "net/control.h"
#include "net/plan.h"
#include "net/socket.h"
#include "store/running.h"
#include "web/html.h"

#define DOMAIN ".localhost"

enum {
	CHUNK_SIZE = 256 << 10
};

struct route {
	const struct web_server *server;
	/* As the first request spells it. */
	const char *host;
	const char *name;
	uint16_t port;
	int browser_fd, sandbox_fd;
};

static bool read_route(const struct http_request *request, struct route *route)
{
	auto_free char *port = text_slice(request->host, strcspn(request->host, "."));
	const char *name = request->host + strlen(port) + 1;

	route->host = text_copy(request->host);
	route->name = text_slice(name, strcspn(name, "."));
	return port_parse(port, &route->port, UNREPORTED) == 0 &&
	       strcmp(name + strlen(route->name), DOMAIN) == 0;
}

/* Whether `origin` is that of any port of this project. */
static bool is_own_origin(const struct route *route, const char *origin)
{
	const char *host = text_after(origin, "http://"), *own = strchr(route->host, '.');
	const char *rest = host ? text_after(host + strspn(host, "0123456789"), own) : NULL;

	return rest && (!*rest || *rest == ':');
}

/* A page can hide its address from the Referer header, but cannot give another one. */
static bool is_link_from_page(const struct route *route, const struct http_request *request)
{
	const char *port = strchr(http_header(request, "Host"), ':');
	auto_free char *page =
		text_format("http://%s%s/", route->server->host_name, port ? port : "");

	return text_equal(http_header(request, "Referer"), page) &&
	       text_equal(http_header(request, "Sec-Fetch-Mode"), "navigate");
}

/*
 * To a browser each NAME.localhost is a site of its own. It says where a request comes from in
 * Sec-Fetch-Site, or for a WebSocket in Origin. Other programs send neither.
 */
static bool is_foreign(const struct route *route, const struct http_request *request)
{
	const char *site = http_header(request, "Sec-Fetch-Site");
	const char *origin = http_header(request, "Origin");

	if (origin && !is_own_origin(route, origin) && !(site && text_equal(origin, "null")))
		return true;
	return text_equal(site, "cross-site");
}

/*
 * If the app redirected such a link, the next request would be cross-site too, and perhaps name no
 * referrer. So the browser is first made to ask again from the app's own origin.
 */
static void follow_link(const struct http_request *request)
{
	struct buffer content = { 0 };

	html_add(&content, "<main class=notice><a href=/>Opening…</a></main>\n");
	html_respond(request, HTTP_OK, "Refresh: 0; url=/\r\n", "Opening", &content);
}

static void refuse_foreign(const struct route *route, const struct http_request *request)
{
	struct buffer content = { 0 };

	if (is_link_from_page(route, request)) {
		follow_link(request);
		return;
	}
	html_add(&content,
		 "<main class=notice><h1>Another site sent you here</h1><p>Port %d of <b>%s</b> "
		 "answers only you and that project's own pages.</p>",
		 route->port, route->name);
	if (text_equal(request->method, "GET") && *request->target == '/')
		html_add(&content, "<p><a href='http://%s%s'>Continue to %s</a></p>",
			 http_header(request, "Host"), request->target, request->target);
	html_add(&content, "</main>\n");
	html_respond(request, HTTP_FORBIDDEN, "", "Another site sent you here", &content);
}

static bool has_name(const struct host *host, const strings *states, const struct running *running,
		     const char *name)
{
	const char *copy = copies_in_sandbox(running->dir_fd);

	return text_equal(web_name_of_copy(web_name(host, states, running->project), copy), name) ||
	       text_equal(web_name_of_copy(web_unique_name(running->project), copy), name);
}

/* `typed` may be spelled like the project's directory, and may name a copy after "--". */
static running_list find_sandboxes(const struct host *host, const char *typed)
{
	const char *dashes = strstr(typed, "--");
	const char *of_copy =
		dashes ? web_name_of_copy(web_label(text_slice(typed, (size_t)(dashes - typed))),
					  dashes + 2)
		       : NULL;
	strings states = store_all(host);
	running_list all = running_find(host, true), found = { 0 };

	list_each (running, &all)
		if (has_name(host, &states, running,
			     copies_in_sandbox(running->dir_fd) ? of_copy : web_label(typed)) &&
		    (!found.count || strcmp(found.items->project, running->project) == 0))
			list_add(&found, *running);
	return found;
}

static void add_other_ports(struct buffer *content, const struct http_request *request,
			    const struct running *running)
{
	published_ports ports = net_published_ports(running->dir_fd);
	const char *rest = strchr(http_header(request, "Host"), '.');

	if (!net_has_gateway(running->dir_fd))
		html_add(content,
			 "<p>Its sandbox “%s” runs with <code>--net host</code> or "
			 "<code>none</code>, so it has no dev URLs.</p>",
			 running->profile);
	list_each (port, &ports)
		html_add(content, "<p><a href='http://%d%s/'>Port %d</a> is open.</p>",
			 port->inside, rest, port->inside);
}

static void tell_closed(const struct route *route, const struct http_request *request,
			const running_list *sandboxes)
{
	auto_free char *title = text_format("Nothing is listening on port %u", route->port);
	bool is_get = text_equal(request->method, "GET");
	struct buffer content = { 0 };

	html_add(&content, "<main class=notice><h1>%s</h1>", title);
	html_add(
		&content,
		sandboxes->count
			? "<p>Start the server in the sandbox of <b>%s</b>. If it runs, check that "
			  "<code>publish</code> does not leave out its port.</p>"
			: "<p>No sandbox is running for a project called <b>%s</b>. "
			  "<code>dev-sandbox ls</code> lists the addresses.</p>",
		route->name);
	list_each (running, sandboxes)
		add_other_ports(&content, request, running);
	html_add(&content, "<p class=quiet>This page tries again by itself.</p></main>\n");
	html_respond(request, HTTP_BAD_GATEWAY, is_get ? "Refresh: 2\r\n" : "", title, &content);
}

/* Of a project's sandboxes, the newest that listens gets the connection. */
static int connect_route(const struct route *route, const running_list *sandboxes)
{
	int fd = -1;

	for (size_t i = sandboxes->count; fd < 0 && i--;)
		fd = net_connect_published(sandboxes->items[i].dir_fd, route->port, UNREPORTED);
	return fd;
}

/* False if either side ends before `size` bytes have passed. */
static bool carry(int from_fd, int to_fd, uint64_t size)
{
	char chunk[CHUNK_SIZE];

	while (size) {
		ssize_t length = read(from_fd, chunk, MIN(size, sizeof chunk));

		if (length <= 0 || file_write(to_fd, chunk, (size_t)length) < 0)
			return false;
		size -= (size_t)length;
	}
	return true;
}

/* Once the sandbox has finished, the browser learns of it and in turn closes its side. */
static void *carry_responses(void *context)
{
	const struct route *route = context;

	carry(route->sandbox_fd, route->browser_fd, UINT64_MAX);
	shutdown(route->browser_fd, SHUT_WR);
	return NULL;
}

/* Returns false if it has refused one. */
static bool carry_requests(const struct route *route, struct http_request *request)
{
	do {
		/* A browser gives such a request a connection of its own, or never sends one. */
		bool endless = http_header(request, "Upgrade") ||
			       http_header(request, "Transfer-Encoding");

		if (strcmp(request->host, route->host) != 0 || is_foreign(route, request)) {
			refuse_foreign(route, request);
			return false;
		}
		if (file_write(route->sandbox_fd, request->head.raw.data,
			       request->head.raw.length) < 0 ||
		    !carry(route->browser_fd, route->sandbox_fd,
			   endless ? UINT64_MAX : request->head.body.remaining))
			break;
	} while (http_read_request(route->browser_fd, request) > 0);
	shutdown(route->sandbox_fd, SHUT_WR);
	return true;
}

void proxy_serve(const struct host *host, const struct web_server *server,
		 struct http_request *request)
{
	/* The thread may outlast this function. */
	static struct route route;
	pthread_t responses;

	route = (struct route){ server, .browser_fd = request->fd };
	if (!read_route(request, &route)) {
		html_refuse(
			request, HTTP_NOT_FOUND, "This is no dev URL",
			"A dev URL starts with a port and a project, as in 5173.app.localhost.");
		return;
	}
	if (is_foreign(&route, request)) {
		refuse_foreign(&route, request);
		return;
	}

	running_list sandboxes = find_sandboxes(host, route.name);

	route.sandbox_fd = connect_route(&route, &sandboxes);
	if (route.sandbox_fd < 0) {
		tell_closed(&route, request, &sandboxes);
		return;
	}
	file_close_others((int[]){ route.browser_fd, route.sandbox_fd }, 2);
	fcntl(route.sandbox_fd, F_SETFL, 0);
	socket_set(route.sandbox_fd, SOL_TCP, TCP_NODELAY, 1);
	socket_set(route.browser_fd, SOL_TCP, TCP_NODELAY, 1);
	if (pthread_create(&responses, NULL, carry_responses, &route) == 0 &&
	    carry_requests(&route, request))
		pthread_join(responses, NULL);
}
