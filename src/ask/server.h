/* The request server of one sandbox: see protocol.h. What its files share. */
#pragma once

#include <sys/stat.h>

#include "ask/protocol.h"
#include "ask/view.h"
#include "base/loop.h"

/* Allows something a number of times in each minute. Ready when zeroed. */
struct rate {
	int64_t since_ms;
	int used;
};

struct stored_request {
	enum ask_kind kind;
	char *subject, *why;
	/* ASK_ONCE or ASK_ALWAYS once it is granted. */
	enum ask_verdict verdict;
	bool waiting;
};

/* A path that was shared in mid-run, and the host's file that was mounted for it. */
struct later_share {
	const char *path, *target;
	enum mount_kind kind;
	struct stat status;
};

struct connection {
	struct server *server;
	struct watch *watch;
	bool from_host;
	/* The number of the request whose answer it waits for, counted from 1; or 0. */
	size_t awaited;
	/* It has sent ASK_TERMINAL. */
	bool is_terminal;
};

struct server {
	struct view view;
	struct loop loop;
	/* Those whose watch has no descriptor are free. */
	LIST(struct connection *) connections;

	/* None is ever removed, so that a number means one request. */
	LIST(struct stored_request) requests;
	/* Keeps the numbers of one server apart from another's, and from guessing. */
	uint64_t salt;
	struct rate request_rate, alert_rate, notify_rate, start_rate;

	LIST(struct later_share) shares;

	/* The image that the user pasted last, and how many there have been. */
	struct watch *image;
	unsigned image_count;
};

bool rate_allows(struct rate *rate, int per_minute);

void connection_close(struct connection *connection);
/* Answers with ASK_DONE, or with ASK_FAILED if `failure` is not NULL, and closes it. */
void connection_finish(struct connection *connection, const char *failure);

/* Files a request of the sandbox. The connection is finished once there is an answer. */
int requests_add(struct connection *connection, struct message *message, struct error *err);
/* Records the user's answer to the requests for that subject, and tells those who wait. */
void requests_settle(struct server *server, enum ask_kind kind, const char *subject,
		     enum ask_verdict verdict);
/* The fields of question.h for each request and refusal that needs an answer. */
struct buffer requests_list(const struct server *server);
/* Tells a terminal if any request is waiting. */
void requests_ring(const struct connection *terminal);

/* What ASK_SHARE and ASK_SHOW_PACKAGES do. */
int shares_add(struct server *server, struct message *message, struct error *err);
int shares_show_packages(struct server *server, const char *layer, struct error *err);
/* Mounts anew each of those paths that the host has replaced, as an editor does when it saves. */
void shares_refresh(struct server *server);

/* What ASK_NOTE and ASK_NEWS answer with. */
struct buffer note_write(const struct view *view);
struct buffer note_news(const struct view *view);
