#include "agent/pass.h"

#include "agent/stamp.h"
#include "base/file.h"
#include "base/path.h"

char *pass_entry(const struct pass *pass, enum side side, const char *path)
{
	auto_free char *whole = path_join(pass->roots[side], path);

	return stamp_entry(whole);
}

void place_look(const struct place *place, const char *name, struct stat status[2])
{
	for (int side = 0; side < 2; side++)
		if (fstatat(place->fds[side], name, &status[side], AT_SYMLINK_NOFOLLOW) < 0)
			status[side] = (struct stat){ 0 };
}
