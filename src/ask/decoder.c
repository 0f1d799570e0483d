/* The sequences are those of ECMA-48, xterm's modifyOtherKeys and kitty's keyboard protocol. */
#include "ask/decoder.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum {
	MODIFIER_SHIFT = 1,
	MODIFIER_CONTROL = 4,
	MODIFIER_LOCKS = 64 | 128,
	/* A program can have ESC X sent as the one character X plus this, in UTF-8 or not. */
	SHORT_ESCAPE = 0x40,
};

/* `modifiers` is ";N", where N is their sum plus one, perhaps with ":3" for a key's release. */
static int modified_key(long code, const char *modifiers)
{
	char *rest = NULL;
	long held = modifiers ? (strtol(modifiers + 1, &rest, 10) - 1) & ~MODIFIER_LOCKS : 0;

	if (code <= 0 || code > '~' || (rest && text_after(rest, ":3")))
		return TYPED_NOTHING;
	if ((code == '6' || code == '^') && (held & ~MODIFIER_SHIFT) == MODIFIER_CONTROL)
		return TYPED_LIST_KEY;
	if (held == MODIFIER_CONTROL && code >= 'a' && code <= 'z')
		return CONTROL_KEY((int)code);
	return held ? TYPED_NOTHING : (int)code;
}

static int end_sequence(struct decoder *decoder, unsigned char final)
{
	const char *parameters = decoder->parameters, *second = strchr(parameters, ';');

	decoder->state = DECODER_PLAIN;
	if (final == '~' && text_equal(parameters, decoder->pasting ? "201" : "200")) {
		decoder->pasting = !decoder->pasting;
		return decoder->pasting ? TYPED_PASTE_START : TYPED_PASTE_END;
	}
	if (decoder->pasting)
		return TYPED_NOTHING;
	if (!*parameters)
		decoder->report_left = final == 'M' ? 3 : final == 't' ? 2 : final == 'T' ? 6 : 0;
	if (final == 'u')
		return modified_key(strtol(parameters, NULL, 10), second);
	if (final == '~' && text_after(parameters, "27;"))
		return modified_key(strtol(strrchr(parameters, ';') + 1, NULL, 10), second);
	if ((final == 'A' || final == 'B') && !strstr(parameters, ":3"))
		return final == 'A' ? TYPED_UP : TYPED_DOWN;
	return TYPED_NOTHING;
}

static void add_parameter(struct decoder *decoder, unsigned char byte)
{
	size_t used = strlen(decoder->parameters);

	if (used + 1 < sizeof decoder->parameters)
		decoder->parameters[used] = (char)byte;
}

static int begin(struct decoder *decoder, unsigned char introducer)
{
	memset(decoder->parameters, 0, sizeof decoder->parameters);
	decoder->introducer = introducer;
	decoder->state = strchr("[O", introducer)      ? DECODER_IN_SEQUENCE
			 : strchr("]PX^_", introducer) ? DECODER_IN_STRING
						       : DECODER_PLAIN;
	return TYPED_NOTHING;
}

static bool is_short_escape(struct decoder *decoder, unsigned char byte)
{
	bool continues = (byte & 0xc0) == 0x80 && decoder->character_left;
	bool control = byte >= 0x80 && byte < 0xa0 && (!continues || decoder->previous == 0xc2);

	decoder->character_left = continues ? decoder->character_left - 1
					    : (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);
	decoder->previous = byte;
	return control;
}

static int read_printable(struct decoder *decoder, unsigned char byte)
{
	switch (decoder->state) {
	case DECODER_PLAIN:
		break;
	case DECODER_AFTER_ESCAPE:
		return begin(decoder, byte);
	case DECODER_IN_SEQUENCE:
		if (byte >= '@')
			return end_sequence(decoder, byte);
		add_parameter(decoder, byte);
		return TYPED_NOTHING;
	case DECODER_IN_STRING:
		add_parameter(decoder, byte);
		/* The second is kitty's. */
		if (decoder->introducer == ']' && (text_equal(decoder->parameters, "52;") ||
						   text_equal(decoder->parameters, "5522;")))
			decoder->state = DECODER_IN_CLIPBOARD;
		return TYPED_NOTHING;
	case DECODER_IN_CLIPBOARD:
		return byte < 0x80 ? TYPED_CLIPBOARD_BYTE : TYPED_NOTHING;
	}
	return decoder->pasting ? TYPED_PASTED_BYTE : byte < 0x80 ? byte : TYPED_NOTHING;
}

int decoder_read(struct decoder *decoder, unsigned char byte)
{
	if (decoder->report_left && byte >= ' ' && byte != ']' + SHORT_ESCAPE) {
		/* Each coordinate is a byte, or else a UTF-8 character. */
		decoder->report_left -= (byte & 0xc0) != 0x80;
		return TYPED_NOTHING;
	}
	decoder->report_left = 0;
	decoder->length = decoder->state == DECODER_PLAIN || byte < ' ' ? 1 : decoder->length + 1;
	if (is_short_escape(decoder, byte))
		return begin(decoder, byte - SHORT_ESCAPE);
	if (byte >= ' ')
		return read_printable(decoder, byte);
	/* A control character ends whatever came before it, so that no key is ever shut out. */
	decoder->state = byte == TYPED_ESCAPE ? DECODER_AFTER_ESCAPE : DECODER_PLAIN;
	return byte == TYPED_ESCAPE ? TYPED_NOTHING : decoder->pasting ? TYPED_PASTED_BYTE : byte;
}
