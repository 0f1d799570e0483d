/* libexec/dev-sandbox/backup: the commands that read and write archives. */
#include "cli/dispatch.h"

static const struct handler handlers[] = {
	{ "backup", backup_command },
	{ "restore", restore_command },
	{ 0 },
};

int main(int argc, char **argv)
{
	return dispatch(argv, handlers);
}
