#include "guard/outside.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "git/config.h"
#include "guard/history.h"
#include "guard/rules.h"

static int read_command_line(struct message *message)
{
	auto_free char *path = text_format("/proc/%d/cmdline", message->value);
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = read(fd, message->text, sizeof message->text - 1);

	message->text[length > 0 ? length : 0] = '\0';
	while (length-- > 0)
		if (!message->text[length])
			message->text[length] = '\n';
	return 0;
}

static int merge(const struct guard *guard, const struct message *message)
{
	const char *arguments[] = { "merge-file", "-p",	       "-q", "/dev/fd/3",
				    "/dev/fd/4",  "/dev/fd/5", NULL };
	const int *given = message->fds;
	int fds[] = { -1, given[3], -1, given[0], given[1], given[2] };
	struct program git = { .fds = fds, .fd_count = COUNT(fds) };

	return message->fd_count == 4 &&
	       git_prepare(guard->host, GIT_NO_REPOSITORY, arguments, &git, UNREPORTED) == 0 &&
	       process_run(&git, UNREPORTED) == 0;
}

static int search(const struct guard *guard, const struct message *message)
{
	strings words = text_split(message->text, "\n");
	auto_free char *git_dir = words.count == 3 ? path_absolute("/", words.items[0]) : NULL;
	bool found =
		git_dir &&
		(rules_around(&guard->roots, git_dir) || rules_around(&guard->git_dirs, git_dir)) &&
		history_search(guard, git_dir, words.items[1], words.items[2]);

	strings_free(&words);
	return found;
}

static int answer(const struct guard *guard, struct message *message)
{
	switch (message->type) {
	case GUARD_COMMAND_LINE:
		return read_command_line(message);
	case GUARD_WORKTREE_EXISTS:
		return text_ends_with(message->text, "/.git") && access(message->text, F_OK) == 0;
	case GUARD_MERGE:
		return merge(guard, message);
	case GUARD_HISTORY:
		return search(guard, message);
	default:
		return -EINVAL;
	}
}

void outside_serve(const struct guard *guard, int fd)
{
	for (struct message message; message_receive(fd, &message) > 0;) {
		message.value = answer(guard, &message);
		message.type = GUARD_ANSWER;
		message_close_fds(&message);
		message_send(fd, &message);
	}
}

int outside_ask(int fd, struct message *message)
{
	if (message_send(fd, message) < 0 || message_receive(fd, message) <= 0)
		return error_code(EPIPE);
	return message->value < 0 ? error_code(-message->value) : message->value;
}

static int ask(const struct guard *guard, struct message *message)
{
	return guard->outside_fd < 0 ? answer(guard, message)
				     : outside_ask(guard->outside_fd, message);
}

char *outside_command_line(const struct guard *guard, pid_t pid)
{
	struct message message = { GUARD_COMMAND_LINE, pid };

	return text_copy(ask(guard, &message) < 0 ? "" : message.text);
}

bool outside_worktree_exists(const struct guard *guard, const char *gitfile)
{
	struct message message = { GUARD_WORKTREE_EXISTS };

	snprintf(message.text, sizeof message.text, "%s", gitfile);
	return ask(guard, &message) > 0;
}

bool outside_merge(const struct guard *guard, const int fds[4])
{
	return ask(guard, &(struct message){ GUARD_MERGE, .fds = { fds[0], fds[1], fds[2], fds[3] },
					     .fd_count = 4 }) > 0;
}

bool outside_history(const struct guard *guard, const char *git_dir, const char *name,
		     const char *blob)
{
	struct message message = { GUARD_HISTORY };

	snprintf(message.text, sizeof message.text, "%s\n%s\n%s", git_dir, name, blob);
	return ask(guard, &message) > 0;
}
