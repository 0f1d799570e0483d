#include "copy/commits.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "copy/jail.h"
#include "copy/progress.h"
#include "copy/scratch.h"

#define BRANCHES COPY_JOURNAL "/branches"
#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

enum {
	QUICK_S = 20,
	SLOW_S = 3600,
	LISTING_SIZE_MAX = 1 << 20,
};

/* A commit is new if no ref or reflog of the real repository leads to it. */
#define WALK_NEW                                                                                   \
	"\"$GIT\" --git-dir=/real rev-list --no-walk --all --reflog >known\n"                      \
	"while read -r id; do echo \"^$id\"; done <known >old\n"                                   \
	"export GIT_DIR=/copy\n"                                                                   \
	"new() { \"$GIT\" rev-list --ignore-missing --stdin \"$@\" <old; }\n"

/* Prints "ID REF" for each new tip, and then the number of new commits. */
static const char find_script[] = WALK_NEW
	"for head in /copy/HEAD /copy/worktrees/*/HEAD; do\n"
	"  if id=$(\"$GIT\" rev-parse -q --verify \"${head#/copy/}\"); then echo \"$id HEAD\"; fi\n"
	"done >tips\n"
	"\"$GIT\" for-each-ref --format='%(objectname) %(refname:short)' refs/heads refs/stash >>tips\n"
	"\"$GIT\" rev-list -g refs/stash -- 2>/dev/null | while read -r id; do echo \"$id stash\"; done >>tips\n"
	"\"$GIT\" show-ref --tags -d | while read -r id ref; do\n"
	"  ref=${ref%^*}; echo \"$id tag-${ref#refs/tags/}\"\n"
	"done >>tips\n"
	"while read -r id ref; do set -- \"$@\" \"$id\"; done <tips\n"
	"commits=$(new \"$@\")\n"
	"while read -r id ref; do case $commits in *$id*) echo \"$id $ref\"; esac; done <tips\n"
	"new --count \"$@\"\n";

static const char pack_script[] = WALK_NEW "new --objects \"$@\" >objects\n"
					   "\"$GIT\" pack-objects -q --stdout <objects\n";

/* Takes pairs of an id and a branch, and prints "ID BRANCH" with the name that it got. */
static const char deliver_script[] =
	"export GIT_DIR=/real\n"
	"\"$GIT\" index-pack --strict --stdin >/dev/null\n"
	"while [ $# != 0 ]; do\n"
	"  branch=$2 number=1\n"
	"  while id=$(\"$GIT\" rev-parse -q --verify \"refs/heads/$branch\") && [ \"$id\" != \"$1\" ]; do\n"
	"    number=$((number + 1)); branch=$2-$number\n"
	"  done\n"
	"  \"$GIT\" update-ref -m 'dev-sandbox apply' \"refs/heads/$branch\" \"$1\"\n"
	"  echo \"$1 $branch\"; shift 2\n"
	"done\n";

static const char withdraw_script[] =
	"export GIT_DIR=/real\n"
	"case \"$(\"$GIT\" worktree list --porcelain)\n\" in *\"branch refs/heads/$2\n\"*) exit; esac\n"
	"[ \"$(\"$GIT\" rev-parse -q --verify \"refs/heads/$2\")\" != \"$1\" ] ||\n"
	"  \"$GIT\" update-ref -d \"refs/heads/$2\" \"$1\"\n";

static struct jail real_jail(const struct copy *copy, size_t repository, enum mount_kind kind)
{
	struct jail jail = { copy->host, .in_fd = -1, .out_fd = -1, .timeout_s = QUICK_S };
	const char *real =
		path_absolute(copy->host->project, copy->record.repositories.items[repository]);

	list_add(&jail.rows, (struct mount){ kind, "/real", real });
	return jail;
}

static struct jail copy_jail(const struct copy *copy, size_t repository)
{
	struct jail jail = real_jail(copy, repository, MOUNT_READ_ONLY);
	const char *path = copy->record.repositories.items[repository];
	const char *side =
		side_locate(&copy->tree, &path) == copy->tree.root_fd ? COPY_TREE : COPY_GIT;
	const char *objects = path_join(jail.rows.items->source, "objects");

	list_add(&jail.rows, (struct mount){ MOUNT_READ_ONLY, "/copy",
					     path_join(path_join(copy->path, side), path) });
	list_add(&jail.rows,
		 (struct mount){ MOUNT_READ_ONLY, record_objects_inside(repository), objects });
	return jail;
}

/* Runs the script, and returns the lines that it printed. */
static int run_for_lines(const struct copy *copy, struct jail *jail, strings *lines,
			 struct error *err)
{
	auto_close int fd = jail->out_fd = scratch_file(copy, err);
	struct buffer output = { 0 };

	if (fd < 0 || jail_run(jail, err) < 0)
		return -1;
	if (lseek(fd, 0, SEEK_SET) < 0 || file_read(fd, LISTING_SIZE_MAX, &output) < 0)
		return error_errno(err, "cannot read what git found");
	*lines = text_split(output.data, "\n");
	free(output.data);
	return 0;
}

static bool has_own_objects(const struct copy *copy, const char *repository)
{
	auto_free char *objects = path_join(repository, "objects");
	auto_free char *packs = path_join(objects, "pack");
	child_list children;

	/* At first there are only "info" and an empty "pack". */
	return (side_list(&copy->tree, objects, 2, &children) < 0 && errno == E2BIG) ||
	       (side_list(&copy->tree, packs, 0, &children) < 0 && errno == E2BIG);
}

/* The sandbox chose the ref's name, so only plain letters of it are kept. */
static char *branch_for(const struct copy *copy, const char *ref)
{
	char *name = text_equal(ref, "HEAD") ? text_copy(copy->record.name)
					     : text_format("%s-%.60s", copy->record.name, ref);

	for (char *at = name; *(at += strspn(at, NAME_LETTERS));)
		*at = '-';
	return text_format("dev-sandbox/%s", name);
}

static void add_tip(const struct copy *copy, struct news *news, const char *line)
{
	size_t length = strspn(line, "0123456789abcdef");

	if ((length != 40 && length != 64) || line[length] != ' ')
		return;
	list_each (tip, &news->tips)
		if (text_after(line, tip->id))
			return;
	list_add(&news->tips,
		 (struct tip){ text_slice(line, length), branch_for(copy, line + length + 1) });
}

int commits_find(const struct copy *copy, struct commits *commits, struct error *err)
{
	*commits = (struct commits){ 0 };
	for (size_t i = 0; i < copy->record.repositories.count; i++) {
		const char *repository = copy->record.repositories.items[i];
		struct jail jail = copy_jail(copy, i);
		struct news news = { i, .pack_fd = -1 };
		strings lines = { 0 };

		if (!has_own_objects(copy, repository))
			continue;
		jail.script = find_script;
		progress_begin("looking for commits");
		if (run_for_lines(copy, &jail, &lines, err) < 0)
			return error_context(err, "cannot read the commits in the copy's %s",
					     repository);
		list_each (line, &lines)
			add_tip(copy, &news, *line);
		if (!news.tips.count)
			continue;
		commits->count += strtoul(lines.items[lines.count - 1], NULL, 10);
		list_add(&commits->news, news);
	}
	return 0;
}

int commits_pack(const struct copy *copy, struct commits *commits, struct error *err)
{
	list_each (news, &commits->news) {
		struct jail jail = copy_jail(copy, news->repository);

		jail.script = pack_script;
		jail.timeout_s = SLOW_S;
		jail.out_fd = news->pack_fd = scratch_file(copy, err);
		list_each (tip, &news->tips)
			list_add(&jail.arguments, tip->id);
		progress_begin("packing commits");
		if (jail.out_fd < 0 || jail_run(&jail, err) < 0)
			return error_context(err, "cannot pack the copy's commits");
	}
	return 0;
}

/* The journal has a line "REPOSITORY ID BRANCH" for each. */
static int deliver(const struct copy *copy, const struct news *news, struct error *err)
{
	const char *repository = copy->record.repositories.items[news->repository];
	struct jail jail = real_jail(copy, news->repository, MOUNT_WRITABLE);
	auto_close int fd = file_open(copy->dir_fd, BRANCHES, O_WRONLY | O_CREAT | O_APPEND);
	strings lines = { 0 };

	jail.script = deliver_script;
	jail.timeout_s = SLOW_S;
	jail.in_fd = news->pack_fd;
	list_each (tip, &news->tips) {
		list_add(&jail.arguments, tip->id);
		list_add(&jail.arguments, tip->branch);
	}
	progress_begin("bringing in commits");
	lseek(jail.in_fd, 0, SEEK_SET);
	if (run_for_lines(copy, &jail, &lines, err) < 0)
		return error_context(err, "cannot add the copy's commits to %s", repository);
	progress_end();
	list_each (line, &lines) {
		auto_free char *noted = text_format("%zu %s\n", news->repository, *line);
		bool top = text_equal(repository, ".git") ||
			   text_equal(repository, copy->record.outside);

		if (fd < 0 || file_write(fd, noted, strlen(noted)) < 0)
			return error_errno(err, "cannot write %s/" BRANCHES, copy->path);
		say("commits made in the copy are on the branch%s%s%s", strchrnul(*line, ' '),
		    top ? "" : " of ", top ? "" : repository);
	}
	return 0;
}

int commits_deliver(const struct copy *copy, const struct commits *commits, struct error *err)
{
	list_each (news, &commits->news)
		if (deliver(copy, news, err) < 0)
			return -1;
	return 0;
}

int commits_withdraw(const struct copy *copy, struct error *err)
{
	auto_free char *text = file_read_text(copy->dir_fd, BRANCHES, LISTING_SIZE_MAX);
	strings lines = text_split(text ? text : "", "\n");

	list_each (line, &lines) {
		strings words = text_split(*line, " ");
		size_t repository = strtoul(*line, NULL, 10);

		if (words.count != 3 || repository >= copy->record.repositories.count)
			continue;

		struct jail jail = real_jail(copy, repository, MOUNT_WRITABLE);

		jail.script = withdraw_script;
		jail.arguments = (strings){ words.items + 1, 2 };
		if (jail_run(&jail, err) < 0)
			return error_context(err, "cannot remove the branch %s", words.items[2]);
	}
	return 0;
}
