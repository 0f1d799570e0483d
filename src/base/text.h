/* Strings. A function that returns `char *` allocates it, unless it says otherwise. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

__attribute__((returns_nonnull)) char *text_copy(const char *text);
__attribute__((returns_nonnull)) char *text_slice(const char *text, size_t length);
__attribute__((returns_nonnull)) PRINTF_LIKE(1) char *text_format(const char *format, ...);
__attribute__((returns_nonnull, format(printf, 1, 0))) char *text_vformat(const char *format,
									  va_list args);

/* Equality where either side may be NULL. */
bool text_equal(const char *a, const char *b);
/* strcmp() for tsearch(). */
int text_compare(const void *a, const void *b);
/* What follows `prefix` in `text`, or NULL when `text` starts otherwise. */
const char *text_after(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Passes over the byte order mark with which some editors start a file. */
const char *text_skip_mark(const char *text);
/* Blanks are spaces, tabs, and the no-break spaces of text that was copied from a web page. */
const char *text_skip_blanks(const char *text);
/* Cuts trailing white space in place and returns a pointer past the leading white space. */
char *text_trim(char *text);

/* A copy that is safe to print: control characters and broken UTF-8 become \xNN. */
char *text_printable(const char *text);

/* A size as people write it, such as "1.5G". */
char *text_size(uint64_t bytes);
/* A number to tell names apart by. It does not resist forgery. */
uint64_t text_hash(const char *text);

/* Each adds texts up to the first NULL, without copying them. */
void strings_add_argv(strings *list, const char *const *argv);
#define strings_add(list, ...) strings_add_argv(list, (const char *const[]){ __VA_ARGS__, NULL })
/* For a list that owns its texts. */
void strings_free(strings *list);
bool strings_have(const strings *list, const char *text);
void strings_sort(strings *list);
/* The candidate that `word` most likely misspells, or NULL when none is close. */
const char *strings_nearest(const strings *candidates, const char *word);
/* The parts of `text` between separators, without the empty ones. */
strings text_split(const char *text, const char *separators);

/* Text under construction, empty when zeroed. `data` always ends with a NUL. */
struct buffer {
	char *data;
	size_t length;
	size_t capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
PRINTF_LIKE(2) void buffer_format(struct buffer *buffer, const char *format, ...);
/* As text_printable(), but for the control characters in `kept`. The bytes may hold NULs. */
void buffer_add_printable(struct buffer *buffer, const char *bytes, size_t length,
			  const char *kept);
/* A field is a text with its NUL. Those that buffer_fields() gives point into the buffer. */
void buffer_add_field(struct buffer *buffer, const char *text);
strings buffer_fields(const struct buffer *buffer);
/* The text so far, which the caller then owns. */
__attribute__((returns_nonnull)) char *buffer_take(struct buffer *buffer);
