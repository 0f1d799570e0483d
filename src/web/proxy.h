/* Dev URLs: carries a connection for PORT.NAME.localhost to that port in that project's sandbox. */
#pragma once

#include "web/http.h"
#include "web/plan.h"

/* Serves the connection to its end, starting with `request`, whose host ends in ".localhost". */
void proxy_serve(const struct host *host, const struct web_server *server,
		 struct http_request *request);
