/*
 * Linked into every sanitized program. A variable would not reach those that run in a sandbox, or
 * with an environment of their own.
 */

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
const char *__asan_default_options(void);

/* Settings and plans live until exit on purpose. */
const char *__asan_default_options(void)
{
	return "detect_leaks=0";
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
