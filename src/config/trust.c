#include "config/trust.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/ask.h"
#include "base/file.h"
#include "base/path.h"
#include "config/source.h"
#include "store/store.h"

#define LATEST "latest"

enum {
	DIFF_CELLS_MAX = 16 << 20
};

static char *name_of(const char *text)
{
	return text_format("%016" PRIx64, text_hash(text));
}

static char *read_version(const struct host *host, const char *name)
{
	auto_free char *directory = store_path(host, "trust"), *path = path_join(directory, name);

	return file_read_text(AT_FDCWD, path, SOURCE_SIZE_MAX);
}

bool trust_known(const struct host *host, const char *text)
{
	auto_free char *latest = read_version(host, LATEST);

	if (strcmp(latest ? latest : "", text) == 0)
		return true;

	auto_free char *name = name_of(text), *version = read_version(host, name);

	/* The hash only finds the file; it is the whole text that must be equal. */
	return text_equal(version, text);
}

static void show_line(int fd, char mark, const char *line)
{
	auto_free char *spaced = text_copy(line);

	for (char *tab = spaced; (tab = strchr(tab, '\t'));)
		*tab = ' ';

	auto_free char *safe = text_printable(spaced);

	dprintf(fd, "%c %s\n", mark, safe);
}

/*
 * A diff by the longest common subsequence, since order counts in a profile. It needs no program
 * to be installed. Files too long for its table are shown as removed and added whole.
 */
void trust_show(const struct host *host, const char *text, int fd)
{
	auto_free char *latest = read_version(host, LATEST);
	strings before = text_split(latest ? latest : "", "\n"), now = text_split(text, "\n");
	size_t width = now.count + 1, cells = (before.count + 1) * width;
	/* How many lines are common to the rest of both files, from each pair of positions on. */
	auto_free uint16_t *common =
		cells <= DIFF_CELLS_MAX ? must(calloc(cells, sizeof *common)) : NULL;

	for (size_t i = common ? before.count : 0; i-- > 0;)
		for (size_t j = now.count, at = i * width + j - 1; j-- > 0; at--)
			common[at] = text_equal(before.items[i], now.items[j])
					     ? (uint16_t)(common[at + width + 1] + 1)
					     : MAX(common[at + width], common[at + 1]);
	for (size_t i = 0, j = 0; i < before.count || j < now.count;) {
		size_t at = i * width + j;
		bool both = common && i < before.count && j < now.count;

		if (both && text_equal(before.items[i], now.items[j])) {
			show_line(fd, ' ', now.items[j++]);
			i++;
		} else if (both ? common[at + width] >= common[at + 1] : i < before.count) {
			show_line(fd, '-', before.items[i++]);
		} else {
			show_line(fd, '+', now.items[j++]);
		}
	}
}

int trust_accept(const struct host *host, const char *text, struct error *err)
{
	auto_free char *name = name_of(text);
	struct store store;

	if (store_open(host, &store, err) < 0)
		return -1;

	auto_close int dir_fd = store_directory(&store, "trust", err);
	int result = dir_fd < 0 ? -1 : 0;

	if (dir_fd >= 0 && (file_replace(dir_fd, name, text, strlen(text), 0600) < 0 ||
			    file_replace(dir_fd, LATEST, text, strlen(text), 0600) < 0))
		result = error_errno(err, "cannot write to %s/trust", store.path);
	store_close(&store);
	return result;
}

int trust_require(const struct host *host, const char *text, struct error *err)
{
	const char *change = *text ? "is new or has changed" : "was removed or emptied";

	if (trust_known(host, text))
		return 0;
	if (ask_possible()) {
		say("%s/" TRUST_FILE " %s:", host->project, change);
		trust_show(host, text, STDERR_FILENO);
		if (ask("It decides what the sandbox can reach. Accept?"))
			return trust_accept(host, text, err);
	}
	return error_set(err,
			 "%s/" TRUST_FILE " %s; read and accept it with 'dev-sandbox trust', "
			 "or pass --no-project-config",
			 host->project, change);
}

int trust_check_enclosing(const struct host *host, struct error *err)
{
	auto_free char *state = store_path(host, "");
	struct host outer = *host;

	if (access(state, F_OK) == 0)
		return 0;
	while ((outer.project = path_parent(outer.project))[1]) {
		auto_free char *accepted = read_version(&outer, LATEST);

		if (accepted && *accepted)
			return error_set(err,
					 "%s would be a project of its own, without the " TRUST_FILE
					 " of %s; pass --project with the one that you mean",
					 host->project, outer.project);
	}
	return 0;
}
