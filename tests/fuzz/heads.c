/* The start of a connection: a TLS hello, or HTTP heads. */
#include "fuzz/fuzz.h"
#include "net/gateway/http.h"
#include "net/gateway/inspect.h"

static bool permits(const struct destination *site, void *context)
{
	return site && text_equal(site->name, "a.example");
}

/* Offers the bytes as they might arrive, `step` at a time. Returns whether they were refused. */
static bool is_refused(const uint8_t *bytes, size_t length, size_t step)
{
	struct inspector inspector = { permits, .web_only = length % 2 };
	size_t passed = 0;

	for (size_t arrived = 0; arrived < length;) {
		arrived = arrived + step < length ? arrived + step : length;

		ssize_t taken = inspect(&inspector, bytes + passed, arrived - passed);

		if (taken < 0)
			return true;
		passed += (size_t)taken;
		assert(passed <= arrived);
	}
	return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	size_t size = http_head_size((const char *)bytes, length);
	auto_free char *head = fuzz_text(bytes, size);
	struct destination to;

	/* How the sender cuts its bytes into packets must not change the verdict. */
	assert(is_refused(bytes, length, length) == is_refused(bytes, length, 3));
	if (!size || strlen(head) != size)
		return 0;
	http_status(head);
	http_parse_proxy_request(head, &to);
	free(http_rewrite(head, "http://a.example", ""));
	return 0;
}
