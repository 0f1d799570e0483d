/* Puts real values into the head of a request, and takes them out of a response's. */
#pragma once

#include "net/http.h"
#include "secrets/broker/values.h"

struct substitution {
	char *placeholder, *real;
};

/* For one connection. */
struct rewriter {
	const struct broker_plan *plan;
	struct net_site site;
	/* What went into the latest request, as it was spelled there. */
	LIST(struct substitution) made;
};

/* Appends the head for the server. Or appends nothing, and returns why not, allocated. */
char *rewrite_request(struct rewriter *rewriter, const struct http_head *head, struct buffer *out);
/* Appends the head for the sandbox. */
void rewrite_response(const struct rewriter *rewriter, const struct http_head *head,
		      struct buffer *out);

/* Frees what `made` holds. */
void rewrite_forget(struct rewriter *rewriter);
