#include "guard/covers.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "guard/fs.h"
#include "guard/outside.h"
#include "guard/view.h"

static struct {
	struct guard *guard;
	struct loop *loop;
	covers_rows rows;
	int mounter_fd;
	/* Whoever is mounting an exemption holds the pipe's second end. */
	int exempting[2];
	/* The host's paths of the rows that lie in places. */
	strings shadowed;
} covers;

void covers_start(struct guard *guard, struct loop *loop, const covers_rows *rows, int mounter_fd)
{
	covers.guard = guard;
	covers.loop = loop;
	covers.rows = *rows;
	covers.mounter_fd = mounter_fd;
	if (pipe2(covers.exempting, O_CLOEXEC) < 0)
		covers.exempting[0] = covers.exempting[1] = -1;
}

/* Where `row` shows `path`, if it lets the sandbox write it and no other row is on top. Allocated.
 */
static char *inside_path(const struct covers_row *row, const char *path)
{
	const char *rest = row->source ? path_below(path, row->source) : NULL;
	auto_free char *inside = rest ? path_join(row->target, rest) : NULL;

	for (const struct covers_row *other = row + 1;
	     inside && other < covers.rows.items + covers.rows.count; other++)
		if (path_below(inside, other->target))
			return NULL;
	return take_text(&inside);
}

bool covers_is_writable(const char *path)
{
	list_each (row, &covers.rows) {
		auto_free char *inside = inside_path(row, path);

		if (inside)
			return true;
	}
	return false;
}

bool covers_is_shadowed(const char *path)
{
	list_each (shadowed, &covers.shadowed)
		if (path_below(path, *shadowed))
			return true;
	return false;
}

static void exempt(int number, const char *relative)
{
	struct message message = { GUARD_EXEMPT, number, .fds = { covers.exempting[1] },
				   .fd_count = covers.exempting[1] >= 0 };

	snprintf(message.text, sizeof message.text, "%s", relative);
	message_send(covers.mounter_fd, &message);
}

void covers_exempt(const char *place, const cover_list *list, const char *path)
{
	list_each (number, list)
		exempt(*number, path_below(path, place));
}

int covers_await_exempted(void)
{
	close(take_fd(&covers.exempting[1]));
	return covers.exempting[0];
}

/* The rows that lie in the place come back on top. Until then, the view refuses their paths. */
static void keep_rows(int number, const char *inside, const char *path)
{
	const char *outer = NULL;

	list_each (row, &covers.rows) {
		const char *rest = path_below(row->target, inside);

		if (!rest || !*rest || (outer && path_below(row->target, outer)))
			continue;
		outer = row->target;
		list_add(&covers.shadowed, path_join(path, rest));
		exempt(number, rest);
	}
}

/* Returns the mount's number. */
static int mount_at(const char *inside, const char *path, int place_fd, mode_t type)
{
	struct message message = { GUARD_COVER, (int32_t)type, .fds = { place_fd },
				   .fd_count = place_fd >= 0 };

	if (snprintf(message.text, sizeof message.text, "%s", inside) >= (int)sizeof message.text)
		return error_code(ENAMETOOLONG);

	if (outside_ask(covers.mounter_fd, &message) < 0)
		return -1;

	struct fs *fs = message.type == GUARD_SERVE
				? fs_serve(covers.loop, message.fds[0], path, type)
				: NULL;

	if (!fs)
		return error_code(EIO);
	fs_serve_until(fs, covers.mounter_fd);
	if (message_receive(covers.mounter_fd, &message) <= 0)
		return error_code(EPIPE);
	return message.value < 0 ? error_code(-message.value) : message.value;
}

int covers_add(const char *path, int place_fd, cover_list *list)
{
	struct stat status;

	if (fstat(place_fd, &status) < 0)
		return -1;
	list_each (row, &covers.rows) {
		auto_free char *inside = inside_path(row, path);
		int number = inside ? mount_at(inside, path, place_fd, status.st_mode & S_IFMT) : 0;

		if (number < 0)
			return -1;
		if (inside) {
			list_add(list, number);
			keep_rows(number, inside, path);
		}
	}
	return 0;
}

int covers_add_list(void)
{
	auto_free char *path = view_list_path();

	return mount_at(GUARD_LIST_INSIDE, path, -1, S_IFREG);
}

void covers_remove(cover_list *list)
{
	list_each (number, list)
		outside_ask(covers.mounter_fd, &(struct message){ GUARD_UNCOVER, *number });
	free(list->items);
	*list = (cover_list){ 0 };
}
