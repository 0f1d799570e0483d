/* The right-hand side of a profile's line: one or two fields, quoted or bare, and a comment. */
#pragma once

#include "config/value.h"

/* Fills `setting`, whose key is set, by way of value_take(). */
int field_parse(struct setting *setting, const char *raw, const struct value_place *place,
		struct error *err);
