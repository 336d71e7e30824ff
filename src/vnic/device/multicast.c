#include "src/vnic/device/multicast.h"

#include "src/vnic/device/memory.h"
#include "src/vnic/device/ports.h"

#define FIRST_GROUP_LID 0xc000
#define PERMISSIVE_LID 0xffff

struct nic_membership {
	LIST_ENTRY(nic_membership) link;
	uint8_t gid[16];
	uint16_t lid;
};

static bool is_ipv4(const uint8_t gid[16])
{
	return bf_nic_is_blank(gid, 10) && gid[10] == 0xff && gid[11] == 0xff;
}

bool bf_nic_is_group_gid(const uint8_t gid[16])
{
	return is_ipv4(gid) ? gid[12] >> 4 == 0xe : gid[0] == 0xff;
}

bool bf_nic_is_group_lid(uint16_t lid)
{
	return lid >= FIRST_GROUP_LID && lid != PERMISSIVE_LID;
}

/* RFC 1112 and RFC 2464. */
void bf_nic_group_mac(const uint8_t gid[16], uint8_t mac[6])
{
	if (is_ipv4(gid))
		memcpy(mac, (uint8_t[]){ 0x01, 0x00, 0x5e, gid[13] & 0x7f, gid[14], gid[15] }, 6);
	else
		memcpy(mac, (uint8_t[]){ 0x33, 0x33, gid[12], gid[13], gid[14], gid[15] }, 6);
}

static struct nic_membership *find(const struct nic_qp *qp, const uint8_t gid[16], uint16_t lid,
				   bool with_any_lid)
{
	struct nic_membership *membership;

	LIST_FOREACH(membership, &qp->groups, link)
		if ((with_any_lid || membership->lid == lid) &&
		    !memcmp(membership->gid, gid, sizeof(membership->gid)))
			break;
	return membership;
}

static bool has_room(const struct nic_device *device, const uint8_t gid[16])
{
	uint32_t members = 0;
	struct nic_qp *qp;

	NIC_EACH(qp, NIC_QP)
		members += qp->object.device == device && find(qp, gid, 0, true);
	return members < device->attributes.base.max_mcast_qp_attach;
}

bool bf_nic_join_group(struct nic_qp *qp, const uint8_t gid[16], uint16_t lid)
{
	struct nic_membership *membership;

	if (find(qp, gid, lid, false))
		return true;
	if (!find(qp, gid, lid, true) && !has_room(qp->object.device, gid))
		return false;
	membership = bf_nic_alloc(sizeof(*membership));
	if (!membership)
		return false;
	memcpy(membership->gid, gid, sizeof(membership->gid));
	membership->lid = lid;
	LIST_INSERT_HEAD(&qp->groups, membership, link);
	return true;
}

static void leave(struct nic_membership *membership)
{
	LIST_REMOVE(membership, link);
	bf_nic_free(membership, sizeof(*membership));
}

bool bf_nic_leave_group(struct nic_qp *qp, const uint8_t gid[16], uint16_t lid)
{
	struct nic_membership *membership = find(qp, gid, lid, false);

	if (!membership)
		return false;
	leave(membership);
	return true;
}

void bf_nic_leave_groups(struct nic_qp *qp)
{
	while (!LIST_EMPTY(&qp->groups))
		leave(LIST_FIRST(&qp->groups));
}

bool bf_nic_gets_multicast(const struct nic_qp *qp, const struct nic_packet *packet)
{
	const struct nic_device *device = qp->object.device;
	const struct nic_destination *group = &packet->destination;

	if (!bf_nic_is_cabled_to(device, packet->source) || !group->has_grh ||
	    group->qp_num != NIC_MULTICAST_QP ||
	    (qp->blocks_loopback && device->address == packet->source &&
	     qp->object.number == packet->source_qp))
		return false;
	return find(qp, group->gid, group->lid, device->is_roce) ||
	       find(qp, group->gid, NIC_ANY_GROUP_LID, false);
}
