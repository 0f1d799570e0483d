/* A failing function describes its failure once and returns -1. The command prints it. */
#pragma once

#include <stdbool.h>

/* The exit status when dev-sandbox itself failed or was misused. */
#define STATUS_FAILED 125

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

struct error {
	char text[8192];
};

/* In place of `err`, where a failure needs no message. */
#define UNREPORTED (&(struct error){ "" })

/* For a function that fails with errno set: sets that, and returns -1. */
int error_code(int code);

/* These three return -1 and leave errno as it was. */
PRINTF_LIKE(2) int error_set(struct error *err, const char *format, ...);
/* Ends the message with the description of errno. */
PRINTF_LIKE(2) int error_errno(struct error *err, const char *format, ...);
/* Puts "CONTEXT: " before the message that is already there. */
PRINTF_LIKE(2) int error_context(struct error *err, const char *format, ...);

/* Prints "dev-sandbox: MESSAGE" on standard error, with control characters escaped. */
PRINTF_LIKE(1) void say(const char *format, ...);
/* Set while a progress line is on the terminal, which say() then erases. */
extern _Atomic bool say_must_erase;
#define ERASE_LINE "\r\033[K"

/* Prints a line on standard output, with control characters escaped. */
PRINTF_LIKE(1) void print_line(const char *format, ...);
