/* Profiles, and the options in them. */
#include "config/ini.h"
#include "config/options.h"
#include "config/source.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	static const struct host host = { .home = "/home/u", .project = "/p" };
	setting_list settings = { 0 }, options = { 0 };
	auto_free char *text = NULL;
	struct error err;

	if (source_read(fuzz_file(bytes, length), "a.ini", &text, &err) < 0 ||
	    ini_read(text, "a.ini", &host, &settings, &err) < 0) {
		assert(text_after(err.text, "a.ini:"));
		return 0;
	}
	list_each (setting, &settings) {
		enum value_type type = keys[setting->key].type;

		if (setting->value && !setting->skipped &&
		    (type == VALUE_PATH || type == VALUE_LINK))
			assert(*setting->value == '/' && !strstr(setting->value, "/../"));
		if (setting->key == KEY_OPTIONS)
			options_read(&setting->words, &(struct value_place){ &host, "/p", true },
				     &options, &err);
	}
	return 0;
}
