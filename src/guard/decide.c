#include "guard/decide.h"

#include <stdio.h>
#include <string.h>

#include "base/ask.h"
#include "base/file.h"
#include "base/path.h"
#include "base/tree.h"
#include "guard/gitconfig.h"
#include "guard/learn.h"
#include "guard/scan.h"
#include "store/store.h"

enum {
	CONTENT_SIZE_MAX = 1 << 30,
	/* More than these are left to `review`. */
	QUESTIONS_MAX = 20,
	NAMES_MAX = 10
};

/* The held change to a config, made to the config as it is by now. */
static bool merge_config(const struct site *site, const struct guard_entry *instead,
			 const struct guard_entry *present, struct guard_entry *wanted)
{
	struct guard_entry merged = *present;
	pair_list before, after;

	if (!S_ISREG(present->mode) || !gitconfig_parse(site, instead, &before) ||
	    !gitconfig_parse(site, wanted, &after))
		return false;

	strings changed = gitconfig_changed(&before, &after);

	if (!gitconfig_adopt(site, &merged, &changed, &after))
		return false;
	wanted->content = merged.content;
	wanted->length = merged.length;
	return true;
}

static bool same_content(const struct guard_entry *a, const struct guard_entry *b)
{
	return b && a->length == b->length && memcmp(a->content, b->content, a->length) == 0;
}

/* Sees to it that what was written at the path since the change was held is not lost. */
static int make_room(const struct site *site, int held_fd, struct guard_entry *wanted,
		     struct error *err)
{
	struct guard_entry left, present;
	const struct guard_entry *instead =
		entry_read(held_fd, HELD_INSTEAD, SNAPSHOT_FILE_MAX, &left) ? &left : NULL;

	if (!entry_read(site->project_fd, wanted->path, SNAPSHOT_FILE_MAX, &present) ||
	    same_content(&present, instead) || same_content(&present, wanted))
		return 0;
	if (wanted->tag == ROLE_CONFIG && merge_config(site, instead, &present, wanted))
		return 0;
	if (held_add(site, HELD_REJECTED, &present, wanted, err) < 0)
		return -1;
	say("%s had changed since; 'dev-sandbox review --rejected' has that version", wanted->path);
	return 0;
}

static int accept_one(const struct site *site, struct snapshot *baseline, struct held *held,
		      struct error *err)
{
	auto_close int fd = file_open(AT_FDCWD, held->directory, O_PATH | O_DIRECTORY);
	auto_free char *path = path_absolute(site->host->project, held->path);
	struct guard_entry wanted;

	/* The record may come from a backup. */
	if (!scan_reaches(site->host, baseline, path))
		return error_set(err, "cannot accept %s: it is not in the project", held->path);
	if (fd < 0 || !entry_read(fd, HELD_CONTENT, CONTENT_SIZE_MAX, &wanted) || !wanted.mode)
		return error_set(err, "cannot accept %s: %s/" HELD_CONTENT " is gone or too large",
				 held->path, held->directory);
	wanted = (struct guard_entry){ (int)held->role, held->path, wanted.content, wanted.length,
				       held->mode };
	if (make_room(site, fd, &wanted, err) < 0 || held_approve(site, &wanted, err) < 0)
		return -1;
	if (entry_write(site->project_fd, wanted.path, &wanted) < 0)
		return error_errno(err, "cannot write %s", wanted.path);
	/* A file too large for the baseline is there by the stamp that it has now. */
	if (wanted.length > SNAPSHOT_FILE_MAX)
		entry_read(site->project_fd, wanted.path, 0, &wanted);
	entries_put(&baseline->files, wanted);
	tree_remove(AT_FDCWD, held->directory);
	say("accepted %s", held->path);
	return 0;
}

static int reject_one(const struct site *site, struct snapshot *baseline, struct held *held,
		      struct error *err)
{
	if (held_reject(site, held, err) < 0)
		return -1;
	say("rejected %s; its content is kept in %s/" HELD_CONTENT, held->path, held->directory);
	return 0;
}

static int decide(const struct host *host, const held_list *changes,
		  int (*one)(const struct site *, struct snapshot *, struct held *, struct error *),
		  struct error *err)
{
	struct snapshot baseline;
	struct site site;
	int result = site_open(host, &site, err);

	if (result <= 0)
		return result;

	int loaded = site_lock(&site, err) < 0
			     ? -1
			     : snapshot_load(site.guard_fd, BASELINE, &baseline, err);

	result = loaded < 0 ? -1 : 0;
	list_each (held, changes)
		if (result == 0)
			result = one(&site, &baseline, held, err);
	if (loaded > 0 && one == accept_one) {
		/* A sandbox that is running will be checked against this. */
		learn(&site, &baseline);
		result |= snapshot_save(site.guard_fd, BASELINE, &baseline, err);
	}
	site_close(&site);
	return result;
}

int decide_accept(const struct host *host, const held_list *changes, struct error *err)
{
	return decide(host, changes, accept_one, err);
}

int decide_reject(const struct host *host, const held_list *changes, struct error *err)
{
	return decide(host, changes, reject_one, err);
}

void decide_show(const struct host *host, const struct held *held, int fd)
{
	auto_free char *diff = held_diff(host, held);
	bool colour = isatty(fd) && !getenv("NO_COLOR");
	int number = 0;

	for (char *rest = diff, *line; (line = strsep(&rest, "\n")) && rest; number++) {
		const char *code = number < 2	  ? "1"
				   : *line == '+' ? "32"
				   : *line == '-' ? "31"
						  : "0";

		if (colour)
			dprintf(fd, "\033[%sm%s\033[m\n", code, line);
		else
			dprintf(fd, "%s\n", line);
	}
}

void decide_tell(const held_list *changes)
{
	for (size_t i = 0; i < changes->count && i < NAMES_MAX; i++)
		say("held a change to %s", changes->items[i].path);
	if (changes->count > NAMES_MAX)
		say("held %zu more", changes->count - NAMES_MAX);
	if (changes->count)
		say("the host would run %s unasked; see 'dev-sandbox review'",
		    changes->count == 1 ? "it" : "them");
}

int decide_ask(const struct host *host, const held_list *changes, struct error *err)
{
	held_list left = { 0 };

	if (changes->count > QUESTIONS_MAX) {
		decide_tell(changes);
		return 0;
	}
	list_each (held, changes) {
		auto_free char *path = text_printable(held->path);
		auto_free char *question = text_format("Accept this change to %s?", path);

		say("%s changed while a sandbox ran, and the host would run it unasked:",
		    held->path);
		decide_show(host, held, STDERR_FILENO);
		if (!ask(question))
			list_add(&left, *held);
		else if (decide_accept(host, &(held_list){ held, 1 }, err) < 0)
			return -1;
	}
	if (left.count)
		say("%zu left out, and kept for 'dev-sandbox review'", left.count);
	return 0;
}
