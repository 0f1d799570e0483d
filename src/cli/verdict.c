#include "cli/verdict.h"

#include "base/text.h"

void verdict_print(enum verdict_kind verdict, const char *subject, const char *format, ...)
{
	static const char *const words[] = { [WORKS] = "ok", [LACKS] = "note", [FAILS] = "FAIL" };
	va_list args;

	va_start(args, format);

	auto_free char *detail = text_vformat(format, args);

	va_end(args);
	print_line("%-5s %-*s%s", words[verdict], *detail ? 20 : 0, subject, detail);
}

bool verdict_of(int result, enum verdict_kind otherwise, const char *subject,
		const struct error *err)
{
	verdict_print(result < 0 ? otherwise : WORKS, subject, "%s", result < 0 ? err->text : "");
	return result >= 0;
}
