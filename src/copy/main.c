/*
 * The launcher's helper, before and after a sandbox works in a copy:
 *
 *   copy enter PROJECT NAME overlay|copy    makes the copy, or readies one that exists
 *   copy leave PROJECT NAME -               removes it if nothing has changed, or says what has
 *
 * Descriptor 3 is the copy's directory, locked. For `enter`, standard input is a record with
 * `outside`, `excluded` and `guarded` as the plan has them.
 */
#include <string.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/tree.h"
#include "copy/create.h"
#include "copy/journal.h"
#include "copy/layer.h"
#include "copy/summary.h"

enum {
	COPY_FD = 3
};

static int open_copies(const struct copy *copy)
{
	auto_free char *path = path_parent(copy->path);

	return file_open(AT_FDCWD, path, O_RDONLY);
}

static int remove_copy(const struct copy *copy, struct error *err)
{
	auto_close int copies_fd = open_copies(copy);

	return copy_remove(copies_fd, path_name(copy->path), err);
}

/* Of this copy and of others, after a Ctrl-C or a crash. */
static void remove_leftovers(const struct copy *copy)
{
	auto_close int copies_fd = open_copies(copy);

	if (flock(copies_fd, LOCK_EX | LOCK_NB) == 0)
		copy_sweep(copies_fd);
	tree_remove_others(copy->dir_fd, ".", &(strings){ 0 });
}

static int enter_new(struct copy *copy, bool overlays, struct error *err)
{
	remove_leftovers(copy);
	if (copy_create(copy, overlays, err) == 0)
		return 0;
	remove_copy(copy, UNREPORTED);
	return -1;
}

/* Adds what this sandbox's settings ask for. */
static void widen_record(struct copy *copy, const struct record *wanted)
{
	struct record *record = &copy->record;

	/* What exists stays as it is under its cover. What does not is made to be mounted on. */
	list_each (path, &wanted->excluded) {
		auto_close int fd = side_open(&copy->tree, *path, O_PATH | O_NOFOLLOW);

		if (fd < 0 && !record_excludes(record, *path))
			list_add(&record->excluded, *path);
	}
	list_each (rule, &wanted->guarded)
		if (!strings_have(&record->guarded, *rule))
			list_add(&record->guarded, *rule);
}

static int enter_again(struct copy *copy, struct error *err)
{
	struct record wanted = copy->record;

	if (copy_load(copy, err) < 0)
		return -1;
	if (journal_exists(copy))
		return error_set(
			err,
			"the copy %s is half applied; run 'dev-sandbox apply' again, or with --undo",
			copy->record.name);
	layers_locate(copy);
	widen_record(copy, &wanted);
	unlinkat(copy->dir_fd, COPY_SUMMARY, 0);
	return record_save(copy->dir_fd, &copy->record, err);
}

static int enter(struct copy *copy, bool overlays, struct error *err)
{
	if (record_read(STDIN_FILENO, &copy->record, err) < 0)
		return -1;
	if (faccessat(copy->dir_fd, COPY_RECORD, F_OK, 0) < 0 && errno == ENOENT)
		return enter_new(copy, overlays, err);
	return enter_again(copy, err);
}

static int leave(struct copy *copy, struct error *err)
{
	const char *name = path_name(copy->path);
	const char *summary = copy_load(copy, err) < 0 ? NULL : summary_update(copy, err);

	progress_end();
	if (!summary)
		say("the copy %s is kept, but: %s", name, err->text);
	else if (*summary)
		say("kept the copy %s: %s; see 'dev-sandbox diff %s', then apply or discard", name,
		    summary, name);
	else
		return remove_copy(copy, err);
	return 0;
}

static int run(int argc, char **argv, struct error *err)
{
	static struct host host;

	if (argc != 5 || fcntl(COPY_FD, F_SETFD, FD_CLOEXEC) < 0)
		return error_set(err, "this program is started by dev-sandbox");
	if (host_probe(&host, err) < 0)
		return -1;
	host.project = argv[2];
	identity_override_modes();

	struct copy copy = copy_at(&host, argv[3], COPY_FD);

	return strcmp(argv[1], "enter") == 0 ? enter(&copy, strcmp(argv[4], "overlay") == 0, err)
					     : leave(&copy, err);
}

int main(int argc, char **argv)
{
	struct error err;
	int result = run(argc, argv, &err);

	progress_end();
	if (result == 0)
		return 0;
	/* The launcher reports it. */
	file_write(STDOUT_FILENO, err.text, strlen(err.text));
	return STATUS_FAILED;
}
