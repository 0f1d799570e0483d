/* Runs at build time. Copies its input, putting a list in place of each line that names one. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "completion/lists.h"

static const struct list {
	const char *name;
	void (*print)(void);
} lists[] = {
	{ "@shell-options@", shells_options },
	{ "@shell-commands@", shells_commands },
	{ "@options@", manual_options },
	{ "@bubblewrap-options@", manual_bubblewrap_options },
	{ "@commands@", manual_commands },
	{ "@keys@", manual_keys },
};

static void copy(const char *line, char *const *fragments)
{
	for (size_t i = 0; i < COUNT(lists); i++) {
		if (strstr(line, lists[i].name)) {
			lists[i].print();
			return;
		}
	}
	if (strstr(line, "@fragments@"))
		manual_fragments(fragments);
	else
		fputs(line, stdout);
}

int main(int argc, char **argv)
{
	auto_free char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, stdin) > 0)
		copy(line, argv + 1);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
