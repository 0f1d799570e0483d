/*
 * The launcher's helper for copies: `copy ACTION PROJECT NAME`.
 *
 *   enter         makes the copy, or readies one that exists, and prints its name. An empty NAME
 *                 asks for a new one. Standard input is a record of what the plan decides.
 *   enter-whole   the same, without overlays
 *   rmdir         answers the sandbox's rmdir calls (rmdir.h), which arrive on standard input
 *   leave         removes the copy if nothing has changed, or says what has
 *
 * After a failure, it prints the reason for the launcher to report.
 */
#include <string.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/tree.h"
#include "base/walk.h"
#include "copy/create.h"
#include "copy/journal.h"
#include "copy/layer.h"
#include "copy/rmdir.h"
#include "copy/summary.h"

static int remove_copy(const struct copy *copy, struct error *err)
{
	auto_close int copies_fd = store_look(copy->host, COPIES);

	return copy_remove(copies_fd, path_name(copy->path), err);
}

static int enter_new(struct copy *copy, bool overlays, struct error *err)
{
	/* A Ctrl-C or a crash may have left it half made. */
	tree_remove_others(copy->dir_fd, ".", &(strings){ 0 });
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
	layers_prepare(copy);
	widen_record(copy, &wanted);
	unlinkat(copy->dir_fd, COPY_SUMMARY, 0);
	return record_save(copy->dir_fd, &copy->record, err);
}

/* Opens and locks the copy's directory, which is made if there is none. */
static int take_copy(const struct host *host, const char **name, struct error *err)
{
	struct store store;
	auto_close int copies_fd =
		store_open(host, &store, err) < 0 ? -1 : store_lock(&store, COPIES, err);

	if (copies_fd < 0)
		return -1;
	copy_sweep(copies_fd);
	for (int number = 1; !**name; number++) {
		char *numbered = text_format("copy-%d", number);

		if (faccessat(copies_fd, numbered, F_OK, 0) < 0)
			*name = numbered;
	}
	if (mkdirat(copies_fd, *name, 0700) < 0 && errno != EEXIST)
		return error_errno(err, "cannot make a copy in %s/" COPIES, store.path);
	return copies_take(copies_fd, *name, err);
}

static int enter(const struct host *host, const char *name, bool overlays, struct error *err)
{
	int fd = take_copy(host, &name, err);
	bool in_use = fd < 0 && errno == EWOULDBLOCK;
	struct copy copy = copy_at(host, name, fd);
	auto_free char *record = path_join(copy.path, COPY_RECORD);
	bool exists = access(record, F_OK) == 0 || errno != ENOENT;

	/* The launch may be one that shares the sandbox in it. */
	if (in_use && exists)
		return file_write(STDOUT_FILENO, name, strlen(name));
	if (fd < 0 || record_read(STDIN_FILENO, &copy.record, err) < 0)
		return -1;
	copy.record.name = name;
	if ((exists ? enter_again(&copy, err) : enter_new(&copy, overlays, err)) < 0)
		return -1;
	return file_write(STDOUT_FILENO, name, strlen(name));
}

static int leave(const struct host *host, const char *name, struct error *err)
{
	auto_close int copies_fd = store_look(host, COPIES);
	struct copy copy = copy_at(host, name, copies_take(copies_fd, name, err));

	/* Another launch or command has it by now. */
	if (copy.dir_fd < 0)
		return errno == EWOULDBLOCK || errno == ENOENT ? 0 : -1;

	const char *summary = copy_load(&copy, err) < 0 ? NULL : summary_update(&copy, err);

	if (!summary)
		say("the copy %s is kept, but: %s", name, err->text);
	else if (*summary)
		say("kept the copy %s: %s; see 'dev-sandbox diff %s', then apply or discard", name,
		    summary, name);
	else
		return remove_copy(&copy, err);
	return 0;
}

static int run(int argc, char **argv, struct error *err)
{
	static struct host host;

	if (argc != 4)
		return error_set(err, "this program is started by dev-sandbox");
	if (host_probe(&host, err) < 0)
		return -1;
	host.project = argv[2];
	if (text_equal(argv[1], "rmdir"))
		return rmdir_serve(STDIN_FILENO, host.project, copy_at(&host, argv[3], -1).path);
	walk_prepare();
	if (text_equal(argv[1], "leave"))
		return leave(&host, argv[3], err);
	return enter(&host, argv[3], text_equal(argv[1], "enter"), err);
}

int main(int argc, char **argv)
{
	struct error err = { "" };
	int result = run(argc, argv, &err);

	progress_end();
	if (result == 0)
		return 0;
	file_write(STDOUT_FILENO, err.text, strlen(err.text));
	return STATUS_FAILED;
}
