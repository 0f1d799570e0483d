#include "guard/lift.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "guard/decisions.h"
#include "guard/layer.h"
#include "guard/outside.h"
#include "guard/places.h"
#include "guard/repository.h"
#include "guard/rules.h"
#include "guard/shelf.h"

enum {
	CHECK_MS = 2,
	WRITING_MS = 100,
	/* After this long the covers come back, whatever git is doing. */
	LIFT_MAX_MS = 20000
};

static struct {
	struct guard *guard;
	struct watch *timer;
	/* The index for which covers are off, or NULL. */
	char *index_path;
	/* Files with a pending version are missing, rather than there for `git clean` to remove. */
	bool for_checkout;
	pid_t pid, working_pid;
	int64_t since_ms;
} lift;

/* Git's command and its arguments, each between newlines; "" for another program. Allocated. */
static char *git_command(pid_t pid)
{
	auto_free char *line = outside_command_line(lift.guard, pid);
	char *rest = line;
	const char *program = path_name(strsep(&rest, "\n"));

	if (!rest || !(text_equal(program, "git") || text_after(program, "git-")))
		return text_copy("");
	if (program[3])
		return text_format("\n%s\n%s", program + 4, rest);
	while (rest && *rest == '-') {
		const char *option = strsep(&rest, "\n");

		if (text_equal(option, "-c") || text_equal(option, "-C") ||
		    text_equal(option, "--git-dir") || text_equal(option, "--work-tree"))
			strsep(&rest, "\n");
	}
	return text_format("\n%s", rest ? rest : "");
}

/* Whether one of the `words`, which have spaces between them, is the command, or any of its words.
 */
static bool has_word(const char *command, const char *words, bool first)
{
	for (const char *at = words; *at; at += strcspn(at, " "), at += *at == ' ') {
		auto_free char *framed = text_format("\n%.*s\n", (int)strcspn(at, " "), at);

		if (first ? text_after(command, framed) : strstr(command, framed))
			return true;
	}
	return false;
}

static bool changes_work_tree(const char *command)
{
	if (has_word(command, "reset", true))
		return has_word(command, "--hard --merge --keep", false);
	return has_word(command,
			"am apply checkout checkout-index cherry-pick merge mv read-tree rebase "
			"restore revert rm sparse-checkout stash switch",
			true) &&
	       !has_word(command, "--cached --stdin", false);
}

/* Any other command must see an edit that is not staged, so that it refuses to overwrite it. */
static bool discards_edits(const char *command, const char *path)
{
	auto_free char *end = text_format("%s\n", path_name(path));

	return has_word(command,
			"--hard --abort --skip --discard-changes --force -f -qf -fq --reset",
			false) ||
	       (has_word(command, "checkout restore", true) &&
		(has_word(command, ". :/", false) || strstr(command, end)));
}

static bool is_single_file(const struct place *place)
{
	return place->covers.count && !S_ISDIR(place->status.st_mode) &&
	       rules_classify(lift.guard, place->path).role == ROLE_FILE;
}

static bool has_single_files(void)
{
	list_each (place, places_all())
		if (is_single_file(*place))
			return true;
	return false;
}

static bool is_as_staged(const char *path, const struct index_file *file,
			 const struct index_entry *entry)
{
	auto_free char *kept = shelf_path(lift.guard->host, SHELF_PENDING, path);
	auto_content pending = content_read(kept);
	auto_free char *id = index_id(&file->index, entry),
		       *own = content_blob_id(&pending, file->index.id_size);

	return text_equal(id, own);
}

/* With no command, for `git clean`. */
static void lift_place(struct place *place, const struct index_file *file, const char *name,
		       const char *command)
{
	auto_free char *kept = shelf_path(lift.guard->host, SHELF_LIFTED, place->path);
	const struct index_entry *entry = index_find(&file->index, name);

	layer_refresh(lift.guard, place->path);

	bool pending = shelf_has(lift.guard->host, SHELF_PENDING, place->path);

	if (!entry == !!command || shelf_has(lift.guard->host, SHELF_LIFTED, place->path) ||
	    (entry && pending && !is_as_staged(place->path, file, entry) &&
	     !discards_edits(command, name)) ||
	    content_copy(place->path, kept) < 0)
		return;
	covers_remove(&place->covers);
	place->lifted = true;
	if (entry && pending)
		content_remove(place->path, 0);
}

static void lift_all(const char *index_path, pid_t pid, const char *command)
{
	auto_free char *git_dir = path_parent(index_path),
		       *work_tree = repository_work_tree(git_dir);
	auto_index file = index_file_load(git_dir);

	lift_end(NULL, NULL);
	lift.index_path = text_copy(index_path);
	lift.for_checkout = command;
	lift.pid = pid;
	lift.since_ms = loop_now_ms();
	lift.timer->deadline_ms = lift.since_ms + CHECK_MS;
	guard_lock(lift.guard);
	list_each (place, places_all())
		if (work_tree && path_below((*place)->path, work_tree) && is_single_file(*place))
			lift_place(*place, &file, path_below((*place)->path, work_tree), command);
	guard_unlock(lift.guard);
}

void lift_for_checkout(const char *index_path, pid_t pid)
{
	auto_free char *command = git_command(pid);

	if (!changes_work_tree(command))
		return;
	lift.working_pid = pid;
	if (has_single_files())
		lift_all(index_path, pid, command);
}

static bool is_clean(pid_t pid)
{
	auto_free char *command = git_command(pid);

	return has_word(command, "clean", true) && !has_word(command, "-i --interactive", false);
}

void lift_for_clean(const char *index_path, pid_t pid)
{
	if (lift.index_path && !lift.for_checkout && pid != lift.pid)
		lift_end(NULL, NULL);
	if (!lift.index_path && has_single_files() && is_clean(pid))
		lift_all(index_path, pid, NULL);
}

/* `removed` says that git wanted a file gone which it found missing. */
static void take_result(const char *path, bool removed)
{
	struct guard *guard = lift.guard;
	auto_free char *kept = shelf_path(guard->host, SHELF_LIFTED, path);
	auto_content now = content_read(path), hosts = content_read(kept);
	bool was_missing = lift.for_checkout && shelf_has(guard->host, SHELF_PENDING, path);
	struct stat status;

	if (!now.bytes.length && was_missing && !removed) {
		content_copy(kept, path);
	} else if (!was_missing && now.mode && content_same(&now, &hosts)) {
		/* Git has left it alone. */
	} else if (!now.mode || layer_passes(guard, path, &now, &hosts)) {
		layer_drop(guard, path);
		if (hosts.bytes.length)
			decision_add(guard, DECIDED_ACCEPTED, path, &hosts);
	} else if (layer_begin(guard, path, path) == 0 && content_copy(kept, path) == 0) {
		decision_add(guard, DECIDED_WAITED, path, &now);
	} else {
		guard_say(guard, "the host would run %s, and it cannot be made pending: %m", path);
	}
	/* Another name or an open descriptor would be a way around the cover. */
	if (file_status(AT_FDCWD, path, &status) == 0 &&
	    (status.st_nlink > 1 || layer_is_being_written(path)))
		content_copy(path, path);
	shelf_remove(guard->host, SHELF_LIFTED, path);
}

static void lower(struct place *place, bool removed)
{
	guard_lock(lift.guard);
	take_result(place->path, removed);
	places_cover(place);
	/* Whatever appears in its place may be the sandbox's. */
	place->exposed |= !place->covers.count;
	guard_unlock(lift.guard);
}

bool lift_end(const char *index_path, const struct index_file *next)
{
	if (!lift.index_path || (index_path && !text_equal(index_path, lift.index_path)))
		return false;

	auto_free char *git_dir = path_parent(lift.index_path),
		       *work_tree = repository_work_tree(git_dir);

	free(take_text(&lift.index_path));
	list_each (place, places_all()) {
		const char *name = work_tree ? path_below((*place)->path, work_tree) : NULL;

		if ((*place)->lifted)
			lower(*place, next && name && !index_find(&next->index, name));
	}
	return true;
}

/* Git writes a file once, so the host need not see it for as long as git goes on. */
static void lower_if_written(struct place *place)
{
	auto_free char *kept = shelf_path(lift.guard->host, SHELF_LIFTED, place->path);
	auto_content now = content_read(place->path), hosts = content_read(kept);

	if (!now.bytes.length || content_same(&now, &hosts))
		return;
	place->changed_ms = place->changed_ms ? place->changed_ms : loop_now_ms();
	if (!layer_is_being_written(place->path) ||
	    loop_now_ms() - place->changed_ms > WRITING_MS) {
		place->changed_ms = 0;
		lower(place, false);
	}
}

static bool is_running(pid_t pid)
{
	auto_free char *command = pid ? git_command(pid) : NULL;

	return command && *command;
}

bool lift_git_is_working(void)
{
	if (!is_running(lift.working_pid))
		lift.working_pid = 0;
	return lift.working_pid;
}

static void on_check(struct watch *watch, short ready)
{
	if (loop_now_ms() - lift.since_ms > LIFT_MAX_MS || !is_running(lift.pid))
		lift_end(NULL, NULL);
	list_each (place, places_all())
		if ((*place)->lifted)
			lower_if_written(*place);
	if (lift.index_path)
		watch->deadline_ms = loop_now_ms() + CHECK_MS;
}

void lift_start(struct guard *guard, struct loop *loop)
{
	lift.guard = guard;
	lift.timer = loop_add(loop, (struct watch){ -1, .handle = on_check });
}

bool lift_keeps_from_clean(const char *place, pid_t pid)
{
	return !rules_classify(lift.guard, place).in_git && is_clean(pid);
}

bool lift_shows_repository(const char *path, struct stat *status)
{
	bool directory = text_equal(path_name(path), LIFT_KEPT_NAME);

	if (!directory && !text_ends_with(path, "/" LIFT_KEPT_NAME "/.git"))
		return false;
	*status = (struct stat){ .st_mode = directory ? S_IFDIR | 0555 : S_IFREG,
				 .st_nlink = 1,
				 .st_uid = lift.guard->host->uid,
				 .st_gid = lift.guard->host->gid };
	return true;
}
