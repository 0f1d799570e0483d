#include "git/pager.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/process.h"
#include "config/quote.h"

/* Git's colours for a diff. A file that has one of these can tint a line, but not hide it. */
static const char *const colours[] = { "\033[m", "\033[1m", "\033[31m", "\033[32m", "\033[36m" };

static bool is_coloured(void)
{
	return !getenv("NO_COLOR") && !text_equal(getenv("TERM"), "dumb");
}

const char *pager_git_options(void)
{
	return is_coloured() ? "--color --ws-error-highlight=none" : "--no-color";
}

static size_t colour_length(const char *text)
{
	for (size_t i = 0; *text == '\033' && i < COUNT(colours); i++)
		if (text_after(text, colours[i]) && is_coloured())
			return strlen(colours[i]);
	return 0;
}

static void print_line_escaped(const char *line, size_t length, FILE *out)
{
	struct buffer safe = { 0 };

	for (size_t at = 0, span; at < length; at += span) {
		if ((span = colour_length(line + at))) {
			buffer_add(&safe, line + at, span);
			continue;
		}
		span = 1 + strcspn(line + at + 1, "\033");
		buffer_add_printable(&safe, line + at, span, "\t\n");
	}
	fwrite(safe.data, 1, safe.length, out);
	free(safe.data);
}

static void print_all(FILE *in, FILE *out)
{
	auto_free char *line = NULL;
	size_t room = 0;

	for (ssize_t length; (length = getline(&line, &room, in)) > 0 && !ferror(out);)
		print_line_escaped(line, (size_t)length, out);
}

/* Returns 0 if there is none to start. */
static pid_t start_pager(const struct host *host, int in_fd, struct error *err)
{
	const char *command = getenv("PAGER");
	strings words = { 0 };

	if (quote_split(command ? command : "less", &words, err) < 0)
		return error_context(err, "PAGER");
	if (!words.count)
		return 0;
	if (*words.items[0] != '/')
		words.items[0] = host_find_program(host, words.items[0]);
	if (!words.items[0])
		return 0;
	setenv("LESS", "FRX", 0);
	return process_start(
		&(struct program){ words.items,
				   .fds = (int[]){ in_fd, STDOUT_FILENO, STDERR_FILENO },
				   .fd_count = 3 },
		err);
}

int pager_show(const struct host *host, int fd, struct error *err)
{
	int ends[2];

	if (lseek(fd, 0, SEEK_SET) < 0 || pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "cannot start the pager");

	pid_t pid = start_pager(host, ends[0], err);
	FILE *in = must(fdopen(dup(fd), "r")), *to_pager = must(fdopen(ends[1], "w"));

	close(ends[0]);
	/* The pager has the terminal until it quits, which it may do at any time. */
	if (pid > 0) {
		signal(SIGINT, SIG_IGN);
		signal(SIGPIPE, SIG_IGN);
	}
	if (pid >= 0)
		print_all(in, pid ? to_pager : stdout);
	fclose(to_pager);
	fclose(in);
	if (pid > 0)
		process_wait(pid);
	return pid < 0 ? -1 : 0;
}
