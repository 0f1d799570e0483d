#include "guard/guard.h"

#include <inttypes.h>
#include <sys/file.h>
#include <sys/random.h>

#include "base/ask.h"
#include "base/file.h"
#include "base/path.h"
#include "guard/helper.h"
#include "guard/own.h"
#include "guard/scan.h"
#include "guard/tips.h"

/* The brackets that have not ended. */
struct marks {
	size_t living;
	/* Those whose process died, as open/NAME. */
	strings dead;
};

static struct marks read_marks(const struct site *site)
{
	auto_close int open_fd = file_open(site->guard_fd, SITE_OPEN, O_PATH | O_DIRECTORY);
	struct marks marks = { 0 };
	strings names = { 0 };

	file_list(open_fd, &names);
	list_each (name, &names) {
		auto_close int fd = file_open(open_fd, *name, O_RDONLY);

		if (fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) == 0)
			list_add(&marks.dead, path_join(SITE_OPEN, *name));
		else
			marks.living++;
	}
	return marks;
}

static int add_mark(struct guard *guard, struct error *err)
{
	int guard_fd = guard->site.guard_fd;
	uint64_t id = 0;

	if (getrandom(&id, sizeof id, 0) < 0)
		return error_errno(err, "cannot get random bytes");

	auto_free char *name = text_format(SITE_OPEN "/%016" PRIx64, id);

	mkdirat(guard_fd, SITE_OPEN, 0700);
	guard->mark_fd = file_open(guard_fd, name, O_RDONLY | O_CREAT | O_EXCL);
	if (guard->mark_fd < 0 || flock(guard->mark_fd, LOCK_EX) < 0)
		return error_errno(err, "cannot write to the guard's state");
	guard->mark = take_text(&name);
	return 0;
}

static int run_helper(struct guard *guard, const char *task, struct error *err)
{
	pid_t pid = helper_start(&guard->site, task, err);

	if (pid < 0)
		return -1;

	int outcome = helper_wait(pid);

	guard->held |= outcome & HELPER_HELD;
	if (outcome & HELPER_FAILED)
		return error_set(err,
				 "the guard could not finish in %s; mend that and run 'dev-sandbox "
				 "review' before you use git, an editor or an agent there",
				 guard->site.host->project);
	return 0;
}

/* Compares the project with the baseline. That makes up for the dead, whose marks can go. */
static int compare(struct guard *guard, const struct marks *marks, struct error *err)
{
	const struct site *site = &guard->site;
	struct snapshot baseline;
	struct scan scan;
	int loaded = snapshot_load(site->guard_fd, BASELINE, &baseline, err);

	if (loaded < 0)
		return -1;

	bool same = !loaded || (scan_project(site, &baseline, SCAN_WARY, &scan, err) == 0 &&
				entries_same(&scan.files, &baseline.files));

	if ((!same || !own_in_step(site, &baseline)) &&
	    run_helper(guard, same ? HELPER_SYNC : HELPER_CHECK, err) < 0)
		return -1;
	list_each (mark, &marks->dead)
		unlinkat(site->guard_fd, *mark, 0);
	return 0;
}

static void report(struct guard *guard, const char *task)
{
	if (guard->held)
		run_helper(guard, task, UNREPORTED);
	guard->held = false;
}

/* A rule about own copies has content for as long as every sandbox has been bound by it. */
static entry_list rules_of(const struct site *site, const struct guard_plan *plan)
{
	entry_list rules = { 0 };

	list_each (rule, &plan->rules) {
		auto_free char *hooks = path_join(rule->text, "hooks");
		const char *content = rule->kind == RULE_OWN_HOOKS    ? site_identity(site, hooks)
				      : rule->kind == RULE_OWN_CONFIG ? "covered"
								      : "";

		list_add(&rules, entry_of_text((int)rule->kind, rule->text, content));
	}
	return rules;
}

static bool lessons_hold(const entry_list *lessons)
{
	list_each (lesson, lessons) {
		auto_free char *stamp =
			lesson->tag == LESSON_SOURCE ? entry_stamp(lesson->path) : NULL;

		if (stamp && !text_equal(stamp, lesson->content))
			return false;
	}
	return lessons->count;
}

/* No sandbox is running, so whatever has changed since the last one is the user's doing. */
static int take(struct guard *guard, struct snapshot *baseline, entry_list rules, struct error *err)
{
	const struct site *site = &guard->site;
	struct scan scan;

	if (!entries_same(&baseline->rules, &rules)) {
		*baseline = (struct snapshot){ rules };
		if (snapshot_save(site->guard_fd, BASELINE, baseline, err) < 0)
			return -1;
	}
	if (!lessons_hold(&baseline->lessons) || !own_in_step(site, baseline) ||
	    scan_project(site, baseline, SCAN_TRUSTING, &scan, err) < 0 ||
	    !entries_same(&scan.files, &baseline->files))
		return run_helper(guard, HELPER_TAKE, err);
	tips_note(site, &scan);
	return 0;
}

/* Rules under which no less is guarded than under either. */
static entry_list strictest(const entry_list *a, const entry_list *b)
{
	entry_list both = { 0 };

	for (int turn = 0; turn < 2; turn++) {
		list_each (rule, turn ? b : a) {
			const struct guard_entry *other =
				entries_tagged(turn ? a : b, rule->tag, rule->path);
			bool exempts = rule->tag == RULE_SKIP || rule->tag == RULE_PACKAGES;

			if (other ? !turn : !exempts)
				list_add(&both, entry_same(rule, other)
							? *rule
							: entry_of_text(rule->tag, rule->path, ""));
		}
	}
	return both;
}

/* Another sandbox is running, so the baseline stays, and gains only what new rules add to it. */
static int join(struct guard *guard, struct snapshot *baseline, entry_list rules, struct error *err)
{
	const struct site *site = &guard->site;
	struct snapshot wider = *baseline;
	struct scan old, all;

	wider.rules = strictest(&baseline->rules, &rules);
	if (!entries_same(&wider.rules, &baseline->rules)) {
		if (scan_project(site, &wider, SCAN_WARY, &all, err) < 0 ||
		    scan_project(site, baseline, SCAN_WARY, &old, err) < 0)
			return -1;
		list_each (file, &all.files)
			if (!entries_find(&old.files, file->path) &&
			    !entries_find(&wider.files, file->path))
				entries_put(&wider.files, *file);
		if (snapshot_save(site->guard_fd, BASELINE, &wider, err) < 0)
			return -1;
	}
	return own_in_step(site, &wider) ? 0 : run_helper(guard, HELPER_SYNC, err);
}

static int begin_locked(struct guard *guard, const struct guard_plan *plan, struct error *err)
{
	struct marks marks = read_marks(&guard->site);
	entry_list rules = rules_of(&guard->site, plan);
	struct snapshot baseline;

	if (marks.dead.count && compare(guard, &marks, err) < 0)
		return -1;

	int loaded = snapshot_load(guard->site.guard_fd, BASELINE, &baseline, err);

	if (loaded < 0 || (loaded && marks.living ? join : take)(guard, &baseline, rules, err) < 0)
		return -1;
	return add_mark(guard, err);
}

int guard_begin(struct guard *guard, const struct store *store, const struct host *host,
		const struct guard_plan *plan, struct error *err)
{
	*guard = (struct guard){ .mark_fd = -1 };
	if (mkdirat(store->dir_fd, GUARD_DIRECTORY, 0700) < 0 && errno != EEXIST)
		return error_errno(err, "cannot create %s/" GUARD_DIRECTORY, store->path);
	if (site_open(host, &guard->site, err) < 0 || site_lock(&guard->site, err) < 0)
		return -1;

	int result = begin_locked(guard, plan, err);

	site_unlock(&guard->site);
	report(guard, HELPER_TELL);
	return result;
}

int guard_end(struct guard *guard, struct error *err)
{
	if (!guard->mark)
		return 0;

	int result =
		site_lock(&guard->site, err) < 0 ? -1 : compare(guard, &(struct marks){ 0 }, err);

	if (result == 0)
		unlinkat(guard->site.guard_fd, guard->mark, 0);
	close(guard->mark_fd);
	free(take_text(&guard->mark));
	/* The project is safe by now, so the user may take their time or walk away. */
	site_unlock(&guard->site);
	report(guard, ask_possible() ? HELPER_ASK : HELPER_TELL);
	site_close(&guard->site);
	return result;
}

static int catch_up(const struct host *host, bool now, struct error *err)
{
	struct guard guard = { 0 };
	int result = site_open(host, &guard.site, err);
	struct marks marks = result > 0 ? read_marks(&guard.site) : (struct marks){ 0 };

	if (marks.dead.count || (now && marks.living)) {
		result = site_lock(&guard.site, err);
		/* Another process may have been quicker. */
		marks = read_marks(&guard.site);
		if (result == 0 && (marks.dead.count || (now && marks.living)))
			result = compare(&guard, &marks, err);
		site_unlock(&guard.site);
	}
	if (!now)
		report(&guard, HELPER_TELL);
	site_close(&guard.site);
	return result < 0 ? -1 : 0;
}

int guard_recover(const struct host *host, struct error *err)
{
	return catch_up(host, false, err);
}

int guard_check_now(const struct host *host, struct error *err)
{
	return catch_up(host, true, err);
}
