#include "ask/output.h"

#include <ctype.h>
#include <string.h>

#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
/* A terminal drops the sequence that this is in. */
#define CANCEL '\030'

enum {
	MODE_ALTERNATE_SCREEN = 1049,
	COMMAND_CLIPBOARD = 52,
	COMMAND_KITTY_CLIPBOARD = 5522,
	COPIED_MAX = 10000,
};

/* Only letters and digits count, since a terminal may change or drop the rest as it pastes. */
static uint64_t add_to_hash(uint64_t hash, unsigned char byte)
{
	return isalnum(byte) ? (hash ^ byte) * 0x100000001b3 : hash;
}

bool output_has_copied(const struct output *output, const char *text)
{
	uint64_t hash = 0;

	for (; *text; text++)
		hash = add_to_hash(hash, (unsigned char)*text);
	list_each (copied, &output->copied)
		if (*copied == hash)
			return true;
	return output->copied.count == COPIED_MAX;
}

static void read_base64(struct output *output, char byte)
{
	const char *digit = byte ? strchr(BASE64, byte) : NULL;

	if (!digit)
		return;
	output->number = output->number << 6 | (unsigned)(digit - &BASE64[0]);

	int spare = 31 - __builtin_clz(output->number) - 8;

	if (spare < 0)
		return;
	output->hash = add_to_hash(output->hash, (unsigned char)(output->number >> spare));
	output->number = 1U << spare | (output->number & ((1U << spare) - 1));
}

static enum output_state read_number(struct output *output, char *byte)
{
	bool is_mode = output->state == OUTPUT_IN_MODE;

	if (isdigit((unsigned char)*byte))
		output->number = output->number * 10 + (unsigned)(*byte - '0');
	/* Terminals pass over most control characters within a sequence. */
	if (isdigit((unsigned char)*byte) || *byte == '?' ||
	    (!is_mode && iscntrl((unsigned char)*byte)))
		return output->state;
	if (is_mode && output->number == MODE_ALTERNATE_SCREEN && (*byte == 'h' || *byte == 'l'))
		output->on_alternate = *byte == 'h';
	if (!is_mode && output->number == COMMAND_KITTY_CLIPBOARD)
		*byte = CANCEL;
	return !is_mode && output->number == COMMAND_CLIPBOARD ? OUTPUT_IN_SELECTION : OUTPUT_PLAIN;
}

static enum output_state read_byte(struct output *output, char *byte)
{
	if (*byte == '\033' || *byte == '\a' || *byte == CANCEL) {
		if (output->state == OUTPUT_IN_TEXT && output->copied.count < COPIED_MAX)
			list_add(&output->copied, output->hash);
		return *byte == '\033' ? OUTPUT_AFTER_ESCAPE : OUTPUT_PLAIN;
	}
	switch (output->state) {
	case OUTPUT_AFTER_ESCAPE:
		output->number = 0;
		return *byte == '['   ? OUTPUT_IN_MODE
		       : *byte == ']' ? OUTPUT_IN_COMMAND
				      : OUTPUT_PLAIN;
	case OUTPUT_IN_MODE:
	case OUTPUT_IN_COMMAND:
		return read_number(output, byte);
	case OUTPUT_IN_SELECTION:
		output->number = 1;
		output->hash = 0;
		return *byte == ';' ? OUTPUT_IN_TEXT : OUTPUT_IN_SELECTION;
	case OUTPUT_IN_TEXT:
		read_base64(output, *byte);
		if (*byte != '?')
			return OUTPUT_IN_TEXT;
		*byte = CANCEL;
		return OUTPUT_PLAIN;
	default:
		return OUTPUT_PLAIN;
	}
}

void output_read(struct output *output, char *bytes, size_t length)
{
	for (char *at = bytes, *end = bytes + length; at < end; at++) {
		if (output->state == OUTPUT_PLAIN && !(at = memchr(at, '\033', (size_t)(end - at))))
			return;
		output->state = read_byte(output, at);
	}
}
