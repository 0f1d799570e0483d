/* The examples in README.md, docs/ and the manual pages work as they are printed. */
#include "support/world.h"

Test(examples, profiles_load)
{
	assert_runs("bash $STAGE/tests/manual/examples.sh profiles");
}

Test(examples, commands_run)
{
	/* Every other line runs. These are matched whole, so a changed one is run again. */
	put("~/not-run",
	    /* They need a package mirror. */
	    "dev-sandbox install libyaml-dev figlet\n"
	    "dev-sandbox -- figlet hello\n"
	    /* It needs a delegated cgroup; tests/limits makes one. */
	    "dev-sandbox --memory 8G --pids 2000 claude\n"
	    /* It asks on a terminal; it runs with --force after each block. */
	    "dev-sandbox destroy\n"
	    /* A synopsis, with placeholders. */
	    "dev-sandbox --project DIR --detach claude --remote-control "
	    "--remote-control-session-name-prefix NAME [--resume ID]\n");
	assert_runs("bash $STAGE/tests/manual/examples.sh commands ~/not-run");
}
