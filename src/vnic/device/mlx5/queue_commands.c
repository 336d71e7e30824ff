#include "src/vnic/device/mlx5/queue_commands.h"

#include "src/vnic/device/mlx5/attribute_commands.h"
#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/device/mlx5/rings.h"
#include "src/vnic/device/ports.h"
#include "src/vnic/device/qp.h"

#define CQC(offset) (0x80 + (offset))
#define CQC_STATUS CQC(0x00), 4
#define CQC_ENTRY_SIZE CQC(0x08), 3
#define CQC_IGNORE_OVERRUN CQC(0x0e), 1
#define CQC_COMPRESS CQC(0x11), 1
#define CQC_RECORD_UMEM CQC(0x20), 32
#define CQC_LOG_SIZE CQC(0x63), 5
#define CQC_UAR CQC(0x68), 24
#define CQC_PERIOD CQC(0x84), 12
#define CQC_COUNT CQC(0x90), 16
#define CQC_EQ CQC(0xa0), 32
#define CQC_CONSUMED CQC(0x148), 24
#define CQC_WRITTEN CQC(0x168), 24
#define CQC_RECORD_OFFSET CQC(0x1c0), 64
#define CQ_RING_OFFSET 0x280, 64
#define CQ_RING_UMEM 0x2c0, 32
#define CQ_OVERFLOWED 9

#define QP_HAS_EXTENSION 0x40, 1
#define QP_OPTIONS 0x80, 32
#define QPC(offset) (0xc0 + (offset))
#define QPC_STATE QPC(0x00), 4
#define QPC_LAG_PORT QPC(0x04), 4
#define QPC_SERVICE QPC(0x08), 8
#define QPC_DRAIN_ON_ERROR QPC(0x25), 1
#define QPC_PD QPC(0x28), 24
#define QPC_MTU QPC(0x40), 3
#define QPC_LOG_MAX_MESSAGE QPC(0x43), 5
#define QPC_LOG_RQ_SIZE QPC(0x49), 4
#define QPC_LOG_RQ_STRIDE QPC(0x4d), 3
#define QPC_NO_SQ QPC(0x50), 1
#define QPC_LOG_SQ_SIZE QPC(0x51), 4
#define QPC_DATA_IN_ORDER QPC(0x5a), 1
#define QPC_UAR QPC(0x68), 24
#define QPC_DOORBELL_MODE QPC(0x80), 2
#define QPC_USER_INDEX QPC(0x88), 24
#define QPC_REMOTE_QP QPC(0xa8), 24
#define PATH(offset) QPC(0xc0 + (offset))
#define QPC_PKEY_INDEX PATH(0x10), 16
#define QPC_LID PATH(0x30), 16
#define QPC_TIMEOUT PATH(0x40), 5
#define QPC_GID_INDEX PATH(0x48), 8
#define QPC_GID PATH(0x80)
#define QPC_UDP_PORT PATH(0x110), 16
#define QPC_PORT PATH(0x128), 8
#define QPC_LOG_READS QPC(0x388), 3
#define QPC_RETRIES QPC(0x38d), 3
#define QPC_RNR_RETRIES QPC(0x390), 3
#define QPC_SEND_PSN QPC(0x3c8), 24
#define QPC_SEND_CQ QPC(0x3e8), 24
#define QPC_LOG_SERVED_READS QPC(0x488), 3
#define QPC_REMOTE_READ QPC(0x490), 1
#define QPC_REMOTE_WRITE QPC(0x491), 1
#define QPC_REMOTE_ATOMIC QPC(0x492), 1
#define QPC_RNR_TIMER QPC(0x4a3), 5
#define QPC_RECEIVE_PSN QPC(0x4a8), 24
#define QPC_RECEIVE_CQ QPC(0x4e8), 24
#define QPC_RECORD_OFFSET QPC(0x500), 64
#define QPC_QKEY QPC(0x540), 32
#define QPC_RQ_KIND QPC(0x565), 3
#define QPC_SRQ QPC(0x568), 24
#define QPC_BLOCKS_TAKEN QPC(0x5a0), 16
#define QPC_RECEIVES_TAKEN QPC(0x5c0), 32
#define QPC_RECORD_UMEM QPC(0x720), 32
#define QP_RING_OFFSET 0x800, 64
#define QP_RING_UMEM 0x840, 32
#define QP_MORE_OPTIONS 0x840, 64
#define QP_EXTENSION_COPY 0x882, 1
#define QP_EXTENSION_STREAM 0x890, 16

#define OPTION_RIGHTS_SHIFT 1 /* read, atomic, write */
#define OPTION_QKEY (1U << 5)
#define OPTION_RNR_TIMER (1U << 6)
#define OPTION_DRAIN_ON_ERROR (1U << 11)
#define OPTION_LAG_PORT (1U << 15)
#define MORE_OPTION_RESET_STREAM (1U << 0)
#define MORE_OPTION_UDP_PORT (1U << 2)
#define MORE_OPTION_COPY (1U << 3)
#define RUNNING_OPTIONS                                                                            \
	(7U << OPTION_RIGHTS_SHIFT | OPTION_QKEY | OPTION_RNR_TIMER | OPTION_LAG_PORT)
#define RECORD_SIZE 8

enum {
	RQ_OWN,
	RQ_SHARED,
	RQ_NONE = 3
};

static const enum nic_transport transports[] = { NIC_RC, NIC_UC, NIC_UD };

/* Holds a UMEM, and returns the address of an aligned range within it, or 0. */
static uint64_t take_memory(struct mlx5_command *command, uint32_t umem_number, uint64_t offset,
			    uint64_t size, uint64_t alignment)
{
	struct nic_object *object = bf_mlx5_other(command->device, MLX5_ROLE_UMEM, umem_number);
	const struct mlx5_other *umem = object ? object->data : NULL;

	if (!umem || !umem->is_writable || size > umem->length || offset > umem->length - size ||
	    (umem->address + offset) % alignment)
		return 0;
	bf_nic_object_hold(command->object, object);
	return umem->address + offset;
}

static void *take_object(struct mlx5_command *command, enum nic_kind kind, uint32_t number)
{
	return bf_nic_object_hold(command->object, bf_nic_by_number(command->device, kind, number));
}

enum mlx5_status bf_mlx5_command_create_cq(struct mlx5_command *command)
{
	struct nic_device *device = command->device;
	uint32_t entry_size = 64 << bf_mlx5_get(command, CQC_ENTRY_SIZE);
	uint64_t entries = BF_BIT(bf_mlx5_get(command, CQC_LOG_SIZE)), ring, record;
	struct nic_cq *cq;

	if (entry_size > 128 || entries > BF_BIT(MLX5_LOG_MAX_CQ_SIZE) ||
	    bf_mlx5_get(command, CQC_COMPRESS))
		return MLX5_BAD_PARAMETER;
	if (bf_mlx5_get(command, CQC_EQ) - MLX5_FIRST_EQ >= device->vectors ||
	    !bf_mlx5_other(device, MLX5_ROLE_UAR, bf_mlx5_get(command, CQC_UAR)))
		return MLX5_BAD_RESOURCE;
	cq = bf_nic_object_new(command->device, NIC_CQ);
	if (!cq)
		return MLX5_LIMIT_EXCEEDED;
	command->object = &cq->object;
	ring = take_memory(command, bf_mlx5_get(command, CQ_RING_UMEM),
			   bf_mlx5_get(command, CQ_RING_OFFSET), entries * entry_size, 64);
	record = take_memory(command, bf_mlx5_get(command, CQC_RECORD_UMEM),
			     bf_mlx5_get(command, CQC_RECORD_OFFSET), RECORD_SIZE, RECORD_SIZE);
	if (!ring || !record || !bf_mlx5_start_cq(cq, ring, record, entries, entry_size))
		return MLX5_BAD_PARAMETER;
	((struct mlx5_cq *)cq->object.data)->ignores_overrun =
		bf_mlx5_get(command, CQC_IGNORE_OVERRUN);
	bf_mlx5_set(command, OUT_NUMBER, cq->object.number);
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_command_query_cq(struct mlx5_command *command)
{
	const struct nic_cq *cq = (const struct nic_cq *)command->object;
	const struct mlx5_cq *mlx5 = cq->object.data;

	bf_mlx5_set(command, CQC_STATUS, cq->overrun ? CQ_OVERFLOWED : 0);
	bf_mlx5_set(command, CQC_ENTRY_SIZE, mlx5->entry_size / 128);
	bf_mlx5_set(command, CQC_LOG_SIZE, bf_nic_order(cq->entries + 1));
	bf_mlx5_set(command, CQC_PERIOD, cq->moderation_period);
	bf_mlx5_set(command, CQC_COUNT, cq->moderation_count);
	bf_mlx5_set(command, CQC_CONSUMED,
		    bf_mlx5_read_record(command->object, mlx5->record, mlx5->consumed));
	bf_mlx5_set(command, CQC_WRITTEN, mlx5->written);
	return MLX5_OK;
}

static enum mlx5_status take_rings(struct mlx5_command *command, struct nic_qp *qp)
{
	struct mlx5_rings rings = { 0 };
	size_t receive_size;

	if (bf_mlx5_get(command, QPC_RQ_KIND) == RQ_OWN) {
		rings.receive_depth = BF_BIT(bf_mlx5_get(command, QPC_LOG_RQ_SIZE));
		rings.receive_stride = MLX5_SEGMENT << bf_mlx5_get(command, QPC_LOG_RQ_STRIDE);
	}
	if (!bf_mlx5_get(command, QPC_NO_SQ))
		rings.send_blocks = BF_BIT(bf_mlx5_get(command, QPC_LOG_SQ_SIZE));
	receive_size =
		bf_nic_round_up(rings.receive_depth * rings.receive_stride, MLX5_SEND_WQE_BB);
	rings.receive_ring = take_memory(
		command, bf_mlx5_get(command, QP_RING_UMEM), bf_mlx5_get(command, QP_RING_OFFSET),
		receive_size + rings.send_blocks * MLX5_SEND_WQE_BB, MLX5_SEND_WQE_BB);
	rings.record =
		take_memory(command, bf_mlx5_get(command, QPC_RECORD_UMEM),
			    bf_mlx5_get(command, QPC_RECORD_OFFSET), RECORD_SIZE, RECORD_SIZE);
	rings.send_ring = rings.receive_ring + receive_size;
	return rings.receive_ring && rings.record && bf_mlx5_start_qp(qp, &rings)
		       ? MLX5_OK
		       : MLX5_BAD_PARAMETER;
}

enum mlx5_status bf_mlx5_command_create_qp(struct mlx5_command *command)
{
	uint64_t service = bf_mlx5_get(command, QPC_SERVICE);
	uint64_t rq_kind = bf_mlx5_get(command, QPC_RQ_KIND);
	struct mlx5_qp *mlx5;
	struct nic_qp *qp;

	if (service >= BF_COUNT(transports) || bf_mlx5_get(command, QPC_DOORBELL_MODE) ||
	    (rq_kind != RQ_OWN && rq_kind != RQ_SHARED && rq_kind != RQ_NONE))
		return MLX5_BAD_PARAMETER;
	qp = bf_nic_object_new(command->device, NIC_QP);
	if (!qp)
		return MLX5_LIMIT_EXCEEDED;
	command->object = &qp->object;
	qp->transport = transports[service];
	qp->pd = take_object(command, NIC_PD, bf_mlx5_get(command, QPC_PD));
	qp->send_cq = take_object(command, NIC_CQ, bf_mlx5_get(command, QPC_SEND_CQ));
	qp->receive_cq = take_object(command, NIC_CQ, bf_mlx5_get(command, QPC_RECEIVE_CQ));
	if (rq_kind == RQ_SHARED)
		qp->srq = take_object(command, NIC_SRQ, bf_mlx5_get(command, QPC_SRQ));
	if (!qp->pd || !qp->send_cq || !qp->receive_cq || (rq_kind == RQ_SHARED && !qp->srq) ||
	    !bf_mlx5_other(qp->object.device, MLX5_ROLE_UAR, bf_mlx5_get(command, QPC_UAR)))
		return MLX5_BAD_RESOURCE;
	mlx5 = qp->object.data;
	mlx5->is_filled_by_hand = true;
	mlx5->user_index = bf_mlx5_get(command, QPC_USER_INDEX);
	mlx5->lacks_atomics = command->lacks & BF_VNIC_NO_ATOMICS;
	bf_mlx5_set(command, OUT_NUMBER, qp->object.number);
	return take_rings(command, qp);
}

/* `which` has a bit each for read, atomic and write. */
static void read_rights(const struct mlx5_command *command, unsigned which,
			struct ib_uverbs_modify_qp *request)
{
	unsigned changed = (which & 1 ? IBV_ACCESS_REMOTE_READ : 0) |
			   (which & 2 ? IBV_ACCESS_REMOTE_ATOMIC : 0) |
			   (which & 4 ? IBV_ACCESS_REMOTE_WRITE : 0);
	unsigned given = bf_mlx5_get(command, QPC_REMOTE_READ) * IBV_ACCESS_REMOTE_READ |
			 bf_mlx5_get(command, QPC_REMOTE_ATOMIC) * IBV_ACCESS_REMOTE_ATOMIC |
			 bf_mlx5_get(command, QPC_REMOTE_WRITE) * IBV_ACCESS_REMOTE_WRITE;

	request->attr_mask |= IBV_QP_ACCESS_FLAGS;
	request->qp_access_flags = (request->qp_access_flags & ~changed) | (given & changed);
}

static bool read_init(const struct mlx5_command *command, struct ib_uverbs_modify_qp *request)
{
	request->attr_mask |= IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_QKEY;
	request->port_num = bf_mlx5_get(command, QPC_PORT);
	request->pkey_index = bf_mlx5_get(command, QPC_PKEY_INDEX);
	read_rights(command, ~0U, request);
	return request->port_num == 1 && request->pkey_index < command->device->port.pkey_tbl_len;
}

static bool read_path(const struct mlx5_command *command, struct ib_uverbs_modify_qp *request)
{
	uint64_t log_reads = bf_mlx5_get(command, QPC_LOG_SERVED_READS);
	const struct nic_device *device = command->device;
	uint8_t gid[16];

	request->attr_mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
			      IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
	request->path_mtu = bf_mlx5_get(command, QPC_MTU);
	request->dest_qp_num = bf_mlx5_get(command, QPC_REMOTE_QP);
	request->rq_psn = bf_mlx5_get(command, QPC_RECEIVE_PSN);
	request->max_dest_rd_atomic = BF_BIT(log_reads);
	request->dest.port_num = 1;
	request->dest.dlid = bf_mlx5_get(command, QPC_LID);
	request->dest.sgid_index = bf_mlx5_get(command, QPC_GID_INDEX);
	memcpy(request->dest.dgid, command->input + QPC_GID / 8, sizeof(request->dest.dgid));
	return request->path_mtu >= IBV_MTU_256 && request->path_mtu <= IBV_MTU_4096 &&
	       log_reads <= MLX5_LOG_MAX_READS &&
	       bf_mlx5_get(command, QPC_LOG_MAX_MESSAGE) <= MLX5_LOG_MAX_MESSAGE &&
	       (!device->is_roce || bf_nic_gid(device, request->dest.sgid_index, gid));
}

static bool read_retries(const struct mlx5_command *command, struct ib_uverbs_modify_qp *request)
{
	request->attr_mask |= IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			      IBV_QP_MAX_QP_RD_ATOMIC;
	request->sq_psn = bf_mlx5_get(command, QPC_SEND_PSN);
	request->timeout = bf_mlx5_get(command, QPC_TIMEOUT);
	request->retry_cnt = bf_mlx5_get(command, QPC_RETRIES);
	request->rnr_retry = bf_mlx5_get(command, QPC_RNR_RETRIES);
	request->max_rd_atomic = BF_BIT(bf_mlx5_get(command, QPC_LOG_READS));
	return bf_mlx5_get(command, QPC_LOG_READS) <= MLX5_LOG_MAX_READS;
}

static void read_options(const struct mlx5_command *command, struct ib_uverbs_modify_qp *request)
{
	uint32_t options = bf_mlx5_get(command, QP_OPTIONS);

	read_rights(command, options >> OPTION_RIGHTS_SHIFT, request);
	request->qkey = bf_mlx5_get(command, QPC_QKEY);
	request->min_rnr_timer = bf_mlx5_get(command, QPC_RNR_TIMER);
	request->attr_mask |= (options & OPTION_QKEY ? IBV_QP_QKEY : 0) |
			      (options & OPTION_RNR_TIMER ? IBV_QP_MIN_RNR_TIMER : 0);
}

static void read_offloads(const struct mlx5_command *command, struct mlx5_qp *mlx5)
{
	if (bf_mlx5_get(command, QP_OPTIONS) & OPTION_DRAIN_ON_ERROR)
		mlx5->run.drains_on_error = bf_mlx5_get(command, QPC_DRAIN_ON_ERROR);
	if (bf_mlx5_get(command, QP_HAS_EXTENSION) &&
	    (bf_mlx5_get(command, QP_MORE_OPTIONS) & MORE_OPTION_COPY))
		mlx5->run.can_copy = bf_mlx5_get(command, QP_EXTENSION_COPY);
}

/* What only RTS to RTS can change. Nothing changes unless all of it is valid. */
static bool read_running(const struct mlx5_command *command,
			 struct ib_uverbs_modify_qp *request BF_UNUSED)
{
	struct nic_qp *qp = (struct nic_qp *)command->object;
	struct mlx5_qp *mlx5 = qp->object.data;
	uint64_t options = bf_mlx5_get(command, QP_OPTIONS);
	uint64_t more = bf_mlx5_get(command, QP_MORE_OPTIONS);
	uint64_t lag_port = bf_mlx5_get(command, QPC_LAG_PORT);
	bool has_path = qp->transport == NIC_RC || qp->transport == NIC_UC;

	if ((options & ~RUNNING_OPTIONS) ||
	    (more & ~(MORE_OPTION_RESET_STREAM | MORE_OPTION_UDP_PORT)))
		return false;
	if ((command->lacks & BF_VNIC_NO_LAG) &&
	    ((options & OPTION_LAG_PORT) || (more & MORE_OPTION_UDP_PORT)))
		return false;
	if (((options & OPTION_LAG_PORT) && lag_port - 1 >= MLX5_LAG_PORTS) ||
	    ((more & MORE_OPTION_UDP_PORT) && !has_path))
		return false;
	if ((more & MORE_OPTION_RESET_STREAM) &&
	    (!bf_mlx5_get(command, QP_HAS_EXTENSION) ||
	     !bf_nic_reset_stream(qp, bf_mlx5_get(command, QP_EXTENSION_STREAM))))
		return false;
	if (options & OPTION_LAG_PORT)
		mlx5->run.lag_port = lag_port;
	if (more & MORE_OPTION_UDP_PORT)
		mlx5->run.udp_port = bf_mlx5_get(command, QPC_UDP_PORT);
	return true;
}

static const struct change {
	enum mlx5_command_opcode opcode;
	enum ibv_qp_state from; /* unknown: any */
	enum ibv_qp_state to;
	bool (*read)(const struct mlx5_command *command, struct ib_uverbs_modify_qp *request);
} changes[] = {
	{ MLX5_RST2INIT_QP, IBV_QPS_RESET, IBV_QPS_INIT, read_init },
	{ MLX5_INIT2INIT_QP, IBV_QPS_INIT, IBV_QPS_INIT, NULL },
	{ MLX5_INIT2RTR_QP, IBV_QPS_INIT, IBV_QPS_RTR, read_path },
	{ MLX5_RTR2RTS_QP, IBV_QPS_RTR, IBV_QPS_RTS, read_retries },
	{ MLX5_RTS2RTS_QP, IBV_QPS_RTS, IBV_QPS_RTS, read_running },
	{ MLX5_SQERR2RTS_QP, IBV_QPS_SQE, IBV_QPS_RTS, NULL },
	{ MLX5_SQD2RTS_QP, IBV_QPS_SQD, IBV_QPS_RTS, NULL },
	{ MLX5_2ERR_QP, IBV_QPS_UNKNOWN, IBV_QPS_ERR, NULL },
	{ MLX5_2RST_QP, IBV_QPS_UNKNOWN, IBV_QPS_RESET, NULL },
};

enum mlx5_status bf_mlx5_command_modify_qp(struct mlx5_command *command)
{
	struct nic_qp *qp = (struct nic_qp *)command->object;
	struct ib_uverbs_modify_qp request = { .qp_access_flags = qp->attributes.qp_access_flags };
	struct mlx5_qp *mlx5 = qp->object.data;
	const struct change *change = changes;

	while (change->opcode != bf_mlx5_get(command, IN_OPCODE))
		change++;
	if (change->from != IBV_QPS_UNKNOWN && change->from != qp->state)
		return MLX5_BAD_QP_STATE;
	if (change->read && !change->read(command, &request))
		return MLX5_BAD_PARAMETER;
	read_options(command, &request);
	if (change->to == IBV_QPS_INIT)
		read_offloads(command, mlx5);
	if (change->to == IBV_QPS_RTR)
		mlx5->max_message = BF_BIT(bf_mlx5_get(command, QPC_LOG_MAX_MESSAGE));
	bf_nic_qp_store(qp, &request);
	bf_nic_qp_move(qp, change->to);
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_command_query_qp(struct mlx5_command *command)
{
	static const uint8_t states[] = {
		[IBV_QPS_RESET] = 0, [IBV_QPS_INIT] = 1, [IBV_QPS_RTR] = 2, [IBV_QPS_RTS] = 3,
		[IBV_QPS_SQE] = 4,   [IBV_QPS_SQD] = 5,	 [IBV_QPS_ERR] = 6,
	};
	const struct nic_qp *qp = (const struct nic_qp *)command->object;
	const struct mlx5_qp *mlx5 = qp->object.data;

	bf_mlx5_set(command, QPC_STATE, states[qp->state]);
	/* The kernel spreads QPs over the ports as they leave RESET. */
	if (qp->state != IBV_QPS_RESET && !(command->lacks & BF_VNIC_NO_LAG))
		bf_mlx5_set(command, QPC_LAG_PORT,
			    mlx5->run.lag_port ?: 1 + qp->object.number % MLX5_LAG_PORTS);
	bf_mlx5_set(command, QPC_UDP_PORT, mlx5->run.udp_port);
	bf_mlx5_set(command, QPC_DRAIN_ON_ERROR, mlx5->run.drains_on_error);
	bf_mlx5_set(command, QPC_PD, qp->pd ? qp->pd->object.number : 0);
	bf_mlx5_set(command, QPC_MTU, qp->attributes.path_mtu);
	bf_mlx5_set(command, QPC_DATA_IN_ORDER, true);
	bf_mlx5_set(command, QPC_USER_INDEX, mlx5->user_index);
	bf_mlx5_set(command, QPC_REMOTE_QP, qp->attributes.dest_qp_num);
	bf_mlx5_set(command, QPC_PORT, qp->attributes.port_num);
	bf_mlx5_set(command, QPC_SEND_PSN, qp->attributes.sq_psn);
	bf_mlx5_set(command, QPC_RECEIVE_PSN, qp->attributes.rq_psn);
	bf_mlx5_set(command, QPC_BLOCKS_TAKEN, mlx5->run.sent);
	bf_mlx5_set(command, QPC_RECEIVES_TAKEN, mlx5->run.received);
	return MLX5_OK;
}
