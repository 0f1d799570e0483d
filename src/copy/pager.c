#include "copy/pager.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/process.h"
#include "config/quote.h"

#define BOLD "\033[1m"
#define RED "\033[31m"
#define GREEN "\033[32m"
#define CYAN "\033[36m"
#define PLAIN "\033[m"

enum part {
	PART_STAT,
	PART_HEADER,
	PART_HUNK,
};

static void print_escaped(FILE *out, const char *colour, const char *text, size_t length)
{
	struct buffer safe = { 0 };

	buffer_add_printable(&safe, text, length, "\t");
	fprintf(out, "%s%s%s", colour, length ? safe.data : "", *colour ? PLAIN : "");
	free(safe.data);
}

static void print_stat(FILE *out, const char *line, size_t length)
{
	const char *bar = strrchr(line, ' ');

	if (!bar || !bar[1] || bar[1 + strspn(bar + 1, "+-")]) {
		print_escaped(out, "", line, length);
		return;
	}

	size_t added = strspn(++bar, "+");

	print_escaped(out, "", line, (size_t)(bar - line));
	print_escaped(out, GREEN, bar, added);
	print_escaped(out, RED, bar + added, strlen(bar + added));
}

static const char *colour_of(const char *line, enum part *part)
{
	if (text_after(line, "diff --git "))
		*part = PART_HEADER;
	else if (text_after(line, "@@"))
		*part = PART_HUNK;
	if (*part == PART_HEADER)
		return BOLD;
	return *line == '@' ? CYAN : *line == '+' ? GREEN : *line == '-' ? RED : "";
}

static void print_all(FILE *in, FILE *out)
{
	bool coloured = !getenv("NO_COLOR") && !text_equal(getenv("TERM"), "dumb");
	enum part part = PART_STAT;
	auto_free char *line = NULL;
	size_t room = 0;

	for (ssize_t got; (got = getline(&line, &room, in)) > 0 && !ferror(out);) {
		size_t length = (size_t)got - (line[got - 1] == '\n');

		line[length] = '\0';

		const char *colour = colour_of(line, &part);

		if (coloured && part == PART_STAT)
			print_stat(out, line, length);
		else
			print_escaped(out, coloured ? colour : "", line, length);
		fputc('\n', out);
	}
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
