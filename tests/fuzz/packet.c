/* Raw packets from the sandbox, and the answers made from them. */
#include "net/gateway/packet.h"

#include "fuzz/fuzz.h"

static void answer(const struct syn *syn, const uint8_t *bytes, size_t length)
{
	static struct packet packet;

	assert(syn->size <= sizeof syn->header && syn->size <= length);
	packet_repeat_syn(&packet, syn);
	packet_reset(&packet, syn);
	packet_unreachable(&packet, &syn->flow, syn, ENETUNREACH);
	packet_datagram(&packet, &syn->flow, bytes, length);
	assert(packet.size > length);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	struct syn bare = { 0 }, whole = { 0 };

	if (packet_parse_syn(bytes, length, &bare))
		answer(&bare, bytes, length);
	if (packet_parse_syn_v4(bytes, length, &whole))
		answer(&whole, bytes, length);
	return 0;
}
