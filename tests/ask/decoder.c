#include "ask/decoder.h"

#include <criterion/criterion.h>

#include "base/text.h"

/* The keys in these bytes, with "#" for each byte of the clipboard. */
static char *keys_in(const char *bytes)
{
	struct decoder decoder = { 0 };
	struct buffer keys = { 0 };

	for (; *bytes; bytes++) {
		int typed = decoder_read(&decoder, (unsigned char)*bytes);

		if (typed < TYPED_NOTHING || typed == TYPED_CLIPBOARD_BYTE)
			buffer_format(&keys, "%c", typed < TYPED_NOTHING ? typed : '#');
	}
	return buffer_take(&keys);
}

Test(decoder, key_is_the_same_in_every_encoding)
{
	cr_assert_str_eq(keys_in("\036\033[54;5u\033[54:94;6u\033[94;133u\033[27;6;94~"),
			 "\036\036\036\036\036");
	cr_assert_str_eq(keys_in("\026\033[118;5u\033[27;5;118~\033[121u"), "\026\026\026y");
}

Test(decoder, releases_and_other_modifiers_are_no_keys)
{
	cr_assert_str_eq(keys_in("\033[118;5:3u\033[118;7u\033[118;6u\033y"), "");
}

Test(decoder, answers_reports_and_pastes_are_no_keys)
{
	cr_assert_str_eq(keys_in("\033[?1;2$y\x9b?1$y\xc2\x9b?1$y\033[118;5R\033[?5u"), "");
	cr_assert_str_eq(keys_in("\033[Myyy\033[M \xc2\xa0y\033P1$ry\033\\\033]ly\033\\n"), "n");
	cr_assert_str_eq(keys_in("\033[200~y\026\036\033[118;5u\033[201~n"), "n");
}

Test(decoder, clipboard_is_found_in_every_form_of_answer)
{
	cr_assert_str_eq(keys_in("\033]52;c;eA==\033\\a"), "######a");
	cr_assert_str_eq(keys_in("\x9d"
				 "52;;eA\x9c"
				 "a\xc2\x9d"
				 "52;;eA\xc2\x9c"
				 "b"),
			 "###a###b");
	cr_assert_str_eq(keys_in("\033[200~\033]52;;eA\033\\\033[M\033]5522;eA\033\\"), "#####");
}

Test(decoder, keys_after_escape_are_not_taken_for_the_clipboard)
{
	cr_assert_str_eq(keys_in("\033P52;vi\r\033X52;a"), "\r");
}

Test(decoder, text_beyond_ascii_starts_no_sequence)
{
	cr_assert_str_eq(keys_in("ś”Ý"
				 "52;a"),
			 "52;a");
}
