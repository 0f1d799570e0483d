/*
 * Declares secrets while a plan is made. The sandbox gets a placeholder, and the broker puts the
 * real value in its place in the authentication headers of requests to the secret's hosts.
 *
 * A variable needs no C: `[secrets] NAME = HOST...` in a profile declares it. This header is for
 * features that find secrets in files, and whose rows come after this one's in feature_list.h.
 */
#pragma once

#include "base/text.h"
#include "net/sites.h"

struct plan;

struct secret {
	/* For people and for rules: NAME, or NAME@DETAIL to tell several of a kind apart. */
	const char *name;
	/* What the sandbox holds. It is, or contains, the result of secret_placeholder(). */
	const char *placeholder;
	/*
	 * Where it works: HOST[:PORT] or *.DOMAIN over TLS, or a URL, of which the scheme, host and
	 * port count. This allows no connection that the network's rules refuse.
	 */
	strings hosts;
	/* Headers that may carry it, besides the usual ones such as Authorization and X-Api-Key. */
	strings headers;

	/* The real value, if it stays the same while the sandbox runs. */
	const char *value;
	/*
	 * Otherwise a file on the host that no sandbox can write. It is read again whenever it has
	 * changed. `keys` lead to a string in its JSON; without any, the value is the whole file.
	 */
	const char *file;
	strings keys;

	const char *origin;
	/* secrets_add() makes these of `hosts`. */
	net_sites sites;
};

/*
 * `prefix`, which may be "", and then letters, digits and '_'. It depends on the arguments alone,
 * so a helper can compute it too, and a file that holds it stays good from run to run.
 */
char *secret_placeholder(const char *prefix, const char *name);

/*
 * False under --no-broker and --net host. The agent's and the fragments' real values then go
 * inside, and are not declared.
 */
bool secrets_are_brokered(const struct plan *plan);

/* Fails for a host that cannot be parsed. A second secret of the same name replaces the first. */
int secrets_add(struct plan *plan, const struct secret *secret, struct error *err);
/* One more host for the variable `name`, if [secrets] declares it. */
void secrets_add_host(struct plan *plan, const char *name, const char *host);

/* Notes a secret that goes inside as it is. `explain` names it, and so does the first launch. */
void secrets_add_exposed(struct plan *plan, const char *name, const char *reason,
			 const char *origin);

/*
 * For a setting that names a file of authorities, such as npm's `cafile`. The broker then trusts
 * them, and where the sandbox has that file read-only, it has the broker's authority in it too.
 */
void secrets_add_authorities(struct plan *plan, const char *host_path);
