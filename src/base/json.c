#include "base/json.h"

#include "base/clock.h"
#include "base/text.h"

json_t *json_text(const char *text)
{
	json_t *string = text ? json_string(text) : json_null();
	auto_free char *safe = string ? NULL : text_printable(text);

	return string ? string : json_string(safe);
}

json_t *json_time(time_t moment)
{
	auto_free char *text = clock_utc("%FT%TZ", moment);

	return json_string(text);
}

void json_print(json_t *value)
{
	json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
	putchar('\n');
	json_decref(value);
}
