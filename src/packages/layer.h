/*
 * The layers of packages/plan.h. Each change builds a new one beside the old, which running
 * sandboxes keep. A layer's file "wanted" has what the user asked for, one a line.
 */
#pragma once

#include "packages/apt.h"
#include "store/store.h"

#define LAYER_DOWNLOADS "downloads"

/* Adds what the current layer was asked to have, if there is one. */
int layer_wanted(const struct host *host, strings *wanted, struct error *err);

/*
 * Makes a layer of `packages`, which are in LAYER_DOWNLOADS, the current one. Says what of those
 * packages cannot work there. With nothing wanted there is then no layer.
 */
int layer_build(const struct store *store, const struct apt *apt, const strings *wanted,
		const package_list *packages, struct error *err);

/* Removes the downloads that are not of `packages`, and with `unused` all earlier layers. */
void layer_tidy(const struct store *store, const package_list *packages, bool unused);
