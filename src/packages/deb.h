/* Unpacking Debian packages into a layer. Nothing of theirs is run. */
#pragma once

#include "backup/unpack.h"
#include "packages/apt.h"

struct deb {
	const struct apt *apt;
	const char *path;
	/* Into the layer. */
	struct unpack *unpack;

	/* The rest is set by deb_unpack(). This one is NULL if the package has none. */
	char *postinst;
	/* It has a preinst or a postinst. */
	bool has_scripts;
	/* The first of its files for which the layer has no place, or NULL. */
	char *dropped;
};

int deb_unpack(struct deb *deb, struct error *err);

/* Where a package's `path` goes in the layer, allocated; NULL if nowhere. */
char *deb_place(const char *path);
