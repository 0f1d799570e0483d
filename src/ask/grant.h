/* Giving a sandbox more, on the host: now, or from its next start on. */
#pragma once

#include "ask/protocol.h"
#include "store/running.h"

struct grant {
	enum ask_kind kind;
	/* An absolute path as it was spelled, a destination, a package or a URL. */
	const char *subject;
	/* Of a path: where it must lead. */
	const char *real_path;
};

typedef LIST(struct grant) grant_list;

/* Shares a path or allows a host until the sandbox ends, and answers its requests for that. */
int grant_now(const struct running *running, const struct grant *grant, struct error *err);
/* Adds paths and hosts to the project's .dev-sandbox.ini, and accepts that version. */
int grant_save(const struct host *host, const grant_list *grants, struct error *err);

/* Shows a layer of packages in the project's running sandboxes, and says where it cannot. */
void grant_packages(const struct host *host, const char *layer, const strings *packages);

/* Only answers the sandbox's requests for that. */
int grant_settle(const struct running *running, const struct grant *grant, enum ask_verdict verdict,
		 struct error *err);
