#include "cli/shared/explain_net.h"

#include "base/json.h"

static const char *mode_of(const struct plan *plan)
{
	return plan->net.mode == NET_HOST ? "host" : "none";
}

void explain_net_print(const struct plan *plan)
{
	print_line("network   %s", mode_of(plan));
}

json_t *explain_net_json(const struct plan *plan)
{
	return json_pack("{s:s}", "mode", mode_of(plan));
}

int explain_net_destination(const struct plan *plan, const char *destination, bool json,
			    struct error *err)
{
	bool reachable = plan->net.mode == NET_HOST;

	if (json)
		json_print(json_pack("{s:o, s:b}", "destination", json_text(destination),
				     "reachable", reachable));
	else
		print_line("%s: %s, since the network is '%s'", destination,
			   reachable ? "reachable" : "refused", mode_of(plan));
	return 0;
}
