#include "ask/output.h"

#include <criterion/criterion.h>
#include <string.h>

/* A byte at a time, as a read may end anywhere. */
static char *shown(struct output *output, const char *text)
{
	char *bytes = text_copy(text);

	for (char *at = bytes; *at; at++)
		output_read(output, at, 1);
	return bytes;
}

Test(output, query_for_the_clipboard_is_cancelled_and_other_questions_are_not)
{
	struct output output = { 0 };

	cr_assert_str_eq(shown(&output, "\033]52;c;?\a\033]05\0012;;?\033\\"),
			 "\033]52;c;\030\a\033]05\0012;;\030\033\\");
	cr_assert_str_eq(shown(&output, "\033]11;?\a]52;c;?\033[?6n"),
			 "\033]11;?\a]52;c;?\033[?6n");
}

Test(output, text_that_was_copied_is_known_when_it_is_pasted)
{
	struct output output = { 0 };

	shown(&output, "\033]52;c;L2EvYi5wbmcK\a\033]52;p;eA==\033\\");
	cr_assert(output_has_copied(&output, "/a/b.png\r") && output_has_copied(&output, "x"));
	cr_assert_not(output_has_copied(&output, "/a/c.png"));
}

Test(output, alternate_screen_is_followed)
{
	struct output output = { 0 };

	shown(&output, "\033[?1049h\033[?25l");
	cr_assert(output.on_alternate);
	shown(&output, "\033[?1049l\033[?25h");
	cr_assert_not(output.on_alternate);
}
