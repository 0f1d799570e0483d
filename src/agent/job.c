#include "agent/job.h"

#include <string.h>

#include "base/path.h"

struct derived_job job_make(const struct host *host, const char *verb)
{
	struct derived_job job = { .directory = "/dev/null" };

	strings_add(&job.argv, host_libexec(host, "agent"), verb);
	return job;
}

/* An input is KEY=ORIGIN, followed by the rule's value, its second value and its words. */
void job_add_rules(struct derived_job *job, const struct settings *rules, enum key_id first,
		   enum key_id last, bool with_origins)
{
	list_each (rule, &rules->all) {
		struct buffer input = { 0 };

		if (rule->key < first || rule->key > last)
			continue;
		buffer_format(&input, "%s=%s" JOB_SEPARATOR "%s" JOB_SEPARATOR "%s",
			      keys[rule->key].name, with_origins ? rule->origin : "", rule->value,
			      rule->second ? rule->second : "");
		list_each (word, &rule->words)
			buffer_format(&input, JOB_SEPARATOR "%s", *word);
		list_add(&job->inputs, input.data);
	}
}

strings job_split(const char *value)
{
	strings parts = { 0 };

	for (char *rest = text_copy(value); rest;)
		list_add(&parts, strsep(&rest, JOB_SEPARATOR));
	return parts;
}

const char *job_host_path(const struct settings *rules, const char *path)
{
	const char *found = path;

	settings_each (moved, rules, KEY_AGENT_MOVED) {
		const char *rest = moved->second ? path_below(path, moved->second) : NULL;

		if (rest)
			found = path_join(moved->value, rest);
	}
	return found;
}
