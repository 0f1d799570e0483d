/*
 * The current values of secrets. The broker can open no file, so a child reads those that are kept
 * in one. It is asked by the secret's number, and gives away nothing else that is in the file.
 */
#pragma once

#include "secrets/rule.h"
#include "secrets/secret.h"

struct broker_plan {
	LIST(struct secret) secrets;
	secret_rules rules;
};

/* Starts the child, if a secret needs it. */
int values_open(const struct broker_plan *plan, struct error *err);

/* Brings the secret's `value` up to date. It is NULL while the host has none. */
void values_refresh(const struct broker_plan *plan, struct secret *secret);
