#include "base/ask.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>
#include <termios.h>
#include <unistd.h>

#include "base/text.h"

bool ask_possible(void)
{
	return isatty(STDERR_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

bool ask(const char *question)
{
	char line[256] = "";

	tcflush(STDIN_FILENO, TCIFLUSH);
	fprintf(stderr, "%s [y/N] ", question);
	if (read(STDIN_FILENO, line, sizeof line - 1) <= 0)
		return false;

	const char *answer = text_trim(line);

	return !strcasecmp(answer, "y") || !strcasecmp(answer, "yes");
}

int ask_letter(const char *question)
{
	char line[256] = "";

	tcflush(STDIN_FILENO, TCIFLUSH);
	fprintf(stderr, "%s: ", question);
	if (read(STDIN_FILENO, line, sizeof line - 1) <= 0)
		return 'q';
	return tolower((unsigned char)*text_trim(line));
}
