/* Paths as text. */
#include "base/path.h"

#include <criterion/criterion.h>

Test(path, a_directory_holds_only_what_follows_its_slash)
{
	cr_assert_str_eq(path_below("/a/b", "/"), "a/b");
	cr_assert_str_eq(path_below("/a/b", "/a"), "b");
	cr_assert_null(path_below("/ab", "/a"));
}

Test(path, a_name_of_one_letter_is_not_taken_for_the_root)
{
	cr_assert_str_eq(path_below("a/.envrc", "a"), ".envrc");
	cr_assert_null(path_below("app/.envrc", "a"));
}

Test(path, joining_to_nothing_stays_relative)
{
	cr_assert_str_eq(path_join("", "a"), "a");
	cr_assert_str_eq(path_join("/", "a"), "/a");
}
