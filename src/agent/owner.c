#include "agent/owner.h"

#include <inttypes.h>

#include "agent/files.h"
#include "agent/slug.h"
#include "agent/transcript.h"
#include "base/clock.h"
#include "base/path.h"
#include "store/running.h"

#define CLAIMS "claims"

static char *claim_name(const char *path)
{
	return text_format(CLAIMS "/%016" PRIx64, text_hash(path));
}

int owner_claim(const struct work *work, const char *path)
{
	auto_free char *name = claim_name(path);

	mkdirat(work->dir_fd, CLAIMS, 0700);
	return mknodat(work->dir_fd, name, S_IFREG | 0600, 0) < 0 && errno != EEXIST ? -1 : 0;
}

/* Whether some project has had this transcript although `directory` is not in that project. */
static bool claim_contradicts(const struct work *work, const char *path, const char *directory)
{
	auto_free char *own = store_path(&work->host, ""), *name = claim_name(path);
	auto_free char *claim = path_join(path_below(work->job.directory, own), name);
	strings states = store_all(&work->host);

	list_each (state, &states) {
		auto_close int fd = file_open(AT_FDCWD, *state, O_PATH);
		auto_free char *project =
			faccessat(fd, claim, F_OK, 0) == 0 ? store_project(fd, UNREPORTED) : NULL;

		if (project && !path_below(directory, project))
			return true;
	}
	return false;
}

/* NULL if it names none, as when its first lines are yet to come. */
static const char *directory_of(struct pass *pass, const struct place *place, const char *name,
				enum side side, const struct stat *status)
{
	if (!S_ISREG(status->st_mode))
		return NULL;

	const char *entry = pass_entry(pass, side, path_join(place->path, name));
	const char *project = pass->work->host.project;
	auto_free char *key = text_format("%" PRIx64, text_hash(entry));
	const char *cwd = json_string_value(json_object_get(pass->read_before, key));

	/* An agent without slugs lists a conversation where its latest turn took place. */
	if (!cwd &&
	    !(cwd = transcript_directory(place->fds[side], name, pass->slug ? NULL : project)))
		cwd = "";
	json_object_set_new(pass->read, key, json_string(cwd));
	if (!*cwd || path_below(cwd, project))
		list_add(&pass->ranked, (struct watched){ entry, clock_ns(status->st_mtim) });
	return *cwd ? cwd : NULL;
}

/* A transcript that the project has had names a directory elsewhere now. */
static void withdraw(struct pass *pass, const char *path, const char *cwd,
		     const struct stat status[2])
{
	running_list running = running_find(&pass->work->host, false);

	/* If no sandbox was running, the user has taken the conversation there. */
	if (running.count && status[SIDE_HOST].st_ctime >= running.items->started &&
	    files_set_aside(pass->mirror.root_fds[SIDE_HOST], path, "moved") == 0) {
		say("%s/%s now claims to be from %s, so .moved-%ju was added to its name",
		    pass->roots[SIDE_HOST], path, cwd, (uintmax_t)status[SIDE_HOST].st_ino);
		pass->mirror.changed = true;
	}
	if (mirror_is_linked(status)) {
		files_remove(pass->mirror.root_fds[SIDE_SANDBOX], path);
		pass->mirror.changed = true;
	}
	list_each (each, &running)
		close(each->dir_fd);
}

static enum owner owner_on_host(struct pass *pass, const struct place *place, const char *name,
				const struct stat status[2])
{
	const char *path = path_join(place->path, name);
	const char *cwd = directory_of(pass, place, name, SIDE_HOST, &status[SIDE_HOST]);
	json_t *known = json_object_get(pass->mirror.before, path);

	if (cwd && !path_below(cwd, pass->work->host.project)) {
		if (known)
			withdraw(pass, path, cwd, status);
		return OWNER_OTHER;
	}
	/* It stays on record whatever the sandbox does to its own name for it. */
	if (known) {
		json_object_set(pass->mirror.shared, path, known);
		return OWNER_PROJECT;
	}
	if (!cwd)
		return OWNER_UNKNOWN;
	return claim_contradicts(pass->work, path, cwd) ? OWNER_OTHER : OWNER_PROJECT;
}

static enum owner owner_in_sandbox(struct pass *pass, const struct place *place, const char *name,
				   const struct stat *status)
{
	const char *cwd = directory_of(pass, place, name, SIDE_SANDBOX, status);

	if (!cwd)
		return OWNER_UNKNOWN;
	if (!path_below(cwd, pass->work->host.project))
		return OWNER_SANDBOX;
	if (!pass->slug || text_equal(place->path, pass->slug))
		return OWNER_PROJECT;

	auto_free char *slug = slug_of(cwd);

	/* By naming project/x, the sandbox could put a conversation among those of project-x. */
	return text_equal(place->path, slug) && !slug_is_ambiguous(cwd) ? OWNER_PROJECT
									: OWNER_SANDBOX;
}

enum owner owner_find(struct pass *pass, const struct place *place, const char *name)
{
	struct stat status[2];

	if (!text_ends_with(name, TRANSCRIPT_SUFFIX))
		return OWNER_UNKNOWN;
	place_look(place, name, status);
	if (!status[SIDE_HOST].st_mode)
		return owner_in_sandbox(pass, place, name, &status[SIDE_SANDBOX]);

	enum owner owner = owner_on_host(pass, place, name, status);

	if (owner != OWNER_OTHER && !mirror_is_linked(status)) {
		const char *cwd =
			directory_of(pass, place, name, SIDE_SANDBOX, &status[SIDE_SANDBOX]);

		if (cwd && !path_below(cwd, pass->work->host.project))
			return OWNER_SANDBOX;
	}
	return owner;
}
