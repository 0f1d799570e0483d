/*
 * Tells keys from the rest of what a terminal sends: pasted text, mouse reports, and its answers to
 * queries. A sandbox can make the terminal send the last two, so they must never count as keys.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define CONTROL_KEY(letter) ((letter)&0x1f)

/* What a byte completes. A key below 128 stands for itself, however the terminal encoded it. */
enum {
	TYPED_ESCAPE = 0x1b,
	TYPED_LIST_KEY = CONTROL_KEY('^'),
	TYPED_NOTHING = 256,
	TYPED_UP,
	TYPED_DOWN,
	TYPED_PASTE_START,
	TYPED_PASTED_BYTE,
	TYPED_PASTE_END,
	/* It is a part of the clipboard's content, in the answer to a query. */
	TYPED_CLIPBOARD_BYTE,
};

enum decoder_state {
	DECODER_PLAIN,
	DECODER_AFTER_ESCAPE,
	DECODER_IN_SEQUENCE,
	DECODER_IN_STRING,
	DECODER_IN_CLIPBOARD,
};

/* Ready when zeroed. */
struct decoder {
	enum decoder_state state;
	bool pasting;
	/* How many bytes the current key or sequence has had, and the start of its parameters. */
	size_t length;
	char parameters[32];
	/* Bytes that are still to come of a UTF-8 character, and of an old-style mouse report. */
	int character_left, report_left;
	/* The last byte, and the one after the last escape. */
	unsigned char previous, introducer;
};

int decoder_read(struct decoder *decoder, unsigned char byte);
