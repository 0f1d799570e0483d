/* Package managers' settings, of which the sandbox can write its own copy; and command lines. */
#include "fuzz/fuzz.h"
#include "plan/targets.h"
#include "tools/helper/filter.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	const char *text = text_slice((const char *)bytes, length);
	struct filter filter = { text_split("*token* *passw*", " "),
				 text_split("cache env.*", " ") };

	for (enum entry_format format = FORMAT_LINES; format <= FORMAT_XML; format++) {
		file_entries own = entries_read(text, format),
			     host = filter_entries(&filter, text, format);
		file_entries merged = entries_merge(&host, &(file_entries){ 0 }, &own);

		assert(host.count <= own.count && merged.count >= own.count);
		free(entries_write(&merged));
	}
	targets_split(&(struct host){ .home = "/home" }, text, NULL, NULL);
	return 0;
}
