#include "internet.h"

void internet(const char *options)
{
	sh_admin(text_format("python3 -BS \"$STAGE/tests/net/internet.py\" %s; "
			     "cp \"$STAGE\"/tests/net/{lib.sh,probe.py} /home/net/cert.pem .",
			     options));
}

void usual_internet(void)
{
	internet("");
}

const char *with_functions(const char *script)
{
	return text_format(". ./lib.sh; %s", script);
}
