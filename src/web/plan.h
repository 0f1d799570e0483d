/*
 * The address at which the browser finds a sandbox's servers: http://PORT.NAME.localhost:SERVER.
 *
 * While `serve` runs, it holds a record lock on the file WEB_RECORD in dev-sandbox's state, which
 * has WEB_RECORD_START, then a line each for the port, the page's host name and its secret.
 */
#pragma once

#include "plan/plan.h"

#define WEB_RECORD "web"
#define WEB_RECORD_START "dev-sandbox web 1\n"
/*
 * An empty file beside it, made before any sandbox gets the host's network. Such a one can take the
 * server's port while that is free, and leave a service worker in the browser that would see every
 * later URL at that origin. From then on the page has a host name that nothing has had before.
 */
#define WEB_EXPOSED "web-exposed"

enum {
	WEB_SECRET_LENGTH = 32
};

struct web_server {
	/* 0 when it is in another pid namespace. */
	pid_t pid;
	/* One of those that gateways neither dial nor publish: see net/rules.h. */
	uint16_t port;
	/* The page's: localhost, or see WEB_EXPOSED. */
	const char *host_name;
	const char *secret;
};

/* 1 if the server runs, 0 if not; -1 for one of a newer release. Not for the server itself. */
int web_server_find(const struct host *host, struct web_server *server, struct error *err);

/* `name` as a part of a host name can spell it. Allocated. */
char *web_label(const char *name);
/*
 * A project's NAME, allocated: the label of its directory's name. Of projects that would share one,
 * all but the oldest get web_unique_name(). `states` is from store_all().
 */
char *web_name(const struct host *host, const strings *states, const char *project);
/* The same with a part of the path's hash after it. This one always leads to the project. */
char *web_unique_name(const char *project);

/* NAME--COPY, which no project's name can be; or NAME itself without a `copy`. Allocated. */
char *web_name_of_copy(const char *name, const char *copy);

/* The dev URL of `port`, or for 0 with the word PORT in its place. Allocated. */
char *web_url(const struct web_server *server, const char *name, uint16_t port);

/* Sets DEV_SANDBOX_URL while the server runs. */
int plan_web(struct plan *plan, const struct settings *settings, struct error *err);
