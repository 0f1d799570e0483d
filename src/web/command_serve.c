/* dev-sandbox serve [stop] */
#include "cli/invocation.h"
#include "web/server.h"

int serve_command(struct invocation *invocation, struct error *err)
{
	const strings *words = &invocation->request.arguments;
	const setting_list *options = &invocation->options.all;
	struct web_server server;

	if (invocation_flags(invocation, "", err) < 0)
		return -1;
	if (options->count > invocation->standing_options)
		return error_set(
			err,
			"%s has no effect on the server; put it in a profile to have it in the sandboxes that the page starts",
			options->items[invocation->standing_options].origin);
	if (words->count == 1 && text_equal(*words->items, "stop")) {
		int stopped = server_stop(&invocation->host, err);

		if (stopped == 0)
			say("the server is not running");
		return stopped < 0 ? -1 : 0;
	}
	if (words->count)
		return invocation_misuse(invocation, err);
	if (server_start(&invocation->host, &server, err) < 0)
		return -1;
	print_line("http://%s:%u/%s/", server.host_name, server.port, server.secret);
	return 0;
}
