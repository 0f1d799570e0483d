#include "agent/helper.h"

void helper_note_parts(struct helper *helper, const char *name, const char *const *parts)
{
	struct buffer joined = { 0 };

	for (const char *const *part = parts; *part; part++) {
		if (part > parts)
			buffer_add_text(&joined, JOB_SEPARATOR);
		/* A value from a file must not be able to pose as the parts that follow it. */
		for (const char *at = *part; *at; at++)
			buffer_add(&joined, *at == *JOB_SEPARATOR ? "?" : at, 1);
	}

	auto_free char *value = buffer_take(&joined);

	derived_note(&helper->derived, name, value);
}

/* The reverse of job_add_rules(). */
static void add_rule(struct helper *helper, enum key_id key, const char *value)
{
	strings parts = job_split(value);

	if (parts.count < 3)
		return;

	struct setting rule = { key, .origin = parts.items[0], .value = parts.items[1],
				.second = *parts.items[2] ? parts.items[2] : NULL };

	strings_add_argv(&rule.words, parts.items + 3);
	list_add(&helper->rules.all, rule);
}

int helper_open(struct helper *helper, struct error *err)
{
	if (derived_open(&helper->derived, err) < 0)
		return -1;
	helper->host = &helper->derived.host;
	list_each (input, &helper->derived.job.inputs) {
		for (enum key_id key = KEY_AGENT_PROGRAM; key <= KEY_AGENT_LOGGED_IN; key++) {
			const char *rest = text_after(*input, keys[key].name);

			if (rest && *rest == '=')
				add_rule(helper, key, rest + 1);
		}
	}
	return 0;
}
