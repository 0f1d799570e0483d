/* The host's apt, run as the user: with the host's sources and keys, writing only to the state. */
#pragma once

#include "base/host.h"
#include "base/text.h"

struct package {
	/* NAME or NAME:ARCHITECTURE. */
	const char *name;
	const char *version;
	/* What apt calls its .deb. */
	const char *file;
};

typedef LIST(struct package) package_list;

struct apt {
	const char *get;
	const char *dpkg_deb;
	/* Shared by all projects: our settings, and package lists if the host's would not do. */
	const char *directory;
};

/* Fails, naming the local way, on a system without apt. Waits for other users of `directory`. */
int apt_open(const struct host *host, struct apt *apt, struct error *err);

/* Whether `word` is NAME[:ARCHITECTURE][=VERSION|/RELEASE], and so nothing else to apt. */
bool apt_is_request(const char *word);

/* Finds what the host lacks to have the `wanted` packages, and downloads it into `downloads`. */
int apt_fetch(const struct apt *apt, const strings *wanted, const char *downloads,
	      package_list *packages, struct error *err);
