#include "guard/json_keys.h"

#include <jansson.h>
#include <string.h>

#include "guard/plan.h"

static json_t *parse(const struct guard_entry *file)
{
	const char *text = file && S_ISREG(file->mode) ? file->content : "";

	/* Node ignores a byte order mark. */
	return json_loads(text_skip_mark(text), 0, NULL);
}

/* Node takes some texts that jansson refuses, but none with the marks of a merge conflict. */
static bool may_have(const char *text, const char *key)
{
	auto_free char *quoted = text_format("\"%s\"", key);

	return !strstr(text, "\n<<<<<<<") && (strstr(text, quoted) || strstr(text, "\\u"));
}

/* A package that is moved, or copied by a build, takes its value along. */
static bool is_known(const struct snapshot *baseline, const char *key, const json_t *value)
{
	list_each (file, &baseline->files) {
		json_auto_t *object =
			file->tag == ROLE_JSON && may_have(file->content, key) ? parse(file) : NULL;

		if (json_equal(json_object_get(object, key), value))
			return true;
	}
	return false;
}

bool keys_pass(const struct snapshot *baseline, const struct guard_entry *file,
	       const struct guard_entry **instead)
{
	json_auto_t *now = parse(file), *earlier = parse(*instead);
	bool passes = true;

	list_each (rule, &baseline->rules) {
		const char *end = rule->tag == RULE_PATH ? strstr(rule->path, ".json/") : NULL;
		const char *key = end ? end + strlen(".json/") : NULL;
		json_t *value = json_object_get(now, key), *was = json_object_get(earlier, key);

		if (key && !now && may_have(file->content, key))
			return false;
		if (!value || json_equal(value, was) || is_known(baseline, key, value))
			continue;
		passes = false;
		if (was)
			json_object_set(now, key, was);
		else
			json_object_del(now, key);
	}
	if (!passes) {
		auto_free char *text = must(json_dumps(now, JSON_INDENT(2)));

		*instead = entry_with(file, text_format("%s\n", text));
	}
	return passes;
}
