/* The commands that create, connect and query DevX objects, each with one field to mutate. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "harness/backend/providers/mlx5/mlx5.h"
#include "harness/trace/prm.h"

#define DOORBELL_BYTES 64
#define LOG_LONGEST_MESSAGE 30
#define ROCE_V2_FIRST_PORT 0xc000

struct place {
	unsigned offset, width;
};

static const struct place cq_fields[] = {
	[BF_COMMAND_OPCODE] = { PRM_OPCODE },
	[BF_COMMAND_OP_MOD] = { PRM_OP_MOD },
	[BF_COMMAND_LOG_SIZE] = { CQC_LOG_SIZE },
	[BF_COMMAND_CQE_SIZE] = { CQC_CQE_SIZE },
	[BF_COMMAND_EQN] = { CQC_EQN },
	[BF_COMMAND_UAR_PAGE] = { CQC_UAR_PAGE },
	[BF_COMMAND_UMEM_ID] = { CQ_UMEM },
	[BF_COMMAND_DOORBELL_OFFSET] = { CQC_DOORBELL_OFFSET },
	[BF_COMMAND_LOG_MSG_MAX] = { 0, 0 },
};

static const struct place qp_fields[] = {
	[BF_COMMAND_OPCODE] = { PRM_OPCODE },
	[BF_COMMAND_OP_MOD] = { PRM_OP_MOD },
	[BF_COMMAND_LOG_SIZE] = { QPC_LOG_SQ_SIZE },
	[BF_COMMAND_LOG_RQ_SIZE] = { QPC_LOG_RQ_SIZE },
	[BF_COMMAND_LOG_RQ_STRIDE] = { QPC_LOG_RQ_STRIDE },
	[BF_COMMAND_SERVICE_TYPE] = { QPC_SERVICE_TYPE },
	[BF_COMMAND_PD] = { QPC_PD },
	[BF_COMMAND_CQN] = { QPC_SEND_CQN },
	[BF_COMMAND_UAR_PAGE] = { QPC_UAR_PAGE },
	[BF_COMMAND_UMEM_ID] = { QP_UMEM },
	[BF_COMMAND_DOORBELL_OFFSET] = { QPC_DOORBELL_OFFSET },
	[BF_COMMAND_PORT] = { PATH_PORT },
	[BF_COMMAND_MTU] = { QPC_MTU },
	[BF_COMMAND_LOG_MSG_MAX] = { QPC_LOG_MSG_MAX },
};

/* Applies the program's mutation, and returns the length to pass. */
static size_t mutate(uint32_t *command, size_t words, const struct place *fields,
		     const struct bf_record *call)
{
	const struct place *place = &fields[GET(call, COMMAND_FIELD)];

	if (GET(call, COMMAND_FIELD) == BF_COMMAND_LENGTH)
		return BF_MIN(GET(call, COMMAND_VALUE), PRM_LONG_WORDS * sizeof(*command));
	if (place->width)
		prm_set(command, place->offset, place->width, GET(call, COMMAND_VALUE));
	return words * sizeof(*command);
}

static unsigned log_above(uint64_t number)
{
	return number > 1 ? 64 - __builtin_clzll(number - 1) : 0;
}

static void *zeroed(struct bf_backend *b, size_t bytes, size_t alignment)
{
	void *memory = bf_arena_take(&b->rings, bytes, alignment);

	if (!memory) {
		b->reply->text = "the program needs more DevX rings than the executor keeps";
		errno = ENOMEM;
		return NULL;
	}
	return memset(memory, 0, bytes);
}

/* The program cannot name the UMEM, so a failure that was injected here gets a second try. */
static void deregister(struct mlx5dv_devx_umem *umem)
{
	if (umem && mlx5dv_devx_umem_dereg(umem))
		mlx5dv_devx_umem_dereg(umem);
}

static void release(const struct devx_memory *memory)
{
	int cause = errno;

	deregister(memory->doorbell_umem);
	deregister(memory->ring_umem);
	errno = cause;
}

static bool provide(struct bf_backend *b, const struct object *object, struct devx_memory *memory,
		    size_t bytes)
{
	struct ibv_context *context = backend_context(b, object->side);

	memory->ring = zeroed(b, bytes, getpagesize());
	memory->doorbells = zeroed(b, DOORBELL_BYTES, getpagesize());
	if (!memory->ring || !memory->doorbells)
		return false;
	memory->ring_umem =
		mlx5dv_devx_umem_reg(context, memory->ring, bytes, IBV_ACCESS_LOCAL_WRITE);
	if (memory->ring_umem)
		memory->doorbell_umem = mlx5dv_devx_umem_reg(
			context, memory->doorbells, DOORBELL_BYTES, IBV_ACCESS_LOCAL_WRITE);
	if (!memory->doorbell_umem)
		release(memory);
	return memory->doorbell_umem;
}

static void *create(struct bf_backend *b, const struct object *object, const uint32_t *command,
		    size_t length, uint32_t *number)
{
	uint32_t answer[PRM_SHORT_WORDS] = { 0 };
	void *handle = mlx5dv_devx_obj_create(backend_context(b, object->side), command, length,
					      answer, sizeof(answer));

	if (!handle)
		release(object->own);
	*number = prm_get(answer, PRM_NUMBER);
	return handle;
}

static int destroy(struct object *object)
{
	int returned = mlx5dv_devx_obj_destroy(object->handle);

	if (!returned)
		release(object->own);
	return returned;
}

/* The kernel resolves a RoCE peer's MAC address when it makes an address handle. */
static int set_mac(uint32_t *command, const struct object *qp, const struct ibv_ah_attr *address)
{
	struct ibv_ah *ah = ibv_create_ah(qp->pd->handle, (struct ibv_ah_attr *)address);
	struct mlx5dv_ah direct = { 0 };
	struct mlx5dv_obj object = { .ah = { ah, &direct } };

	if (!ah)
		return errno;
	if (!mlx5dv_init_obj(&object, MLX5DV_OBJ_AH))
		memcpy((uint8_t *)command + PATH_MAC_BYTE, direct.av->rmac,
		       sizeof(direct.av->rmac));
	/* As for a UMEM, an injected failure gets a second try. */
	return ibv_destroy_ah(ah) ? ibv_destroy_ah(ah) : 0;
}

static void set_path(const struct bf_backend *b, uint32_t *command, const struct object *qp,
		     const struct ibv_ah_attr *address)
{
	prm_set(command, PATH_LID, address->dlid);
	if (!address->is_global)
		return;
	prm_set(command, PATH_GRH, !FEATURE(b, ROCE));
	prm_set(command, PATH_GID_INDEX, address->grh.sgid_index);
	prm_set(command, PATH_HOP_LIMIT, address->grh.hop_limit);
	memcpy((uint8_t *)command + PATH_GID_BYTE, &address->grh.dgid, sizeof(address->grh.dgid));
	if (b->devices->sides[qp->side].gid.gid_type == IBV_GID_TYPE_ROCE_V2)
		prm_set(command, PATH_UDP_PORT, ROCE_V2_FIRST_PORT);
}

/* The device reads only the fields that belong to the transition, so all are filled in. */
static void set_context(uint32_t *command, const struct ibv_qp_attr *attributes)
{
	unsigned rights = attributes->qp_access_flags;

	prm_set(command, PATH_PORT, attributes->port_num);
	prm_set(command, PATH_PKEY_INDEX, attributes->pkey_index);
	prm_set(command, PATH_TIMEOUT, attributes->timeout);
	prm_set(command, QPC_MIGRATION, PRM_MIGRATED);
	prm_set(command, QPC_MTU, attributes->path_mtu);
	prm_set(command, QPC_LOG_MSG_MAX, LOG_LONGEST_MESSAGE);
	prm_set(command, QPC_REMOTE_QPN, attributes->dest_qp_num);
	prm_set(command, QPC_LOG_SRA_MAX, log_above(attributes->max_rd_atomic));
	prm_set(command, QPC_LOG_RRA_MAX, log_above(attributes->max_dest_rd_atomic));
	prm_set(command, QPC_RETRY, attributes->retry_cnt);
	prm_set(command, QPC_RNR_RETRY, attributes->rnr_retry);
	prm_set(command, QPC_RNR_TIMER, attributes->min_rnr_timer);
	prm_set(command, QPC_SEND_PSN, attributes->sq_psn);
	prm_set(command, QPC_RECEIVE_PSN, attributes->rq_psn);
	prm_set(command, QPC_REMOTE_READ, !!(rights & IBV_ACCESS_REMOTE_READ));
	prm_set(command, QPC_REMOTE_WRITE, !!(rights & IBV_ACCESS_REMOTE_WRITE));
	prm_set(command, QPC_REMOTE_ATOMIC, !!(rights & IBV_ACCESS_REMOTE_ATOMIC));
	prm_set(command, QPC_ATOMIC_MODE,
		rights & IBV_ACCESS_REMOTE_ATOMIC ? PRM_ATOMIC_8_BYTES : 0);
}

static enum prm_opcode transition(enum ibv_qp_state from, enum ibv_qp_state to)
{
	/* clang-format off */
	switch (to) {
	case IBV_QPS_RESET: return PRM_2RST;
	case IBV_QPS_INIT:  return from == IBV_QPS_INIT ? PRM_INIT2INIT : PRM_RST2INIT;
	case IBV_QPS_RTR:   return PRM_INIT2RTR;
	case IBV_QPS_RTS:   return from == IBV_QPS_RTS ? PRM_RTS2RTS : PRM_RTR2RTS;
	case IBV_QPS_ERR:   return PRM_2ERR;
	default:	    return 0;
	}
	/* clang-format on */
}

int devx_modify_qp(struct bf_backend *b, const struct bf_record *call, struct object *qp,
		   const struct ibv_qp_attr *attributes)
{
	enum ibv_qp_state to = GET(call, MASK) & IBV_QP_STATE ? attributes->qp_state : qp->state;
	uint32_t command[PRM_LONG_WORDS] = { 0 }, answer[PRM_SHORT_WORDS] = { 0 };
	enum prm_opcode opcode = transition(qp->state, to);
	bool has_context = opcode != PRM_2RST && opcode != PRM_2ERR;
	struct devx_qp *devx = qp->own;
	int returned = 0;
	size_t length;

	if (!opcode || (opcode == PRM_INIT2RTR && !HAS(call, REMOTE_QPN)))
		return EINVAL;
	prm_set(command, PRM_OPCODE, opcode);
	prm_set(command, PRM_NUMBER, qp->number);
	set_context(command, attributes);
	if (opcode != PRM_RST2INIT && has_context && (GET(call, MASK) & IBV_QP_ACCESS_FLAGS))
		prm_set(command, QP_OPTIONAL_FIELDS, PRM_OPTIONAL_RIGHTS);
	if (opcode == PRM_INIT2RTR) {
		set_path(b, command, qp, &attributes->ah_attr);
		returned = FEATURE(b, ROCE) ? set_mac(command, qp, &attributes->ah_attr) : 0;
	}
	length = mutate(command, has_context ? PRM_LONG_WORDS : PRM_SHORT_WORDS, qp_fields, call);
	if (!returned && qp->ops)
		returned =
			mlx5dv_devx_obj_modify(qp->handle, command, length, answer, sizeof(answer));
	else if (!returned)
		returned =
			mlx5dv_devx_qp_modify(qp->handle, command, length, answer, sizeof(answer));
	if (!returned && opcode == PRM_2RST) {
		devx->sent_blocks = devx->posted_receives = 0;
		memset(devx->memory.doorbells, 0, DOORBELL_BYTES);
	}
	return returned;
}

static int query_qp(const struct object *qp, enum ibv_qp_state *state)
{
	uint32_t command[PRM_SHORT_WORDS] = { 0 }, answer[PRM_QUERY_QP_WORDS] = { 0 };
	int returned;

	prm_set(command, PRM_OPCODE, PRM_QUERY_QP);
	prm_set(command, PRM_NUMBER, qp->number);
	returned =
		mlx5dv_devx_obj_query(qp->handle, command, sizeof(command), answer, sizeof(answer));
	*state = prm_qp_state(prm_get(answer, QPC_STATE));
	return returned;
}

static const struct object_ops cq_ops = { .destroy = destroy, .poll = devx_poll };
static const struct object_ops qp_ops = {
	.destroy = destroy,
	.modify_qp = devx_modify_qp,
	.query_qp = query_qp,
	.post = devx_post,
};

void *devx_create_cq(struct bf_backend *b, const struct bf_record *call, struct object *cq)
{
	const struct mlx5_doorbells *doorbells = b->devices->own;
	struct devx_cq *devx = zeroed(b, sizeof(*devx), sizeof(void *));
	unsigned log_size = log_above(GET(call, CQE) + 1);
	uint32_t command[PRM_LONG_WORDS] = { 0 };

	if (!devx)
		return NULL;
	devx->entries = 1U << log_size;
	devx->entry_bytes = HAS(call, CQE_SIZE) ? GET(call, CQE_SIZE) : BF_WQE_BLOCK;
	if (!provide(b, cq, &devx->memory, (size_t)devx->entries * devx->entry_bytes))
		return NULL;
	for (size_t i = 1; i <= devx->entries; i++) {
		struct mlx5_cqe64 *cqe =
			(void *)(devx->memory.ring + i * devx->entry_bytes - sizeof(*cqe));

		cqe->op_own = MLX5_CQE_INVALID << 4;
		mlx5dv_set_cqe_owner(cqe, 1);
	}
	prm_set(command, PRM_OPCODE, PRM_CREATE_CQ);
	prm_set(command, CQC_CQE_SIZE, devx->entry_bytes > BF_WQE_BLOCK);
	prm_set(command, CQC_LOG_SIZE, log_size);
	prm_set(command, CQC_UAR_PAGE, doorbells->uars[cq->side]->page_id);
	prm_set(command, CQC_EQN, doorbells->eqns[cq->side]);
	prm_set(command, CQC_DOORBELL_UMEM_VALID, 1);
	prm_set(command, CQC_DOORBELL_UMEM, devx->memory.doorbell_umem->umem_id);
	prm_set(command, CQ_UMEM_VALID, 1);
	prm_set(command, CQ_UMEM, devx->memory.ring_umem->umem_id);
	cq->own = devx;
	cq->ops = &cq_ops;
	cq->entries = devx->entries - 1;
	return create(b, cq, command, mutate(command, PRM_LONG_WORDS, cq_fields, call),
		      &devx->number);
}

static struct devx_qp *size_rings(struct bf_backend *b, struct object *qp)
{
	struct ibv_qp_cap *caps = &qp->caps;
	struct devx_qp *devx = zeroed(b, sizeof(*devx), sizeof(void *));
	/* Control, remote address and atomic segments come before the data. */
	size_t wqe_bytes = 3 * BF_WQE_SEGMENT + BF_MAX(caps->max_send_sge * BF_WQE_SEGMENT,
						       caps->max_inline_data + BF_WQE_SEGMENT);
	size_t receive_bytes;

	if (!devx)
		return NULL;
	caps->max_recv_sge = 1U << log_above(caps->max_recv_sge);
	caps->max_recv_wr =
		1U << log_above(BF_MAX(caps->max_recv_wr, BF_WQE_BLOCK / BF_WQE_SEGMENT));
	devx->receive_stride = caps->max_recv_sge * BF_WQE_SEGMENT;
	devx->receive_slots = caps->max_recv_wr;
	devx->send_blocks = 1U << log_above(caps->max_send_wr *
					    ((wqe_bytes + BF_WQE_BLOCK - 1) / BF_WQE_BLOCK));
	devx->send_ids = zeroed(b, devx->send_blocks * sizeof(uint64_t), sizeof(uint64_t));
	devx->receive_ids = zeroed(b, devx->receive_slots * sizeof(uint64_t), sizeof(uint64_t));
	receive_bytes = (size_t)devx->receive_slots * devx->receive_stride;
	if (!devx->send_ids || !devx->receive_ids ||
	    !provide(b, qp, &devx->memory,
		     receive_bytes + (size_t)devx->send_blocks * BF_WQE_BLOCK))
		return NULL;
	devx->send_ring = devx->memory.ring + receive_bytes;
	return devx;
}

static uint32_t pd_number(const struct object *pd)
{
	struct mlx5dv_pd direct = { 0 };
	struct mlx5dv_obj object = { .pd = { (pd->pd ?: pd)->handle, &direct } };

	mlx5dv_init_obj(&object, MLX5DV_OBJ_PD);
	return direct.pdn;
}

void *devx_create_qp(struct bf_backend *b, const struct bf_record *call, struct object *qp)
{
	const struct mlx5_doorbells *doorbells = b->devices->own;
	struct devx_qp *devx = size_rings(b, qp);
	uint32_t command[PRM_LONG_WORDS] = { 0 };

	if (!devx)
		return NULL;
	prm_set(command, PRM_OPCODE, PRM_CREATE_QP);
	prm_set(command, QPC_MIGRATION, PRM_MIGRATED);
	prm_set(command, QPC_PD, pd_number(qp->pd));
	prm_set(command, QPC_UAR_PAGE, doorbells->uars[qp->side]->page_id);
	prm_set(command, QPC_SEND_CQN, ((struct devx_cq *)OBJECT(b, call, CQ)->own)->number);
	prm_set(command, QPC_RECEIVE_CQN,
		((struct devx_cq *)OBJECT(b, call, RECV_CQ)->own)->number);
	prm_set(command, QPC_LOG_SQ_SIZE, log_above(devx->send_blocks));
	prm_set(command, QPC_LOG_RQ_SIZE, log_above(devx->receive_slots));
	prm_set(command, QPC_LOG_RQ_STRIDE, log_above(devx->receive_stride / BF_WQE_SEGMENT));
	prm_set(command, QPC_TIMESTAMP_FORMAT, FEATURE(b, ROCE) ? PRM_DEFAULT_TIMESTAMPS : 0);
	prm_set(command, QPC_DOORBELL_UMEM_VALID, 1);
	prm_set(command, QPC_DOORBELL_UMEM, devx->memory.doorbell_umem->umem_id);
	prm_set(command, QP_UMEM_VALID, 1);
	prm_set(command, QP_UMEM, devx->memory.ring_umem->umem_id);
	qp->own = devx;
	qp->ops = &qp_ops;
	return create(b, qp, command, mutate(command, PRM_LONG_WORDS, qp_fields, call),
		      &qp->number);
}
