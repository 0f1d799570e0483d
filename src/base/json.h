/* Output for --json. The launcher does not use this, and so does not link jansson. */
#pragma once

#include <jansson.h>
#include <time.h>

/* A string, or null for NULL. Bytes that are not UTF-8, as a file's name may have, become \xNN. */
json_t *json_text(const char *text);

/* A moment as in RFC 3339, in UTC. */
json_t *json_time(time_t moment);

/* Prints `value` on standard output in plain ASCII, which no terminal acts on, and releases it. */
void json_print(json_t *value);
