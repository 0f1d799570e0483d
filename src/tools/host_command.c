#include "tools/host_command.h"

#include "base/process.h"
#include "plan/outside_env.h"

enum {
	ANSWER_SIZE_MAX = 16 << 20
};

char *tools_ask(const struct host *host, const char *const *argv, const char *const *env,
		struct error *err)
{
	auto_free char *program = host_find_program(host, argv[0]);
	struct buffer answer = { 0 }, line = { 0 };
	strings words = { 0 }, inherited = { 0 };

	if (!program) {
		error_set(err, "%s is not on your PATH; install it", argv[0]);
		return NULL;
	}
	for (size_t i = 0; argv[i]; i++) {
		list_add(&words, i ? argv[i] : program);
		buffer_format(&line, " %s", argv[i]);
	}
	if (!env)
		outside_inherit(host, &(strings){ 0 }, &inherited);

	int status = process_capture(&(struct program){ words.items, env ? env : inherited.items },
				     ANSWER_SIZE_MAX, &answer, err);
	auto_free char *text = buffer_take(&answer);

	free(words.items);
	if (status > 0)
		error_set(err, "'%s' ended with status %d; run it to see why", line.data + 1,
			  status);
	return status ? NULL : text_copy(text_trim(text));
}
