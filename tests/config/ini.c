/* Reading profiles. */
#include "config/ini.h"

#include <string.h>

#include "support/world.h"

static const struct host host = { .home = "/home/u", .project = "/home/u/p" };
static struct error err;

static struct setting only(const char *text)
{
	setting_list list = { 0 };

	cr_assert(ini_read(text, "a.ini", &host, &list, &err) == 0, "%s", err.text);
	cr_assert_eq(list.count, 1);
	return list.items ? *list.items : (struct setting){ 0 };
}

static void assert_value(const char *text, const char *value)
{
	cr_assert(text_equal(only(text).value, value), "%.200s", text);
}

static void assert_refused(const char *text, const char *message)
{
	setting_list list = { 0 };

	cr_assert(ini_read(text, "a.ini", &host, &list, &err) < 0, "%s", text);
	cr_assert(strstr(err.text, message), "%s", err.text);
}

Test(ini, long_value_arrives_whole)
{
	const char *value = text_format("%0100000d", 7);

	assert_value(text_format("[env]\nA = %s\n", value), value);
	assert_refused(text_format("[env]\nA = %s%s\n", value, value),
		       "a.ini:2: A: the value is longer");
}

Test(ini, case_indentation_and_comments_do_not_matter)
{
	assert_value("; note\n  [ Mounts ] # note\n\t  RO: /data  ; note\n", "/data");
	assert_value("[PASS_ENV]\nName=Token\n", "Token");
	assert_value("[sandbox]\nhome = \"Ephemeral\"\n", "ephemeral");
	cr_assert_eq(only("[sandbox]\nnested = TRUE\n").number, 1);
	cr_assert_eq(only("[sandbox]\nnested = off\n").number, 0);
}

Test(ini, quotes_keep_a_value_intact)
{
	assert_value("[env]\nA = \" a ; b\\n\\\"\" ; note\n", " a ; b\n\"");
	assert_value("[env]\nA = '$HOME\\n'\n", "$HOME\\n");
	assert_value("[env]\nA = \"a\" b\n", "\"a\" b");
	assert_value("[env]\nA = a;b#c=d:e\n", "a;b#c=d:e");
	assert_value("[env]\nA =\n", "");
	assert_value("[env]\nA\xc2\xa0=\xc2\xa0x\xc2\xa0\n", "x");
	assert_value("[mounts]\nro = \"/a -> /b\"\n", "/a");
	assert_value("[mounts]\nro = 'a -> b' -> \"/c d\"\n", "/home/u/p/a -> b");
	cr_assert(text_equal(only("[mounts]\nro = 'a -> b' -> \"/c d\"\n").second, "/c d"));
}

Test(ini, what_could_be_read_two_ways_is_refused)
{
	assert_refused("[env]\nA = a ; b\n", "a.ini:2: A: '; b' could be a comment");
	assert_refused("[env]\nA = \"a\n", "a quote is not closed");
	assert_refused("[pass-env]\nname = A, B\n", "give each by itself");
	assert_refused("[mounts]\nro = /a\n  /b\n", "a.ini:3: expected");
}

Test(ini, unknown_names_get_the_line_and_the_nearest)
{
	assert_refused("[sandbox]\n\nhostnme = a\n",
		       "a.ini:3: unknown key 'hostnme' in [sandbox]; did you mean 'hostname'?");
	assert_refused("[mount]\nro = a\n", "did you mean [mounts]?");
	assert_refused("[sandbox]\nro = a\n", "belongs under [mounts]");
	assert_refused("[sandbox]\nhome = kept\n", "not one of persistent|ephemeral");
	assert_refused("[env]\nA-B = c\n", "not a variable's name");
}

Test(ini, paths_expand_and_an_unset_variable_is_never_empty)
{
	setenv("SET", "/set", 1);
	assert_value("[mounts]\nro = ~/a/../b/\n", "/home/u/b");
	assert_value("[mounts]\nro = ${SET}x/$HOME/$$\n", "/setx/home/u/$");
	assert_value("[mounts]\nro = ${UNSET:-~/.cache}/a\n", "/home/u/.cache/a");
	cr_assert(text_equal(only("[mounts]\nrw = $UNSET/etc\n").skipped, "$UNSET is not set"));
	assert_refused("[mounts]\nro = ${SET\n", "cannot expand");
}

Test(ini, command_is_split_like_a_shells)
{
	strings words = only("[sandbox]\ncommand = ~/a 'b c' d\\ e \"\" ; note\n").words;
	struct buffer joined = { 0 };

	list_each (word, &words)
		buffer_format(&joined, "[%s]", *word);
	cr_assert(text_equal(joined.data, "[/home/u/a][b c][d e][]"));
	cr_assert_eq(only("[sandbox]\ncommand = \"a --b\"\n").words.count, 2);
}
