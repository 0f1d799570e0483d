#include "internet.h"

void internet(const char *options)
{
	sh_admin(text_format(". \"$STAGE/tests/net/lib.sh\"; make_internet %s", options));
}

void usual_internet(void)
{
	internet("");
}

const char *with_functions(const char *script)
{
	return text_format(". ./lib.sh; %s", script);
}
