/* .sandbox.env */
#include "config/dotenv.h"

#include "config/source.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	setting_list variables = { 0 };
	auto_free char *text = NULL;
	struct error err;

	if (source_read(fuzz_file(bytes, length), "env", &text, &err) < 0 ||
	    dotenv_read(text, "env", &variables, &err) < 0)
		assert(text_after(err.text, "env:"));
	list_each (variable, &variables)
		assert(variable->key == KEY_ENV && *variable->name &&
		       !strchr(variable->name, '=') && variable->value);
	return 0;
}
