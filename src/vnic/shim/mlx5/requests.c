/* Checks what libmlx5 has set up for a queue: its memory, its UAR and its user index. */
#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/shim/mlx5/mlx5.h"
#include "src/vnic/shim/rings.h"

#define RECORD_SIZE 8
#define RING_ALIGNMENT 64
#define NO_USER_INDEX 0xffffff
#define CQ_UAR_ATTRIBUTE (UVERBS_ATTR_UHW_OUT + 1)

void bf_mlx5_inspect(const struct nic_object *object, struct bf_vnic_queue *queue)
{
	if (object->kind == NIC_CQ) {
		const struct mlx5_cq *cq = object->data;

		queue->receive =
			(struct bf_vnic_ring){ cq->ring, cq->record,
					       ((const struct nic_cq *)object)->entries + 1,
					       cq->entry_size };
	} else if (object->kind == NIC_SRQ) {
		const struct mlx5_srq *srq = object->data;

		queue->receive =
			(struct bf_vnic_ring){ srq->ring, srq->record,
					       ((const struct nic_srq *)object)->max_wr + 1,
					       srq->stride };
	} else if (object->kind == NIC_QP) {
		const struct mlx5_rings *rings = &((const struct mlx5_qp *)object->data)->rings;

		queue->send = (struct bf_vnic_ring){ rings->send_ring, rings->record,
						     rings->send_blocks, MLX5_SEND_WQE_BB };
		queue->receive =
			(struct bf_vnic_ring){ rings->receive_ring, rings->record,
					       rings->receive_depth, rings->receive_stride };
	}
}

/* A QP's two rings lie end to end. */
struct memory {
	uint64_t rings, size, record;
};

static struct memory memory_of(const struct nic_object *object)
{
	struct bf_vnic_queue queue = { 0 };

	bf_mlx5_inspect(object, &queue);
	return (struct memory){ queue.receive.address,
				(uint64_t)queue.receive.entries * queue.receive.stride +
					(uint64_t)queue.send.entries * queue.send.stride,
				queue.receive.doorbell };
}

static int check_record(uint64_t address)
{
	return bf_shim_check_range("doorbell record", address, RECORD_SIZE, RECORD_SIZE);
}

/* NULL if no CQE ever has it. */
static uint32_t *user_index(const struct nic_object *object)
{
	if (object->kind == NIC_QP && ((const struct nic_qp *)object)->transport != NIC_XRC_TARGET)
		return &((struct mlx5_qp *)object->data)->user_index;
	if (object->kind == NIC_SRQ && ((const struct nic_srq *)object)->cq)
		return &((struct mlx5_srq *)object->data)->user_index;
	return NULL;
}

static void compare_indices(const struct nic_object *queue, const struct nic_object *other)
{
	if (user_index(queue) && user_index(other) && *user_index(queue) == *user_index(other))
		bf_nic_complain("request.user_index", 0,
				"a new queue has a live one's user index, %u", *user_index(queue));
}

static void compare_with_neighbours(const struct shim_context *context,
				    const struct nic_object *queue)
{
	const struct mlx5_context *mlx5 = context->data;

	bf_shim_check_unshared(context, queue,
			       mlx5->has_user_indices && !context->is_imported ? compare_indices
									       : NULL);
}

static int check_queue(const struct shim_call *call, const struct nic_object *queue)
{
	const struct mlx5_context *mlx5 = call->context->data;
	struct memory memory = memory_of(queue);
	const uint32_t *index = user_index(queue);

	if (mlx5->has_user_indices && index && *index >= NO_USER_INDEX) {
		bf_nic_complain("request.user_index", 0, "a new queue has no user index");
		return EINVAL;
	}
	compare_with_neighbours(call->context, queue);
	return queue->kind == NIC_QP
		       ? 0
		       : bf_shim_check_range("ring", memory.rings, memory.size, RING_ALIGNMENT);
}

static int check_uar(const struct shim_call *call, uint64_t index)
{
	const struct nic_object *uar = bf_mlx5_other(call->device, MLX5_ROLE_UAR, index);

	if (uar && bf_shim_handle(uar)->context == call->context)
		return 0;
	bf_nic_complain("request.uar", 0, "a new queue names UAR %ju, which its context lacks",
			index);
	return EINVAL;
}

int bf_mlx5_checked_create_cq(struct shim_call *call, struct nic_cq *cq)
{
	const struct mlx5_context *mlx5 = call->context->data;
	struct mlx5_ib_create_cq request;
	int error = 0;

	SHIM_DRIVER_REQUEST(call, request);
	if (request.reserved0 || request.reserved1)
		return bf_shim_refuse_reserved("CQ", EINVAL);
	if (bf_shim_attribute(call, CQ_UAR_ATTRIBUTE))
		error = check_uar(call, bf_shim_input_number(call, CQ_UAR_ATTRIBUTE, 0));
	else if (request.flags & MLX5_IB_CREATE_CQ_FLAGS_UAR_PAGE_INDEX)
		error = check_uar(call, request.uar_page_index);
	else if (!mlx5->static_registers)
		error = EINVAL;
	return error ?: check_record(request.db_addr) ?: bf_mlx5_create_cq(call, cq) ?: check_queue(call, &cq->object);
}

int bf_mlx5_checked_resize_cq(struct shim_call *call, struct nic_cq *cq, uint32_t entries)
{
	struct mlx5_ib_resize_cq request;
	int error = 0;

	SHIM_DRIVER_REQUEST(call, request);
	if (request.reserved0 || request.reserved1)
		return bf_shim_refuse_reserved("CQ", EINVAL);
	if (entries && entries < BF_BIT(MLX5_LOG_MAX_CQ_SIZE))
		error = bf_shim_check_range("ring", request.buf_addr,
					    BF_BIT(bf_nic_order(entries + 1)) * request.cqe_size,
					    RING_ALIGNMENT);
	return error ?: bf_mlx5_modify_cq_size(call, cq, entries);
}

/* A CQE of version 0 has the SRQ's number, or 0, where the user index would be. */
int bf_mlx5_checked_create_srq(struct shim_call *call, struct nic_srq *srq)
{
	const struct mlx5_context *mlx5 = call->context->data;
	struct mlx5_ib_create_srq request;
	int error;

	SHIM_DRIVER_REQUEST(call, request);
	if (request.reserved0 || request.reserved1)
		return bf_shim_refuse_reserved("SRQ", EINVAL);
	if (srq->max_wr > call->context->attributes.base.max_srq_wr)
		return EINVAL;
	error = check_record(request.db_addr) ?: bf_mlx5_create_srq(call, srq) ?: check_queue(call, &srq->object);
	if (!mlx5->has_user_indices)
		((struct mlx5_srq *)srq->object.data)->user_index = srq->object.number;
	return error;
}

/* The device looks at a QP's rings from the start, so they are checked before it has them. */
static int check_memory_and_uar(const struct shim_call *call,
				const struct mlx5_ib_create_qp *request)
{
	const struct mlx5_context *mlx5 = call->context->data;
	uint64_t size = ((uint64_t)request->rq_wqe_count << request->rq_wqe_shift % 32) +
			(uint64_t)request->sq_wqe_count * MLX5_SEND_WQE_BB;
	int error = check_record(request->db_addr)
			    ?: bf_shim_check_range("ring", request->buf_addr, size, RING_ALIGNMENT);

	if (error)
		return error;
	if (request->flags & MLX5_QP_FLAG_UAR_PAGE_INDEX)
		return check_uar(call, request->bfreg_index);
	if (request->flags & MLX5_QP_FLAG_BFREG_INDEX
		    ? bf_mlx5_register_is_mapped(mlx5, request->bfreg_index)
		    : mlx5->static_registers)
		return 0;
	bf_nic_complain("request.uar", 0, "a new QP names no UAR that its context has");
	return EINVAL;
}

/* The response starts with the index, in which the registers that nobody is given count too. */
static void pick_register(struct shim_call *call)
{
	struct mlx5_context *mlx5 = call->context->data;
	uint32_t index = ++mlx5->next_register % mlx5->static_registers;
	size_t room;
	void *response = bf_shim_output_bytes(call, UVERBS_ATTR_UHW_OUT, &room);

	index += index - index % MLX5_REGISTERS_OF_UAR;
	if (room >= sizeof(index))
		memcpy(response, &index, sizeof(index));
}

int bf_mlx5_checked_create_qp(struct shim_call *call, struct nic_qp *qp)
{
	const struct mlx5_context *mlx5 = call->context->data;
	uint32_t deepest = bf_mlx5_deepest(call->context);
	struct mlx5_ib_create_qp request;
	bool has_rings;
	int error;

	SHIM_DRIVER_REQUEST(call, request);
	if (request.sq_wqe_count > deepest || request.rq_wqe_count > deepest)
		return EINVAL;
	has_rings = qp->transport != NIC_XRC_TARGET && !(request.flags & MLX5_QP_FLAG_TYPE_DCT);
	error = has_rings ? check_memory_and_uar(call, &request) : 0;
	error = error ?: bf_mlx5_create_qp(call, qp) ?: check_queue(call, &qp->object);
	((struct mlx5_qp *)qp->object.data)->names_srq = !mlx5->has_user_indices;
	if (error)
		return error;
	if (!mlx5->has_user_indices)
		((struct mlx5_qp *)qp->object.data)->user_index =
			qp->srq ? qp->srq->object.number : 0;
	if (mlx5->static_registers &&
	    !(request.flags & (MLX5_QP_FLAG_UAR_PAGE_INDEX | MLX5_QP_FLAG_BFREG_INDEX)))
		pick_register(call);
	return 0;
}
