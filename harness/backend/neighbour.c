/*
 * ibv_resolve_eth_l2_from_gid, and the host's list of interfaces as its witness. The destination is
 * the source, so the route is local, and no neighbour is probed.
 */
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netpacket/packet.h>
#include <string.h>

#include "harness/backend/answers.h"
#include "harness/backend/handlers.h"
#include "harness/backend/kernel.h"

#define IPV4_IN_GID 12

struct neighbour {
	uint8_t mac[ETHERNET_LL_SIZE];
	_Alignas(uint64_t) uint16_t vlan;
};

static uint64_t mac_number(const uint8_t *mac)
{
	uint64_t number = 0;

	for (size_t i = 0; i < ETHERNET_LL_SIZE; i++)
		number = number << 8 | mac[i];
	return number;
}

static bool has_gid(const struct ifaddrs *entry, const union ibv_gid *gid)
{
	const struct sockaddr_in6 *six = (const void *)entry->ifa_addr;
	const struct sockaddr_in *four = (const void *)entry->ifa_addr;
	struct in6_addr address;

	memcpy(&address, gid, sizeof(address));
	if (!entry->ifa_addr)
		return false;
	if (IN6_IS_ADDR_V4MAPPED(&address))
		return four->sin_family == AF_INET &&
		       !memcmp(&four->sin_addr, gid->raw + IPV4_IN_GID, sizeof(four->sin_addr));
	return six->sin6_family == AF_INET6 && IN6_ARE_ADDR_EQUAL(&six->sin6_addr, &address);
}

/* Returns as the questions of kernel.h do. An IPv6 address may be listed before it can be used. */
static int witness_interface(struct bf_backend *b, const struct ifaddrs *all,
			     const union ibv_gid *gid)
{
	const struct ifaddrs *owner = all;

	while (owner && !has_gid(owner, gid))
		owner = owner->ifa_next;
	if (!owner)
		return ENODEV;
	for (const struct ifaddrs *entry = all; entry; entry = entry->ifa_next) {
		const struct sockaddr_ll *link = (const void *)entry->ifa_addr;

		if (!link || link->sll_family != AF_PACKET || link->sll_halen != ETHERNET_LL_SIZE ||
		    strcmp(entry->ifa_name, owner->ifa_name) != 0)
			continue;
		WITNESS(b, neighbour_mac, mac_number(link->sll_addr));
		if (owner->ifa_addr->sa_family == AF_INET && (owner->ifa_flags & IFF_UP))
			return 0;
	}
	return NO_WITNESS;
}

void backend_resolve_eth_l2(struct bf_backend *b, const struct bf_record *call,
			    BF_UNUSED struct object *object)
{
	struct ibv_context *context = backend_named_context(b, call);
	struct neighbour *answer = backend_new_answer(b, 0);
	struct ibv_ah_attr address = {
		.grh.sgid_index = HAS(call, INDEX) ? GET(call, INDEX)
						   : b->devices->sides[BF_SIDE_LOCAL].gid.gid_index,
		.is_global = true,
		.port_num = GET(call, PORT_NUM),
	};
	struct ifaddrs *interfaces;
	int returned;

	backend_note_descriptors(b);
	ibv_query_gid(context, address.port_num, address.grh.sgid_index, &address.grh.dgid);
	returned = ibv_resolve_eth_l2_from_gid(context, &address, answer->mac, &answer->vlan);
	SET(b->reply, RESULT, returned < 0 ? -returned : returned);
	SET(b->reply, RETURNED, (int64_t)returned);
	if (!returned) {
		SET_MEMBER(b, neighbour_mac, mac_number(answer->mac));
		SET_MEMBER(b, neighbour_vlan, answer->vlan);
	}
	backend_look_beyond(b, END_OF(struct neighbour, vlan));
	if (!backend_has_witness(b) || getifaddrs(&interfaces))
		return;
	backend_kernel_agrees(b, witness_interface(b, interfaces, &address.grh.dgid));
	freeifaddrs(interfaces);
}
