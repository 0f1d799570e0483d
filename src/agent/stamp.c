#include "agent/stamp.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/file.h"
#include "base/path.h"

#define STAMP_FILE "stamp"

enum {
	STAMP_SIZE_MAX = 256 << 20
};

static char *heading(const struct agent_job *job)
{
	return text_format("dev-sandbox stamp 1 " VERSION " %" PRIx64, job->key);
}

/* Every write changes the ctime, and no program can set it back. */
static uint64_t signature(const char *path, struct timespec *changed)
{
	struct stat status;

	if (fstatat(AT_FDCWD, path, &status, AT_NO_AUTOMOUNT) < 0)
		return 0;
	*changed = status.st_ctim;
	return ((uint64_t)changed->tv_sec << 30 | (uint64_t)changed->tv_nsec) +
	       (status.st_ino << 32) + (uint64_t)status.st_size * 1000003;
}

/* It may come from a backup, and so be anything. */
static FILE *open_stamp(const char *path)
{
	auto_close int fd = file_open(AT_FDCWD, path, O_RDONLY);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) ||
	    status.st_size > STAMP_SIZE_MAX)
		return NULL;
	return must(fdopen(take_fd(&fd), "r"));
}

/* Reads no more of the stamp than it compares. */
static bool compare(const struct agent_job *job, size_t ranked_max, strings *notes)
{
	auto_free char *path = path_join(job->directory, STAMP_FILE), *wanted = heading(job);
	auto_free char *entry = NULL;
	FILE *stamp = open_stamp(path);
	size_t size, left = SIZE_MAX;
	struct timespec changed;

	if (!stamp)
		return false;

	bool ours = getdelim(&entry, &size, '\0', stamp) > 0 && strcmp(entry, wanted) == 0;
	bool current = ours;

	while (ours && (current || notes) && left-- && getdelim(&entry, &size, '\0', stamp) > 0) {
		char *end;
		uint64_t recorded = strtoull(entry, &end, 16);

		if (strcmp(entry, STAMP_RANKED) == 0)
			left = ranked_max;
		else if (*entry != '#')
			current =
				current && *end == ' ' && recorded == signature(end + 1, &changed);
		else if (notes)
			list_add(notes, text_copy(entry + 1));
	}
	fclose(stamp);
	return current;
}

bool stamp_is_current(const struct agent_job *job, strings *notes)
{
	return compare(job, SIZE_MAX, notes);
}

bool stamp_seems_current(const struct agent_job *job, size_t count)
{
	return compare(job, count, NULL);
}

const char *stamp_find(const strings *notes, const char *name)
{
	list_each (note, notes) {
		const char *rest = text_after(*note, name);

		if (rest && *rest == '=')
			return rest + 1;
	}
	return NULL;
}

char *stamp_entry(const char *path)
{
	struct timespec changed = { 0 }, now, tick;
	uint64_t value = signature(path, &changed);

	/* A second change within one tick of the file system's clock would leave no trace. */
	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	clock_getres(CLOCK_REALTIME_COARSE, &tick);
	if (changed.tv_sec == now.tv_sec && changed.tv_nsec >= now.tv_nsec)
		nanosleep(&tick, NULL);
	return text_format("%" PRIx64 " %s", value, path);
}

char *stamp_note(const char *name, const char *value)
{
	return text_format("#%s=%s", name, value);
}

int stamp_write(const struct agent_job *job, const strings *entries, struct error *err)
{
	auto_close int dir_fd = file_open(AT_FDCWD, job->directory, O_PATH);
	auto_free char *first = heading(job);
	struct buffer stamp = { 0 };

	buffer_add_field(&stamp, first);
	list_each (entry, entries)
		buffer_add_field(&stamp, *entry);

	auto_free char *data = stamp.data;

	if (file_replace(dir_fd, STAMP_FILE, data, stamp.length, 0600) < 0)
		return error_errno(err, "cannot write %s/" STAMP_FILE, job->directory);
	return 0;
}
