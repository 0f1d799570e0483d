/*
 * What the broker shows to the sandbox: one certificate for all the sites, from an authority that
 * is limited to their names. The authority's key signs that one and is then thrown away.
 */
#pragma once

#include "base/text.h"

/* Returns the key, the certificate and the authority's, in that order, as PEM. NULL on failure. */
char *identity_make(const strings *site_urls, struct error *err);
