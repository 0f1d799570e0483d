/* With no room in the state, a change still does not stay in force. */
#include "guard/cases.h"

Test(guard_full, change_that_cannot_be_saved_is_renamed)
{
	sh_admin("mkdir ~/.local; mount -t tmpfs -o size=1m none ~/.local");
	assert_fails(G("repo; inside 'yes | head -c 2M >.mcp.json'"), "it was renamed to");
	assert_prints("test ! -e .mcp.json; cat held-*-.mcp.json.sample | wc -c", "2097152");
}
