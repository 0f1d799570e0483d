/* The job that makes the files of secrets/trust.h. */
#pragma once

#include "base/error.h"

int bundles_make(struct error *err);
