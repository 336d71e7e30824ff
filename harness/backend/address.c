/* Chooses each side's GID and the P_Key, and makes the addresses of AHs and paths. */
#include <arpa/inet.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>

#include "harness/backend/address.h"

#define MOST_GIDS 256
#define FULL_MEMBER 0x8000 /* of a P_Key; the other bits name the partition */

/* RoCE v2 over IPv4 works on most fabrics, a link-local address on few. 0 is no use at all. */
static unsigned gid_score(const struct ibv_gid_entry *entry)
{
	struct in6_addr address;

	memcpy(&address, &entry->gid, sizeof(address));
	if (IN6_IS_ADDR_UNSPECIFIED(&address))
		return 0;
	if (entry->gid_type == IBV_GID_TYPE_IB)
		return 1;
	return 1 + 3 * (entry->gid_type == IBV_GID_TYPE_ROCE_V2) + IN6_IS_ADDR_V4MAPPED(&address) +
	       !IN6_IS_ADDR_LINKLOCAL(&address);
}

static int by_score(const void *one, const void *other)
{
	const struct ibv_gid_entry *a = one, *b = other;

	return gid_score(a) != gid_score(b) ? (int)gid_score(b) - (int)gid_score(a)
					    : (int)a->gid_index - (int)b->gid_index;
}

static bool choose_gid(const struct devices *devices, struct side *side)
{
	struct ibv_gid_entry entries[MOST_GIDS];
	int wanted = devices->target.gid_index;
	int end = side->port.link_layer == IBV_LINK_LAYER_ETHERNET ? side->port.gid_tbl_len : 1;
	size_t count = 0, rank = devices->gid_rank;

	for (int i = BF_MAX(wanted, 0); i < (wanted < 0 ? BF_MIN(end, MOST_GIDS) : wanted + 1); i++)
		if (!ibv_query_gid_ex(side->context, devices->target.port, i, &entries[count], 0) &&
		    gid_score(&entries[count]))
			count++;
	qsort(entries, count, sizeof(*entries), by_score);
	if (rank < count)
		side->gid = entries[rank];
	return rank < count;
}

bool backend_choose_gids(struct devices *devices)
{
	return choose_gid(devices, &devices->sides[BF_SIDE_LOCAL]) &&
	       choose_gid(devices, &devices->sides[BF_SIDE_PEER]);
}

/* 0 if the table has no such entry. */
static uint16_t pkey_at(const struct devices *devices, enum bf_side side, int index)
{
	__be16 pkey;

	if (index >= devices->sides[side].port.pkey_tbl_len ||
	    ibv_query_pkey(devices->sides[side].context, devices->target.port, index, &pkey))
		return 0;
	return be16toh(pkey);
}

static bool names_partition(uint16_t pkey)
{
	return pkey & ~FULL_MEMBER;
}

/* A limited member cannot reach another, and so not itself. */
static bool connects_sides(const struct devices *devices, int index)
{
	uint16_t local = pkey_at(devices, BF_SIDE_LOCAL, index);
	uint16_t peer = pkey_at(devices, BF_SIDE_PEER, index);

	if (devices->far.info.device.name[0])
		peer = index < BF_TABLE_ENTRIES ? devices->far.port.pkeys[index] : 0;
	return names_partition(local) && (local & FULL_MEMBER) && local == peer;
}

int backend_choose_pkey(const struct devices *devices, struct bf_error *error)
{
	const struct bf_backend_target *target = &devices->target;

	if (target->pkey_index > 0 &&
	    !names_partition(pkey_at(devices, BF_SIDE_LOCAL, target->pkey_index)))
		return bf_fail(
			error, BF_EXIT_USAGE,
			"%s has no P_Key at index %d; leave out --pkey-index to have one picked",
			target->device, target->pkey_index);
	if (target->pkey_index >= 0)
		return target->pkey_index;
	for (int index = 0; index < devices->sides[BF_SIDE_LOCAL].port.pkey_tbl_len; index++)
		if (connects_sides(devices, index))
			return index;
	return 0;
}

/* All zeros if the table has no such entry. */
static union ibv_gid own_gid_at(const struct devices *devices, enum bf_side side, unsigned index)
{
	union ibv_gid gid = { 0 };

	if (index == devices->sides[side].gid.gid_index)
		return devices->sides[side].gid.gid;
	if (ibv_query_gid(devices->sides[side].context, devices->target.port, index, &gid))
		return (union ibv_gid){ 0 };
	return gid;
}

/* The only source of addresses, so traffic can go nowhere but to the named devices. */
struct port {
	unsigned lid, path_mask;
	union ibv_gid gid;
};

/* With the GID that was picked, or that at an index of its table. */
static struct port port_of(const struct bf_backend *b, enum bf_side side, const uint8_t *gid_index)
{
	const struct bf_port_address *far = &b->far_port;
	const struct side *own = &b->devices->sides[side];
	struct port port = { .lid = far->lid, .path_mask = BF_BIT(far->lmc % 8) - 1 };

	if (!backend_is_far(b, side))
		return (struct port){ own->port.lid, BF_BIT(own->port.lmc % 8) - 1,
				      gid_index ? own_gid_at(b->devices, side, *gid_index)
						: own->gid.gid };
	if (!gid_index || *gid_index < BF_TABLE_ENTRIES)
		memcpy(&port.gid, gid_index ? &far->gids[*gid_index] : &far->gid, sizeof(port.gid));
	return port;
}

struct ibv_ah_attr backend_chosen_address(const struct bf_backend *b, const struct bf_record *call,
					  const struct bf_address_fields *fields, enum bf_side from,
					  enum bf_side to)
{
	bool names_gid = bf_has(call, fields->sgid_index);
	uint8_t gid_index = names_gid ? bf_get(call, fields->sgid_index)
				      : b->devices->sides[from].gid.gid_index;
	struct port target = port_of(b, to, names_gid ? &gid_index : NULL);

	return (struct ibv_ah_attr){
		.grh = { .dgid = target.gid,
			 .flow_label = bf_get(call, fields->flow_label),
			 .sgid_index = gid_index,
			 .hop_limit = bf_has(call, fields->hop_limit)
					      ? bf_get(call, fields->hop_limit)
					      : BF_DEFAULT_HOP_LIMIT,
			 .traffic_class = bf_get(call, fields->traffic_class) },
		.dlid = target.lid | (GET(call, DLID_PATH_BITS) & target.path_mask),
		.sl = bf_get(call, fields->sl),
		.src_path_bits = bf_get(call, fields->path_bits),
		.static_rate = bf_get(call, fields->static_rate),
		.is_global = bf_has(call, fields->grh) ? bf_get(call, fields->grh)
						       : b->devices->global_route,
		.port_num = b->devices->target.port,
	};
}

union ibv_gid backend_group_gid(unsigned group)
{
	return (union ibv_gid){ .raw = { group ? 0xff : 0xfe, 0x12, 0x0b, 0xad, 0xf1,
					 0x0e, [15] = group } };
}

uint32_t backend_gid_digest(const union ibv_gid *gid)
{
	uint32_t digest = 0;

	for (size_t i = 0; i < sizeof(gid->raw); i++)
		digest = digest * 65599 + gid->raw[i];
	return digest;
}

void backend_report_address(struct bf_record *record, const struct bf_address_fields *fields,
			    const struct ibv_ah_attr *address)
{
	bf_set(record, fields->sl, address->sl);
	bf_set(record, fields->path_bits, address->src_path_bits);
	bf_set(record, fields->static_rate, address->static_rate);
	bf_set(record, fields->port, address->port_num);
	bf_set(record, fields->dlid, address->dlid);
	bf_set(record, fields->grh, address->is_global);
	if (!address->is_global)
		return;
	bf_set(record, fields->traffic_class, address->grh.traffic_class);
	bf_set(record, fields->flow_label, address->grh.flow_label);
	bf_set(record, fields->hop_limit, address->grh.hop_limit);
	bf_set(record, fields->sgid_index, address->grh.sgid_index);
	bf_set(record, fields->dgid, backend_gid_digest(&address->grh.dgid));
}

void backend_report_ends(const struct bf_backend *b, const struct ibv_ah_attr *address,
			 enum bf_side from, enum bf_side to)
{
	struct port source = port_of(b, from, &address->grh.sgid_index);
	struct port target = port_of(b, to, NULL);
	bool has_our_lid = (address->dlid & ~target.path_mask) == target.lid;
	bool has_our_gid = !memcmp(&address->grh.dgid, &target.gid, sizeof(target.gid));

	if (address->src_path_bits <= source.path_mask)
		SET(b->reply, SLID, source.lid | address->src_path_bits);
	SET(b->reply, DLID_PATH_BITS, address->dlid & target.path_mask);
	if (address->is_global && backend_gid_digest(&source.gid))
		SET(b->reply, SGID, backend_gid_digest(&source.gid));
	SET(b->reply, NEEDS_GRH, b->devices->global_route);
	SET(b->reply, IS_OURS,
	    (has_our_lid || !FEATURE(b, INFINIBAND)) && (has_our_gid || !address->is_global));
}

void backend_describe_port(const struct devices *devices, struct bf_port_address *port)
{
	const struct side *side = &devices->sides[BF_SIDE_LOCAL];

	port->link_layer = side->port.link_layer;
	port->lid = side->port.lid;
	port->sm_lid = side->port.sm_lid;
	port->lmc = side->port.lmc;
	port->needs_grh = devices->global_route;
	memcpy(&port->gid, &side->gid.gid, sizeof(port->gid));
	for (int i = 0; i < BF_TABLE_ENTRIES; i++) {
		union ibv_gid gid = { 0 };

		if (i < side->port.gid_tbl_len)
			gid = own_gid_at(devices, BF_SIDE_LOCAL, i);
		memcpy(&port->gids[i], &gid, sizeof(gid));
		port->pkeys[i] = pkey_at(devices, BF_SIDE_LOCAL, i);
	}
}

bool bf_backend_choose_gids(struct bf_backend *b, unsigned rank)
{
	b->devices->gid_rank = rank;
	return backend_choose_gids(b->devices);
}

void bf_backend_print_address(const struct bf_backend *b, FILE *out)
{
	static const char *const types[] = { "", "RoCE v1, ", "RoCE v2, " };
	const struct side *side = &b->devices->sides[BF_SIDE_LOCAL];
	int index = GET(&b->devices->info.device.limits, PKEY_INDEX);
	uint16_t pkey = pkey_at(b->devices, BF_SIDE_LOCAL, index);
	char address[INET6_ADDRSTRLEN];

	fprintf(out, "port %u", b->devices->target.port);
	if (b->devices->global_route)
		fprintf(out, ", GID %u (%s%s)", side->gid.gid_index,
			types[side->gid.gid_type % BF_COUNT(types)],
			inet_ntop(AF_INET6, &side->gid.gid, address, sizeof(address)));
	else if (side->port.lid)
		fprintf(out, ", LID %u", side->port.lid);
	if (index || (names_partition(pkey) && pkey != UINT16_MAX))
		fprintf(out, ", P_Key %d (%#06x, a %s member)", index, pkey,
			pkey & FULL_MEMBER ? "full" : "limited");
}
