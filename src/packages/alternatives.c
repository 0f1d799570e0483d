#include "packages/alternatives.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "packages/deb.h"

static void make_link(int layer_fd, const char *link, const char *target)
{
	auto_free char *place = deb_place(link), *target_place = deb_place(target);
	struct stat status;

	if (*link != '/' || *target != '/' || strchr(link, '$') || !place || !target_place ||
	    lstat(link, &status) == 0 || file_status(layer_fd, target_place, &status) < 0)
		return;

	auto_free char *parent = path_parent(place), *content = text_format("/%s", target_place);
	auto_close int parent_fd = file_make_directory(layer_fd, parent, 0755);

	if (symlinkat(content, parent_fd, path_name(place)) < 0 && errno != EEXIST)
		say("cannot make the link %s: %s", link, strerror(errno));
}

void alternatives_link(const char *postinst, int layer_fd)
{
	strings words = text_split(postinst, " \t\n\\\"';");

	for (size_t i = 0; i + 3 < words.count; i++)
		if (!strcmp(words.items[i], "--install") || !strcmp(words.items[i], "--slave"))
			make_link(layer_fd, words.items[i + 1], words.items[i + 3]);
}
