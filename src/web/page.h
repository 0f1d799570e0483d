/* The page: who may have it, and what is at which path below its secret. */
#pragma once

#include "web/http.h"
#include "web/plan.h"

void page_serve(const struct host *host, const struct web_server *server,
		struct http_request *request);
