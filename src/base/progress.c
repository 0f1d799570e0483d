/* A timer draws the line, so it also shows during one long call or while git works. */
#include "base/progress.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/time.h>

#include "base/file.h"

static const char *_Atomic current;
static _Atomic uint64_t files, bytes;

static void put(const char *text)
{
	file_write(STDERR_FILENO, text, strlen(text));
}

/* A signal handler cannot use printf(). */
static void put_count(uint64_t count, const char *unit)
{
	char digits[24] = "", *first = digits + sizeof digits - 1;

	if (!count)
		return;
	for (; count; count /= 10)
		*--first = (char)('0' + count % 10);
	put(" ");
	put(first);
	put(unit);
}

static void draw(int number)
{
	int saved = errno;

	put(ERASE_LINE "dev-sandbox: ");
	put(current);
	put("...");
	put_count(files, " files");
	put_count(bytes >> 20, "M");
	put("\r");
	say_must_erase = true;
	errno = saved;
}

void progress_begin(const char *activity)
{
	bool running = current != NULL;

	if (tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	current = activity;
	files = bytes = 0;
	if (running)
		return;
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = draw, .sa_flags = SA_RESTART }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { .tv_usec = 200000 }, { .tv_sec = 1 } }, NULL);
}

void progress_step(void)
{
	files++;
}

void progress_add_bytes(uint64_t count)
{
	bytes += count;
}

void progress_end(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	if (say_must_erase)
		put(ERASE_LINE);
	say_must_erase = false;
	current = NULL;
}
