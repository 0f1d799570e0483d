/*
 * In nft's words, and likewise for ip6:
 *
 *   table ip gateway { chain gateway { type filter hook prerouting priority 0
 *           ip daddr != { LOOPBACK, OWN, MULTICAST } tproxy to :NET_GATEWAY_PORT } }
 *
 * The rule grants nothing. Without it a packet finds no socket, and there is no way out.
 */
#include "net/divert.h"

#include <netinet/in.h>

#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>

#include "base/memory.h"
#include "net/layout.h"
#include "net/netlink.h"

#define NAME "gateway"

struct expression {
	struct nlattr *element, *data;
};

static void put_number(struct netlink *batch, uint16_t type, uint32_t value)
{
	netlink_put_u32(batch, type, htonl(value));
}

static void put_value(struct netlink *batch, uint16_t type, const void *value, size_t size)
{
	struct nlattr *nest = netlink_nest(batch, type);

	netlink_put(batch, NFTA_DATA_VALUE, value, size);
	netlink_end(batch, nest);
}

static struct expression begin_expression(struct netlink *batch, const char *name)
{
	struct nlattr *element = netlink_nest(batch, NFTA_LIST_ELEM);

	netlink_put_text(batch, NFTA_EXPR_NAME, name);
	return (struct expression){ element, netlink_nest(batch, NFTA_EXPR_DATA) };
}

static void end_expression(struct netlink *batch, struct expression expression)
{
	netlink_end(batch, expression.data);
	netlink_end(batch, expression.element);
}

static void load_destination(struct netlink *batch, const struct layout *layout)
{
	struct expression payload = begin_expression(batch, "payload");

	put_number(batch, NFTA_PAYLOAD_DREG, NFT_REG_1);
	put_number(batch, NFTA_PAYLOAD_BASE, NFT_PAYLOAD_NETWORK_HEADER);
	put_number(batch, NFTA_PAYLOAD_OFFSET, layout->destination_offset);
	put_number(batch, NFTA_PAYLOAD_LEN, (uint32_t)address_size(&layout->own));
	end_expression(batch, payload);
}

/* Compares the first `size` bytes of the destination. */
static void require(struct netlink *batch, enum nft_cmp_ops relation, const void *value,
		    size_t size)
{
	struct expression comparison = begin_expression(batch, "cmp");

	put_number(batch, NFTA_CMP_SREG, NFT_REG_1);
	put_number(batch, NFTA_CMP_OP, relation);
	put_value(batch, NFTA_CMP_DATA, value, size);
	end_expression(batch, comparison);
}

static void hand_over(struct netlink *batch, uint8_t family)
{
	uint16_t port = htons(NET_GATEWAY_PORT);
	struct expression expression = begin_expression(batch, "immediate");

	put_number(batch, NFTA_IMMEDIATE_DREG, NFT_REG_1);
	put_value(batch, NFTA_IMMEDIATE_DATA, &port, sizeof port);
	end_expression(batch, expression);
	expression = begin_expression(batch, "tproxy");
	put_number(batch, NFTA_TPROXY_FAMILY, family);
	put_number(batch, NFTA_TPROXY_REG_PORT, NFT_REG_1);
	end_expression(batch, expression);
}

static void create(struct netlink *batch, enum nf_tables_msg_types type, uint8_t family)
{
	struct nfgenmsg header = { .nfgen_family = family };

	netlink_begin(batch, (uint16_t)(NFNL_SUBSYS_NFTABLES << 8 | type), NLM_F_CREATE, &header,
		      sizeof header);
}

static void add_table(struct netlink *batch, const struct layout *layout)
{
	bool v4 = layout->family == AF_INET;
	uint8_t family = v4 ? NFPROTO_IPV4 : NFPROTO_IPV6, first_multicast = v4 ? 224 : 0xff;
	struct in6_addr loopback = address_loopback(layout->family);
	struct nlattr *nest;

	create(batch, NFT_MSG_NEWTABLE, family);
	netlink_put_text(batch, NFTA_TABLE_NAME, NAME);

	create(batch, NFT_MSG_NEWCHAIN, family);
	netlink_put_text(batch, NFTA_CHAIN_TABLE, NAME);
	netlink_put_text(batch, NFTA_CHAIN_NAME, NAME);
	nest = netlink_nest(batch, NFTA_CHAIN_HOOK);
	put_number(batch, NFTA_HOOK_HOOKNUM, NF_INET_PRE_ROUTING);
	put_number(batch, NFTA_HOOK_PRIORITY, 0);
	netlink_end(batch, nest);

	create(batch, NFT_MSG_NEWRULE, family);
	netlink_put_text(batch, NFTA_RULE_TABLE, NAME);
	netlink_put_text(batch, NFTA_RULE_CHAIN, NAME);
	nest = netlink_nest(batch, NFTA_RULE_EXPRESSIONS);
	load_destination(batch, layout);
	require(batch, NFT_CMP_NEQ, address_bytes(&layout->own), address_size(&layout->own));
	require(batch, NFT_CMP_NEQ, address_bytes(&loopback), v4 ? 1 : sizeof loopback);
	require(batch, NFT_CMP_LT, &first_multicast, 1);
	hand_over(batch, family);
	netlink_end(batch, nest);
}

int divert_install(bool ipv6)
{
	struct nfgenmsg transaction = { .res_id = htons(NFNL_SUBSYS_NFTABLES) };
	auto_close int fd = netlink_open(NETLINK_NETFILTER);
	struct netlink batch = { 0 };

	if (fd < 0)
		return -1;
	netlink_begin(&batch, NFNL_MSG_BATCH_BEGIN, 0, &transaction, sizeof transaction);
	add_table(&batch, &layout_v4);
	if (ipv6)
		add_table(&batch, &layout_v6);
	netlink_begin(&batch, NFNL_MSG_BATCH_END, 0, &transaction, sizeof transaction);
	return netlink_call(fd, &batch, NULL, NULL);
}
