/* The start of a connection: a TLS hello, or HTTP heads. */
#include <sys/param.h>

#include "fuzz/fuzz.h"
#include "net/gateway/inspect.h"
#include "net/gateway/upstream.h"

static bool permits(const struct destination *site, void *context)
{
	return site && text_equal(site->name, "a.example");
}

/* Offers the bytes as they might arrive, `step` at a time. Returns whether they were refused. */
static bool is_refused(const uint8_t *bytes, size_t length, size_t step)
{
	struct inspector inspector = { permits, .web_only = length % 2 };
	struct buffer passed = { 0 };
	bool refused = false;

	for (size_t at = 0; at < length && !refused; at += step)
		refused = !inspect(&inspector, (const char *)bytes + at, MIN(step, length - at),
				   &passed);
	assert(passed.length <= length &&
	       (!passed.length || !memcmp(passed.data, bytes, passed.length)));
	inspect_end(&inspector);
	free(passed.data);
	return refused;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	struct http_head head = { 0 };

	/* How the sender cuts its bytes into packets must not change the verdict. */
	assert(is_refused(bytes, length, length) == is_refused(bytes, length, 3));
	http_head_take(&head, (const char *)bytes, length);
	if (head.whole && head.method)
		free(upstream_rewrite(&head, NULL, &(struct net_target){ 0 }));
	http_head_free(&head);
	return 0;
}
