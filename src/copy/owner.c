#include "copy/owner.h"

#include <sched.h>

#include "base/identity.h"

int owner_become(const struct host *host)
{
	return unshare(CLONE_NEWUSER) < 0 ? -1 : identity_map(host->uid, host->gid);
}
