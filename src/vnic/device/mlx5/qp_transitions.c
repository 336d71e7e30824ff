#include "src/vnic/device/mlx5/qp_transitions.h"

#include "src/vnic/device/mlx5/attribute_commands.h"
#include "src/vnic/device/mlx5/qp_context.h"
#include "src/vnic/device/ports.h"
#include "src/vnic/device/qp.h"

#define OPTION_ALTERNATE_PATH (1U << 0)
#define OPTION_READ (1U << 1)
#define OPTION_ATOMIC (1U << 2)
#define OPTION_WRITE (1U << 3)
#define OPTION_PKEY_INDEX (1U << 4)
#define OPTION_QKEY (1U << 5)
#define OPTION_RNR_TIMER (1U << 6)
#define OPTION_MIGRATION (1U << 10)
#define OPTION_DRAIN_ON_ERROR (1U << 11)
#define OPTION_LAG_PORT (1U << 15)
#define MORE_OPTION_RESET_STREAM (1U << 0)
#define MORE_OPTION_UDP_PORT (1U << 2)
#define MORE_OPTION_COPY (1U << 3)
#define RUNNING_OPTIONS                                                                            \
	(OPTION_ALTERNATE_PATH | OPTION_READ | OPTION_ATOMIC | OPTION_WRITE | OPTION_QKEY |        \
	 OPTION_RNR_TIMER | OPTION_MIGRATION | OPTION_LAG_PORT)

static void read_rights(const struct mlx5_command *command, uint32_t options,
			struct ib_uverbs_modify_qp *request)
{
	unsigned changed = (options & OPTION_READ ? IBV_ACCESS_REMOTE_READ : 0) |
			   (options & OPTION_ATOMIC ? IBV_ACCESS_REMOTE_ATOMIC : 0) |
			   (options & OPTION_WRITE ? IBV_ACCESS_REMOTE_WRITE : 0);
	unsigned given = bf_mlx5_remote_rights(bf_mlx5_get(command, QPC_RIGHTS));

	request->attr_mask |= IBV_QP_ACCESS_FLAGS;
	request->qp_access_flags = (request->qp_access_flags & ~changed) | (given & changed);
}

static bool read_init(const struct mlx5_command *command, struct ib_uverbs_modify_qp *request)
{
	request->attr_mask |= IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_QKEY;
	request->port_num = bf_mlx5_get(command, PATH_PORT(QPC_PATH));
	read_rights(command, ~0U, request);
	return request->port_num == 1 &&
	       bf_mlx5_get(command, PATH_PKEY_INDEX(QPC_PATH)) < command->device->port.pkey_tbl_len;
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
	request->dest = bf_mlx5_get_path(command, QPC_PATH);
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
	request->timeout = bf_mlx5_get(command, PATH_TIMEOUT(QPC_PATH));
	request->retry_cnt = bf_mlx5_get(command, QPC_RETRIES);
	request->rnr_retry = bf_mlx5_get(command, QPC_RNR_RETRIES);
	request->max_rd_atomic = BF_BIT(bf_mlx5_get(command, QPC_LOG_READS));
	return bf_mlx5_get(command, QPC_LOG_READS) <= MLX5_LOG_MAX_READS;
}

static void read_alternate_path(const struct mlx5_command *command,
				struct ib_uverbs_modify_qp *request)
{
	request->attr_mask |= IBV_QP_ALT_PATH;
	request->alt_dest = bf_mlx5_get_path(command, QPC_ALTERNATE_PATH);
	request->alt_pkey_index = bf_mlx5_get(command, PATH_PKEY_INDEX(QPC_ALTERNATE_PATH));
	request->alt_port_num = bf_mlx5_get(command, PATH_PORT(QPC_ALTERNATE_PATH));
	request->alt_timeout = bf_mlx5_get(command, PATH_TIMEOUT(QPC_ALTERNATE_PATH));
}

static void read_options(const struct mlx5_command *command, struct ib_uverbs_modify_qp *request)
{
	uint32_t options = bf_mlx5_get(command, QP_OPTIONS);

	read_rights(command, options, request);
	if (options & OPTION_ALTERNATE_PATH)
		read_alternate_path(command, request);
	request->pkey_index = bf_mlx5_get(command, PATH_PKEY_INDEX(QPC_PATH));
	request->qkey = bf_mlx5_get(command, QPC_QKEY);
	request->min_rnr_timer = bf_mlx5_get(command, QPC_RNR_TIMER);
	request->path_mig_state = bf_mlx5_migration_state(bf_mlx5_get(command, QPC_MIGRATION));
	request->attr_mask |= (options & OPTION_PKEY_INDEX ? IBV_QP_PKEY_INDEX : 0) |
			      (options & OPTION_QKEY ? IBV_QP_QKEY : 0) |
			      (options & OPTION_RNR_TIMER ? IBV_QP_MIN_RNR_TIMER : 0) |
			      (options & OPTION_MIGRATION ? IBV_QP_PATH_MIG_STATE : 0);
}

static void agree_on_options(struct mlx5_command *command, struct mlx5_qp *mlx5)
{
	uint32_t offered = bf_mlx5_get(command, QP_ECE);

	if (offered)
		mlx5->connection_options = offered & MLX5_CONNECTION_OPTIONS;
	bf_mlx5_set(command, OUT_ECE, mlx5->connection_options);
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
		mlx5->run.udp_port = bf_mlx5_get(command, PATH_UDP_PORT(QPC_PATH));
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
	agree_on_options(command, mlx5);
	if (change->to == IBV_QPS_INIT)
		read_offloads(command, mlx5);
	if (change->to == IBV_QPS_RTR)
		mlx5->max_message = BF_BIT(bf_mlx5_get(command, QPC_LOG_MAX_MESSAGE));
	bf_nic_qp_store(qp, &request);
	bf_nic_qp_move(qp, change->to);
	return MLX5_OK;
}
