#include "plan/net.h"

#include "base/file.h"
#include "plan/plan.h"

int plan_net(struct plan *plan, const struct settings *settings, struct error *err)
{
	bool host = text_equal(settings_text(settings, KEY_NET, NULL), "host");
	const char *hosts = host ? file_read_trusted("/etc/hosts", 64 << 20) : NULL;
	const char *resolver = host ? file_read_trusted("/etc/resolv.conf", 1 << 20) : NULL;

	plan->net.mode = host ? NET_HOST : NET_NONE;
	plan_add_file(plan, "/etc/hosts",
		      text_format("127.0.0.1 localhost %s\n::1 localhost\n%s", plan->hostname,
				  hosts ? hosts : ""),
		      "the network");
	plan_add_file(plan, "/etc/resolv.conf", resolver ? resolver : "", "the network");
	return 0;
}
