/* libexec/dev-sandbox/packages: the command that unpacks packages. */
#include "cli/dispatch.h"

static const struct handler handlers[] = {
	{ "install", install_command },
	{ 0 },
};

int main(int argc, char **argv)
{
	return dispatch(argv, handlers);
}
