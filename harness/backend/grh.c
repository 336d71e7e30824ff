/* Reads the GRH of a UD receive into the fields of its completion. */
#include <endian.h>
#include <netinet/ip.h>
#include <string.h>

#include "harness/backend/address.h"

#define IPV6 6
#define FLOW_LABEL_BITS 20
#define MAPPED_PREFIX [10] = 0xff, [11] = 0xff /* of a GID that holds an IPv4 address */

void backend_expect_grh(struct bf_backend *b, const struct bf_packed_request *receive)
{
	struct grh_place *place = &b->grhs[receive->wr_id % BF_COUNT(b->grhs)];

	*place = (struct grh_place){ receive->wr_id, 0 };
	for (size_t i = 0; i < receive->field_count; i++)
		if (receive->fields[i].field == BF_F_GRH_AT)
			place->address = receive->fields[i].value;
}

static uint32_t mapped_digest(uint32_t address)
{
	union ibv_gid gid = { .raw = { MAPPED_PREFIX } };

	memcpy(gid.raw + sizeof(gid) - sizeof(address), &address, sizeof(address));
	return backend_gid_digest(&gid);
}

void backend_report_grh(const struct bf_backend *b, struct bf_record *completion)
{
	const struct grh_place *place = &b->grhs[GET(completion, WR_ID) % BF_COUNT(b->grhs)];
	struct ibv_grh grh;
	struct iphdr ip;
	uint32_t first;

	if (place->wr_id != GET(completion, WR_ID) || !place->address)
		return;
	memcpy(&grh, (void *)(uintptr_t)place->address, sizeof(grh));
	/* Over IPv4, RoCE has its header in the second half, and leaves the first undefined. */
	memcpy(&ip, (char *)(&grh + 1) - sizeof(ip), sizeof(ip));
	first = be32toh(grh.version_tclass_flow);
	if (FEATURE(b, ROCE) && ip.version == IPVERSION && ip.ihl == sizeof(ip) / 4 &&
	    ip.protocol == IPPROTO_UDP) {
		SET(completion, TRAFFIC_CLASS, ip.tos);
		SET(completion, HOP_LIMIT, ip.ttl);
		SET(completion, SGID, mapped_digest(ip.saddr));
		SET(completion, DGID, mapped_digest(ip.daddr));
	} else if (first >> 28 == IPV6) {
		SET(completion, TRAFFIC_CLASS, (uint8_t)(first >> FLOW_LABEL_BITS));
		SET(completion, FLOW_LABEL, first % BF_BIT(FLOW_LABEL_BITS));
		SET(completion, HOP_LIMIT, grh.hop_limit);
		SET(completion, SGID, backend_gid_digest(&grh.sgid));
		SET(completion, DGID, backend_gid_digest(&grh.dgid));
	}
}
