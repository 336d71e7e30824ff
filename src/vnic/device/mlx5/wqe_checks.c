#include "src/vnic/device/mlx5/wqe_checks.h"

#include "src/vnic/device/mlx5/wqe.h"
#include "src/vnic/device/multicast.h"
#include "src/vnic/device/ports.h"

#define FENCE_MASK 0xe0
#define CONTROL_FLAGS (FENCE_MASK | MLX5_WQE_CTRL_CQ_UPDATE | MLX5_WQE_CTRL_SOLICITED)
#define AV_RESERVED_ROUTING 0xb0000000U
#define AV_FORCE_LOOPBACK 0x80
#define FIRST_ROCE_PORT 0xc000

static uint8_t parity(const void *bytes, size_t length)
{
	uint8_t sum = 0;

	while (length--)
		sum ^= ((const uint8_t *)bytes)[length];
	return sum;
}

static const char *wrong_in_control(const struct nic_qp *qp,
				    const struct mlx5_wqe_ctrl_seg *control)
{
	const struct mlx5_qp *mlx5 = qp->object.data;
	uint32_t first = be32toh(control->opmod_idx_opcode);
	uint8_t fence = control->fm_ce_se & FENCE_MASK;

	if (first >> 24 && (first & 0xff) != MLX5_OPCODE_MMO)
		return "an opcode modifier";
	if (control->fm_ce_se & ~CONTROL_FLAGS)
		return "reserved flags";
	if (fence && fence != MLX5_WQE_CTRL_FENCE && fence != MLX5_WQE_CTRL_INITIATOR_SMALL_FENCE)
		return "an unknown fence mode";
	if (control->signature && !mlx5->rings.has_wqe_signatures)
		return "a signature, which its QP does not use";
	if (control->dci_stream_channel_id && qp->transport != NIC_DC_SEND)
		return "a stream, which only a DC initiator has";
	return NULL;
}

void bf_mlx5_check_control(struct nic_qp *qp, const uint8_t *wqe, size_t size)
{
	const struct mlx5_qp *mlx5 = qp->object.data;
	const char *wrong = wrong_in_control(qp, (const void *)wqe);
	uint32_t blocks = mlx5->rings.send_blocks;
	bool wraps = size > (blocks - mlx5->run.sent % blocks) * MLX5_SEND_WQE_BB;

	if (wrong)
		MLX5_COMPLAIN(qp, "wqe.control", "the WQE at block %u has %s", mlx5->run.sent,
			      wrong);
	else if (mlx5->rings.has_wqe_signatures && parity(wqe, size) != 0xff)
		MLX5_COMPLAIN(qp, wraps ? "wqe.wrapped_signature" : "wqe.signature",
			      "the WQE at block %u, of %zu bytes, has a wrong signature",
			      mlx5->run.sent, size);
}

/* Odd GIDs are of RoCE v2, whose UDP port takes the LID's place. */
static const char *wrong_in_roce_address(const struct mlx5_wqe_av *av,
					 const struct nic_destination *destination)
{
	uint16_t port = be16toh(av->rlid);
	uint8_t mac[sizeof(av->rmac)];

	if (bf_nic_is_group_gid(av->rgid))
		bf_nic_group_mac(av->rgid, mac);
	else
		bf_nic_mac(destination->address, mac);
	if (memcmp(mac, av->rmac, sizeof(mac)) != 0)
		return "a MAC that is not its GID's";
	if ((be32toh(av->grh_gid_fl) & MLX5_AV_HAS_GRH) || av->fl_mlid || (av->stat_rate_sl & 1))
		return "bits that only InfiniBand has";
	if (destination->gid_index % 2 == 0)
		return port ? "a UDP port, which RoCE v1 lacks" : NULL;
	if (port < FIRST_ROCE_PORT)
		return "a UDP port below those of RoCE";
	if (destination->flow_label && port != ibv_flow_label_to_udp_sport(destination->flow_label))
		return "a UDP port that is not its flow label's";
	return NULL;
}

static const char *wrong_in_address(const struct nic_qp *qp, const struct mlx5_wqe_av *av,
				    const struct nic_destination *destination)
{
	if (!(be32toh(av->dqp_dct) & MLX5_EXTENDED_UD_AV))
		return "the mark of a short one";
	if ((be32toh(av->grh_gid_fl) & AV_RESERVED_ROUTING) || (av->fl_mlid & AV_FORCE_LOOPBACK) ||
	    !bf_nic_is_blank(av->reserved0, sizeof(av->reserved0)) ||
	    (qp->transport == NIC_UD && av->key.qkey.reserved))
		return "reserved bits set";
	return qp->object.device->is_roce ? wrong_in_roce_address(av, destination) : NULL;
}

void bf_mlx5_check_address(struct nic_qp *qp, const struct mlx5_wqe_av *av,
			   const struct nic_destination *destination)
{
	const char *wrong = wrong_in_address(qp, av, destination);

	if (wrong)
		MLX5_COMPLAIN(qp, "wqe.address", "the address of the WQE at block %u has %s",
			      ((const struct mlx5_qp *)qp->object.data)->run.sent, wrong);
}

/*
 * The signature covers the segments, the QP's number and an index. No document says more, so this
 * takes what libmlx5 does as right: the index may be that of an earlier receive of the same post,
 * and the list's end may be covered.
 */
void bf_mlx5_check_receive_signature(struct nic_qp *qp, const struct mlx5_wqe_data_seg *wqe,
				     uint32_t sge_count)
{
	const struct mlx5_qp *mlx5 = qp->object.data;
	uint8_t end = parity(&(uint32_t){ MLX5_INVALID_LKEY }, sizeof(uint32_t));
	uint8_t of_index = ~parity(wqe, (sge_count + 1) * MLX5_SEGMENT) ^
			   parity(&qp->object.number, sizeof(qp->object.number));

	for (uint32_t back = 0; back < mlx5->rings.receive_depth; back++) {
		uint8_t expected =
			parity(&(uint16_t){ mlx5->run.received - back }, sizeof(uint16_t));

		if (of_index == expected || (of_index ^ end) == expected)
			return;
	}
	MLX5_COMPLAIN(qp, "wqe.signature", "receive %u has a wrong signature", mlx5->run.received);
}
