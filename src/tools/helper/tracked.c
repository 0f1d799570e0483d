/*
 * Which of the job's inputs, paths in the project, git tracks.
 *
 * The sandbox can write the index, and so claim that any file is tracked. A file therefore counts
 * as public only if the index has the hash of its very content, which a sandbox that never saw the
 * file cannot know. It stays public for as long as it is tracked, so that it can be edited.
 */
#include <string.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/path.h"
#include "git/confined.h"
#include "git/repository.h"
#include "store/store.h"
#include "tools/helper/jobs.h"
#include "tools/plan.h"

#define PUBLIC "derived/public"

enum {
	TIMEOUT_S = 60
};

/* Prints a letter for each path: untracked, tracked, or tracked with the same content. */
static const char script[] =
	"unset GIT_WORK_TREE\n"
	"git() { \"$GIT\" -c safe.directory='*' -C \"${path%/*}\" --literal-pathspecs \"$@\" 2>/dev/null; }\n"
	"for path; do\n"
	"	entry=$(git ls-files --stage -- \"$path\") || entry=\n"
	"	if [ -z \"$entry\" ]; then printf u; continue; fi\n"
	"	hash=$(git hash-object --no-filters -- \"$path\") || hash=none\n"
	"	case $entry in 100???\" $hash \"*) printf s ;; *) printf t ;; esac\n"
	"done\n";

/* Adds the rows that git needs. Returns false if no repository can track any of the paths. */
static bool depend_on_repositories(struct derived *derived, mount_list *rows)
{
	const char *project = derived->host.project;
	repository_list repositories = repository_find(&derived->host);
	bool found = false;

	list_add(rows, (struct mount){ MOUNT_READ_ONLY, project, project });
	list_each (repository, &repositories) {
		derived_depend(derived, path_join(repository->git_dir, "index"));
		if (repository_points_back(&derived->host, repository))
			list_add(rows, (struct mount){ MOUNT_READ_ONLY, repository->common_dir,
						       repository->common_dir });
	}
	list_each (path, &derived->job.inputs) {
		derived_depend(derived, *path);
		for (const char *at = *path; strcmp(at, project) != 0;) {
			at = path_parent(at);
			derived_depend(derived, path_join(at, ".git/index"));
			found |= access(path_join(at, ".git"), F_OK) == 0;
		}
	}
	return found;
}

/* Keeps a mark for each public file. Returns whether `path` has one now. */
static bool update_mark(const struct derived *derived, const char *path, char letter)
{
	auto_free char *directory = store_path(&derived->host, PUBLIC),
		       *name = tools_derived_name(path);
	auto_close int fd = derived->preview ? file_open(AT_FDCWD, directory, O_PATH)
					     : file_make_directory(AT_FDCWD, directory, 0700);

	if (!derived->preview && letter == 's')
		mknodat(fd, name, S_IFREG | 0600, 0);
	if (!derived->preview && letter == 'u')
		unlinkat(fd, name, 0);
	return letter == 's' || (letter == 't' && faccessat(fd, name, F_OK, 0) == 0);
}

int find_tracked(struct derived *derived, struct error *err)
{
	const strings *paths = &derived->job.inputs;
	auto_close int out_fd = memfd_create("letters", MFD_CLOEXEC);
	auto_free char *git = host_find_program(&derived->host, "git");
	auto_free char *letters = memset(must(malloc(paths->count + 1)), 'u', paths->count);
	struct confined_git confined = {
		&derived->host, .arguments = *paths, .script = script,
		.in_fd = -1,	.out_fd = out_fd,    .timeout_s = TIMEOUT_S
	};

	if (depend_on_repositories(derived, &confined.rows) && git) {
		if (git_confined(&confined, err) != 0)
			return error_context(err,
					     "cannot tell whether git tracks what is to be hidden");
		if (pread(out_fd, letters, paths->count, 0) < 0)
			return error_errno(err, "cannot read git's answer");
	}
	for (size_t i = 0; i < paths->count; i++) {
		if (letters[i] != 'u')
			derived_note(derived, "tracked", paths->items[i]);
		if (update_mark(derived, paths->items[i], letters[i]))
			derived_note(derived, "public", paths->items[i]);
	}
	return 0;
}
