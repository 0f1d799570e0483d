#include "copy/scratch.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/progress.h"
#include "base/tree.h"
#include "git/config.h"

#define SCRATCH "scratch-XXXXXX"

static const char settings[] = "[core]\nbare = true\ncompression = 1\nfsync = none\n"
			       "quotePath = false\n[fastimport]\nunpackLimit = 0\n";

int scratch_file(const struct copy *copy, struct error *err)
{
	auto_free char *path = path_join(copy->path, SCRATCH);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		return error_errno(err, "cannot make a temporary file in %s", copy->path);
	unlink(path);
	return fd;
}

int scratch_read(int fd, size_t limit, struct buffer *content, struct error *err)
{
	if (lseek(fd, 0, SEEK_SET) < 0 || file_read(fd, limit, content) < 0)
		return error_errno(err, "cannot read git's output");
	return 0;
}

bool scratch_is_too_large(const struct change *change)
{
	return !change_is_directory(change) &&
	       (change->before.size > SCRATCH_SIZE_MAX || change->after.size > SCRATCH_SIZE_MAX);
}

/* Returns git's exit status. */
static int run_git(const struct copy *copy, const char *repository, const char *words,
		   const int *fds, size_t fd_count, struct error *err)
{
	struct program git = { .fds = fds, .fd_count = fd_count };

	if (git_prepare(copy->host, repository, text_split(words, " ").items, &git, err) < 0)
		return -1;
	return process_run(&git, err);
}

/* One file as git fast-import reads it. A sandbox may be changing it meanwhile. */
static int add_file(int stream_fd, const char *path, const struct version *version)
{
	auto_close int fd = version_open(version);
	const char *mode = S_ISLNK(version->mode)    ? "120000"
			   : version->mode & S_IXUSR ? "100755"
						     : "100644";
	off_t size = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
	struct buffer quoted = { 0 };

	for (; *path; path++)
		buffer_format(&quoted, strchr("\"\\\n", *path) ? "\\%03o" : "%c", *path);

	auto_free char *name = buffer_take(&quoted);

	progress_step();
	if (size < 0 ||
	    dprintf(stream_fd, "M %s inline \"%s\"\ndata %jd\n", mode, name, (intmax_t)size) < 0)
		return -1;
	for (off_t at = 0; at < size;) {
		errno = EAGAIN;
		if (sendfile(stream_fd, fd, &at, (size_t)(size - at)) <= 0)
			return -1;
	}
	return 0;
}

static int add_commit(int stream_fd, const change_list *changes, const char *side,
		      struct error *err)
{
	if (dprintf(stream_fd, "commit refs/heads/%s\ncommitter x <x> 0 +0000\ndata 0\n", side) < 0)
		return error_errno(err, "cannot write a temporary file");
	list_each (change, changes) {
		const struct version *version =
			strcmp(side, "after") ? &change->before : &change->after;

		if (version_has_content(version) && !scratch_is_too_large(change) &&
		    add_file(stream_fd, change->path, version) < 0)
			return error_errno(err, "cannot hand %s to git", change->path);
	}
	return 0;
}

static int put(int dir_fd, const char *name, const char *text)
{
	return version_create(&(struct version){ S_IFREG | 0600, (int64_t)strlen(text), text },
			      dir_fd, name, NULL);
}

static int diff_in(const struct copy *copy, const char *repository, int stream_fd,
		   const char *options, int out_fd, struct error *err)
{
	auto_close int fd = file_open(AT_FDCWD, repository, O_PATH);
	auto_free char *words = text_format("diff-tree -r -M %s before after", options);

	if (mkdirat(fd, "objects", 0700) < 0 || mkdirat(fd, "refs", 0700) < 0 ||
	    put(fd, "HEAD", "ref: refs/heads/none\n") < 0 || put(fd, "config", settings) < 0)
		return error_errno(err, "cannot write in %s", repository);

	int status = run_git(copy, repository, "fast-import --quiet --depth=0", &stream_fd, 1, err);

	if (status == 0)
		status = run_git(copy, repository, words, (int[]){ -1, out_fd }, 2, err);
	return status > 0 ? error_set(err, "git failed with status %d in %s; is the disk full?",
				      status, repository)
			  : status;
}

int scratch_diff(const struct copy *copy, const change_list *changes, const char *options,
		 int out_fd, struct error *err)
{
	auto_close int stream_fd = scratch_file(copy, err);
	auto_free char *repository = path_join(copy->path, SCRATCH);

	progress_begin("comparing");
	if (stream_fd < 0 || add_commit(stream_fd, changes, "before", err) < 0 ||
	    add_commit(stream_fd, changes, "after", err) < 0)
		return -1;
	if (lseek(stream_fd, 0, SEEK_SET) < 0 || !mkdtemp(repository))
		return error_errno(err, "cannot make a temporary directory in %s", copy->path);

	int result = diff_in(copy, repository, stream_fd, options, out_fd, err);

	tree_remove(copy->dir_fd, path_name(repository));
	return result;
}

/* Git has no more rights than the modes give, and opens the file anew. */
static int open_for_git(const struct copy *copy, const struct version *version, struct error *err)
{
	auto_close int fd = scratch_file(copy, err);

	if (fd >= 0 && version_write(version, fd) < 0)
		return error_errno(err, "cannot read it");
	return take_fd(&fd);
}

int scratch_merge(const struct copy *copy, const struct version *base, const struct version *ours,
		  const struct version *theirs, struct version *merged, struct error *err)
{
	if (base->size > SCRATCH_SIZE_MAX || ours->size > SCRATCH_SIZE_MAX ||
	    theirs->size > SCRATCH_SIZE_MAX)
		return 0;

	auto_close int out_fd = scratch_file(copy, err), ours_fd = open_for_git(copy, ours, err),
		       base_fd = open_for_git(copy, base, err),
		       theirs_fd = open_for_git(copy, theirs, err);
	struct buffer content = { 0 };

	if (out_fd < 0 || ours_fd < 0 || base_fd < 0 || theirs_fd < 0)
		return -1;

	int status = run_git(copy, GIT_NO_REPOSITORY,
			     "merge-file --stdout /proc/self/fd/3 /proc/self/fd/4 /proc/self/fd/5",
			     (int[]){ -1, out_fd, -1, ours_fd, base_fd, theirs_fd }, 6, err);

	/* It counts the conflicts, and refuses what is not text. */
	if (status != 0)
		return status < 0 ? -1 : 0;
	if (scratch_read(out_fd, SIZE_MAX, &content, err) < 0)
		return -1;
	*merged = (struct version){ ours->mode, (int64_t)content.length, content.data };
	return 1;
}
