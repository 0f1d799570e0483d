/* Why a sandbox cannot be built on this machine, and what to do about it. */
#pragma once

#include "base/host.h"
#include "run/probe.h"

/* Tries one thing. If it fails, `err` has the cause and the remedy. */
int diagnose_probe(const struct host *host, enum probe probe, struct error *err);

/* Sets `err` to `failure`, which may be its own text, with the remedy if known. Returns -1. */
int diagnose_launch(const struct host *host, const char *failure, struct error *err);
