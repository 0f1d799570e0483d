#include "agent/mirror.h"

#include "agent/files.h"
#include "base/clock.h"

/* A sparse file costs the sandbox nothing, but its copy would fill the host's disk. */
#define COPY_SIZE_MAX (4LL << 30)

bool mirror_is_linked(const struct stat status[2])
{
	return status[0].st_mode && status[1].st_mode && status[0].st_dev == status[1].st_dev &&
	       status[0].st_ino == status[1].st_ino;
}

static void note_shared(struct mirror *mirror, const char *path, const struct stat *status,
			bool linked)
{
	json_object_set_new(mirror->shared, path,
			    json_pack("[II]", (json_int_t)clock_ns(status->st_mtim),
				      linked ? (json_int_t)status->st_ino : 0));
}

static int send_from(struct mirror *mirror, enum side side, const char *path)
{
	auto_close int fd = file_open(mirror->root_fds[side], path, O_RDONLY);
	int to_fd = mirror->root_fds[!side];
	struct stat status;

	/* The name may have been given to something else since it was looked at. */
	if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
		return 0;

	bool linked = files_hard_link(fd, to_fd, path) == 0;

	if (!linked) {
		errno = EFBIG;
		if (status.st_size > COPY_SIZE_MAX ||
		    files_copy(fd, to_fd, path, status.st_mtim) < 0)
			return -1;
	}
	mirror->changed = true;
	mirror->gained[!side] |= !json_object_get(mirror->before, path);
	note_shared(mirror, path, &status, linked);
	return 0;
}

int mirror_file(struct mirror *mirror, const char *path, const struct stat status[2])
{
	json_t *known = json_object_get(mirror->before, path);
	int64_t then = json_integer_value(json_array_get(known, 0));
	ino_t link = (ino_t)json_integer_value(json_array_get(known, 1));
	int64_t times[2] = { clock_ns(status[0].st_mtim), clock_ns(status[1].st_mtim) };

	if (!status[SIDE_SANDBOX].st_mode)
		return send_from(mirror, SIDE_HOST, path);
	/* The host has removed or moved it, with all that was written to a link. */
	if (!status[SIDE_HOST].st_mode && known &&
	    (times[SIDE_SANDBOX] == then || status[SIDE_SANDBOX].st_ino == link)) {
		files_remove(mirror->root_fds[SIDE_SANDBOX], path);
		mirror->changed = true;
		return 0;
	}
	if (!status[SIDE_HOST].st_mode)
		return send_from(mirror, SIDE_SANDBOX, path);
	if (mirror_is_linked(status) ||
	    (times[0] == times[1] && status[0].st_size == status[1].st_size)) {
		note_shared(mirror, path, &status[SIDE_HOST], mirror_is_linked(status));
		return 0;
	}

	enum side newer = times[SIDE_SANDBOX] > times[SIDE_HOST] ? SIDE_SANDBOX : SIDE_HOST;

	if (known && times[newer] == then)
		newer = !newer;
	/* Both have changed, so the other is kept too. */
	if ((known ? times[!newer] != then : newer == SIDE_SANDBOX) &&
	    files_set_aside(mirror->root_fds[!newer], path, "conflict") < 0)
		return -1;
	return send_from(mirror, newer, path);
}
