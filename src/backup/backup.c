#include "backup/backup.h"

#include <string.h>
#include <sys/file.h>

#include "backup/pack.h"
#include "backup/parts.h"
#include "backup/stream.h"
#include "base/file.h"
#include "base/path.h"
#include "base/progress.h"
#include "store/store.h"

static bool is_saved(const char *path)
{
	return part_carrying(path) || strcmp(path, PART_RECORD) == 0;
}

static void name_strangers(const char *state, int state_fd)
{
	strings names = file_names(state_fd, ".");

	list_each (name, &names)
		if (**name != '.' && !part_is_known(*name))
			say("%s/%s is not dev-sandbox's, and is left out", state, *name);
}

static int add_state(struct pack *pack, const char *state)
{
	auto_free char *prefix = path_join("projects", path_name(state));
	auto_close int state_fd = file_open(AT_FDCWD, state, O_PATH);
	auto_close int lock_fd = file_open(state_fd, PART_RECORD, O_RDONLY);
	struct error err;

	/* As a sandbox does, this keeps `restore` and `destroy` away. */
	flock(lock_fd, LOCK_SH);

	auto_free char *project = store_project(state_fd, &err);

	if (!project) {
		say("left out %s: %s", state, err.text);
		pack->missed++;
		return 0;
	}
	name_strangers(state, state_fd);
	if (pack_tree(pack, prefix, state_fd, PART_RECORD) < 0)
		return -1;
	for (const struct state_part *part = parts_all(); part->name; part++)
		if (part->carried && pack_tree(pack, prefix, state_fd, part->name) < 0)
			return -1;
	return 0;
}

static int add_all(struct pack *pack, const struct backup *backup)
{
	auto_free char *label =
		text_format(BACKUP_START "%d\n%s\n", BACKUP_FORMAT, backup->all ? "all" : "one");

	if (pack_text(pack, BACKUP_LABEL, label) < 0)
		return -1;
	list_each (state, &backup->states)
		if (add_state(pack, *state) < 0)
			return -1;
	return 0;
}

int backup_write(struct backup *backup, int fd, struct error *err)
{
	static struct stream stream;
	struct pack pack = { .wanted = is_saved };
	int result = stream_start_writing(&stream, fd);

	progress_begin("saving");
	pack.tar = stream.tar;
	if (result < 0 || add_all(&pack, backup) < 0 || stream_finish_writing(&stream) < 0)
		result = error_set(err, "%s", stream_failure(stream.tar));
	progress_end();
	backup->files = pack.files;
	backup->bytes = pack.bytes;
	backup->missed = pack.missed;
	return result;
}
