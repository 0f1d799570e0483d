#include "net/gateway/packet.h"

#include <errno.h>
#include <netinet/icmp6.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/ip_icmp.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <string.h>

/* What follows the IP header. The checksum in `header` is zero. */
struct segment {
	uint8_t protocol;
	size_t checksum_offset;
	const void *header, *data;
	size_t header_size, data_size;
};

bool flow_equal(const struct flow *a, const struct flow *b)
{
	return endpoint_equal(&a->from, &b->from) && endpoint_equal(&a->to, &b->to);
}

bool packet_parse_syn(const uint8_t *bytes, size_t length, struct syn *syn)
{
	struct tcphdr tcp;

	if (length < sizeof tcp)
		return false;
	memcpy(&tcp, bytes, sizeof tcp);
	syn->size = (size_t)tcp.th_off * 4;
	if (!tcp.syn || tcp.ack || tcp.rst || syn->size < sizeof tcp || syn->size > length)
		return false;
	/* Data in a SYN is left out. The sender repeats it, as for any server without Fast Open. */
	memcpy(syn->header, bytes, syn->size);
	memset(syn->header + offsetof(struct tcphdr, check), 0, sizeof tcp.check);
	syn->flow.from.port = ntohs(tcp.source);
	syn->flow.to.port = ntohs(tcp.dest);
	return true;
}

bool packet_parse_syn_v4(const uint8_t *bytes, size_t length, struct syn *syn)
{
	struct iphdr ip;

	if (length < sizeof ip)
		return false;
	memcpy(&ip, bytes, sizeof ip);

	size_t size = (size_t)ip.ihl * 4;

	syn->flow.from.address = address_from_bytes(AF_INET, &ip.saddr);
	syn->flow.to.address = address_from_bytes(AF_INET, &ip.daddr);
	return size >= sizeof ip && size <= length &&
	       packet_parse_syn(bytes + size, length - size, syn);
}

static uint32_t add_words(uint32_t sum, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i + 1 < size; i += 2)
		sum += (uint32_t)(bytes[i] << 8 | bytes[i + 1]);
	if (size % 2)
		sum += (uint32_t)(bytes[size - 1] << 8);
	return sum;
}

static uint16_t checksum(uint32_t sum)
{
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	/* All ones means the same as zero, which UDP reads as "none". */
	return htons(sum == 0xffff ? 0xffff : (uint16_t)~sum);
}

/* The kernel fills in the checksum of an IPv4 header. */
static size_t write_ip_header(uint8_t *out, const struct in6_addr *from, const struct in6_addr *to,
			      uint8_t protocol, size_t size)
{
	struct iphdr v4 = { .version = 4, .ihl = 5, .ttl = IPDEFTTL, .protocol = protocol };
	struct ip6_hdr v6 = { .ip6_src = *from, .ip6_dst = *to };

	if (address_family(to) == AF_INET) {
		v4.tot_len = htons((uint16_t)(sizeof v4 + size));
		memcpy(&v4.saddr, from->s6_addr + ADDRESS_V4_OFFSET, sizeof v4.saddr);
		memcpy(&v4.daddr, to->s6_addr + ADDRESS_V4_OFFSET, sizeof v4.daddr);
		memcpy(out, &v4, sizeof v4);
		return sizeof v4;
	}
	v6.ip6_vfc = 6 << 4;
	v6.ip6_plen = htons((uint16_t)size);
	v6.ip6_nxt = protocol;
	v6.ip6_hlim = IPDEFTTL;
	memcpy(out, &v6, sizeof v6);
	return sizeof v6;
}

static void build(struct packet *packet, const struct in6_addr *from, const struct in6_addr *to,
		  const struct segment *segment)
{
	size_t size = segment->header_size + segment->data_size;
	size_t start = write_ip_header(packet->bytes, from, to, segment->protocol, size);
	uint8_t *out = packet->bytes + start;
	uint32_t sum = 0;

	packet->to = *to;
	packet->size = start + size <= sizeof packet->bytes ? start + size : 0;
	if (!packet->size)
		return;
	memcpy(out, segment->header, segment->header_size);
	if (segment->data_size)
		memcpy(out + segment->header_size, segment->data, segment->data_size);
	if (segment->protocol != IPPROTO_ICMP) {
		sum = add_words(segment->protocol + (uint32_t)size, address_bytes(from),
				address_size(from));
		sum = add_words(sum, address_bytes(to), address_size(to));
	}

	uint16_t result = checksum(add_words(sum, out, size));

	memcpy(out + segment->checksum_offset, &result, sizeof result);
}

static struct segment tcp_segment(const void *header, size_t size)
{
	return (struct segment){ .protocol = IPPROTO_TCP,
				 .checksum_offset = offsetof(struct tcphdr, check),
				 .header = header,
				 .header_size = size };
}

void packet_repeat_syn(struct packet *packet, const struct syn *syn)
{
	struct segment segment = tcp_segment(syn->header, syn->size);

	build(packet, &syn->flow.from.address, &syn->flow.to.address, &segment);
}

void packet_reset(struct packet *packet, const struct syn *syn)
{
	struct tcphdr opening, reset = { .th_off = sizeof reset / 4, .th_flags = TH_RST | TH_ACK };
	struct segment segment = tcp_segment(&reset, sizeof reset);

	memcpy(&opening, syn->header, sizeof opening);
	reset.source = opening.dest;
	reset.dest = opening.source;
	reset.ack_seq = htonl(ntohl(opening.seq) + 1);
	build(packet, &syn->flow.to.address, &syn->flow.from.address, &segment);
}

static struct udphdr udp_header(const struct endpoint *from, const struct endpoint *to, size_t size)
{
	return (struct udphdr){ .source = htons(from->port),
				.dest = htons(to->port),
				.len = htons((uint16_t)(sizeof(struct udphdr) + size)) };
}

void packet_datagram(struct packet *packet, const struct flow *flow, const void *data, size_t size)
{
	struct udphdr udp = udp_header(&flow->to, &flow->from, size);
	struct segment segment = { IPPROTO_UDP, offsetof(struct udphdr, check),
				   &udp,	data,
				   sizeof udp,	size };

	build(packet, &flow->to.address, &flow->from.address, &segment);
}

static uint8_t unreachable_code(bool v4, int failure)
{
	/* The same in both families. */
	if (failure == ENETUNREACH)
		return ICMP_NET_UNREACH;
	if (failure == EHOSTUNREACH)
		return v4 ? ICMP_HOST_UNREACH : ICMP6_DST_UNREACH_ADDR;
	return v4 ? ICMP_PORT_UNREACH : ICMP6_DST_UNREACH_NOPORT;
}

void packet_unreachable(struct packet *packet, const struct flow *flow, const struct syn *syn,
			int failure)
{
	bool v4 = address_family(&flow->to.address) == AF_INET;
	struct udphdr udp = udp_header(&flow->from, &flow->to, 0);
	struct icmphdr icmp = { .type = v4 ? ICMP_DEST_UNREACH : ICMP6_DST_UNREACH,
				.code = unreachable_code(v4, failure) };
	/* The error quotes the packet that caused it, up to 8 bytes after the IP header. */
	uint8_t quote[sizeof(struct ip6_hdr) + sizeof udp];
	size_t start = write_ip_header(quote, &flow->from.address, &flow->to.address,
				       syn ? IPPROTO_TCP : IPPROTO_UDP, sizeof udp);
	struct segment segment = { .protocol = v4 ? IPPROTO_ICMP : IPPROTO_ICMPV6,
				   .checksum_offset = offsetof(struct icmphdr, checksum),
				   .header = &icmp,
				   .header_size = sizeof icmp,
				   .data = quote,
				   .data_size = start + sizeof udp };

	memcpy(quote + start, syn ? (const void *)syn->header : &udp, sizeof udp);
	build(packet, &flow->to.address, &flow->from.address, &segment);
}
