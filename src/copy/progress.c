/* A timer draws the line, so it also shows during one long call or while git works. */
#include "copy/progress.h"

#include <signal.h>
#include <string.h>
#include <sys/time.h>

#include "base/file.h"

#define CLEAR "\r\033[K"

static const char *volatile current;
static volatile sig_atomic_t files, shown;

static void put(const char *text)
{
	file_write(STDERR_FILENO, text, strlen(text));
}

static void draw(int number)
{
	char digits[16] = "", *first = digits + sizeof digits - 1;
	int saved = errno;

	for (int rest = files; rest; rest /= 10)
		*--first = (char)('0' + rest % 10);
	put(CLEAR "dev-sandbox: ");
	put(current);
	put("... ");
	put(first);
	put(*first ? " files\r" : "\r");
	shown = 1;
	errno = saved;
}

void progress_begin(const char *activity)
{
	bool running = current != NULL;

	if (tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	current = activity;
	files = 0;
	if (running)
		return;
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = draw, .sa_flags = SA_RESTART }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { .tv_usec = 200000 }, { .tv_sec = 1 } }, NULL);
}

void progress_step(void)
{
	files = files + 1;
}

void progress_end(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	if (shown)
		put(CLEAR);
	shown = 0;
	current = NULL;
}
