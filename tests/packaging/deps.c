/* What `make deps` asks a package manager for, on a machine that has nothing installed. */
#include "support/world.h"

static void assert_asks_for(const char *goals, const char *wanted)
{
	put("~/bin/dpkg-query", "#!/bin/sh\n");
	put("~/bin/apt-get", "#!/bin/sh\necho \"$@\"\n");
	put("~/bin/sudo", "#!/bin/sh\nexec \"$@\"\n");
	put("~/bin/apt-cache", "#!/bin/sh\nshift; printf 'Package: %s\\n' \"$@\"\n");
	assert_prints(text_format("chmod +x ~/bin/*; cd $STAGE/tests/flake; "
				  "make -sn BUILD=~/build %s | grep deps.sh >~/command; "
				  "PATH=~/bin:$PATH sh ~/command | "
				  "grep -owE 'chromium|gdb|libinih-dev' | xargs",
				  goals),
		      wanted);
}

Test(deps, installing_takes_nothing_that_only_tests_need)
{
	assert_asks_for("deps install", "libinih-dev");
	assert_asks_for("deps run", "libinih-dev");
}

Test(deps, alone_or_for_testing_it_takes_those_too)
{
	assert_asks_for("deps", "gdb libinih-dev");
	assert_asks_for("deps install test", "gdb libinih-dev");
}
