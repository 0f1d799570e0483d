/* The part of config/trust.h that only commands use, and the launcher does not link. */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/file.h"
#include "config/trust.h"
#include "store/store.h"

enum {
	DIFF_CELLS_MAX = 16 << 20
};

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
	auto_free char *latest = trust_read(host, TRUST_LATEST);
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
	auto_free char *name = trust_name(text);
	struct store store;

	if (store_open(host, &store, err) < 0)
		return -1;

	auto_close int dir_fd = store_directory(&store, "trust", err);
	int result = dir_fd < 0 ? -1 : 0;

	if (dir_fd >= 0 && (file_replace(dir_fd, name, text, strlen(text), 0600) < 0 ||
			    file_replace(dir_fd, TRUST_LATEST, text, strlen(text), 0600) < 0))
		result = error_errno(err, "cannot write to %s/trust", store.path);
	store_close(&store);
	return result;
}
