/* mlx5dv_init_obj, and what a virtual NIC knows of the same object. */
#include <infiniband/mlx5dv.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/mlx5_user_ioctl_cmds.h>

#include "config.h"
#include "harness/backend/answers.h"
#include "harness/backend/handlers.h"
#include "src/vnic/control.h"

/* Where a mask is also an input, it stands for the struct's size. */
static void take_answer(struct bf_backend *b, enum bf_answer kind, const void *answer,
			uint64_t asked, uint64_t given)
{
	if (!GET(b->reply, RESULT))
		backend_read_members(b, kind, answer, BF_MOST_ROOM, given);
	backend_look_beyond(b, backend_members_end(kind, BF_MOST_ROOM, asked));
}

static bool inspect(struct ibv_context *context, uint16_t type, uint32_t handle,
		    struct bf_vnic_queue *known)
{
	return bf_vnic_inspect(context->cmd_fd, type, handle, known);
}

static void take_qp(struct bf_backend *b, const struct mlx5dv_obj *all, uint64_t mask)
{
	const struct ibv_qp *qp = all->qp.in;
	struct bf_vnic_queue known;

	take_answer(b, BF_ANSWER_dvqp, all->qp.out, mask, all->qp.out->comp_mask);
	WITNESS(b, dvqp_comp_mask,
		mask & (MLX5DV_QP_MASK_UAR_MMAP_OFFSET | MLX5DV_QP_MASK_RAW_QP_HANDLES |
			MLX5DV_QP_MASK_RAW_QP_TIR_ADDR));
	if (!inspect(qp->context, UVERBS_OBJECT_QP, qp->handle, &known))
		return;
	WITNESS(b, dvqp_sq_wqe_cnt, known.send.entries);
	WITNESS(b, dvqp_rq_wqe_cnt, known.receive.entries);
	if (known.send.entries) {
		WITNESS(b, dvqp_dbrec, known.send.doorbell);
		WITNESS(b, dvqp_sq_buf, known.send.address);
		WITNESS(b, dvqp_sq_stride, known.send.stride);
	}
	if (known.receive.entries) {
		WITNESS(b, dvqp_rq_buf, known.receive.address);
		WITNESS(b, dvqp_rq_stride, known.receive.stride);
	}
}

static void take_cq(struct bf_backend *b, const struct mlx5dv_obj *all)
{
	struct bf_vnic_queue known;

	take_answer(b, BF_ANSWER_dvcq, all->cq.out, 0, 0);
	WITNESS(b, dvcq_comp_mask, 0);
	if (!inspect(all->cq.in->context, UVERBS_OBJECT_CQ, all->cq.in->handle, &known))
		return;
	WITNESS(b, dvcq_cqn, known.number);
	WITNESS(b, dvcq_buf, known.receive.address);
	WITNESS(b, dvcq_dbrec, known.receive.doorbell);
	WITNESS(b, dvcq_cqe_cnt, known.receive.entries);
	WITNESS(b, dvcq_cqe_size, known.receive.stride);
}

static void take_srq(struct bf_backend *b, const struct mlx5dv_obj *all, uint64_t mask)
{
	struct bf_vnic_queue known;

	take_answer(b, BF_ANSWER_dvsrq, all->srq.out, mask, all->srq.out->comp_mask);
	WITNESS(b, dvsrq_comp_mask, mask & MLX5DV_SRQ_MASK_SRQN);
	if (!inspect(all->srq.in->context, UVERBS_OBJECT_SRQ, all->srq.in->handle, &known))
		return;
	WITNESS(b, dvsrq_srqn, known.number);
	WITNESS(b, dvsrq_buf, known.receive.address);
	WITNESS(b, dvsrq_dbrec, known.receive.doorbell);
	WITNESS(b, dvsrq_stride, known.receive.stride);
}

static void take_ah(struct bf_backend *b, const struct mlx5dv_obj *all)
{
	take_answer(b, BF_ANSWER_dvah, all->ah.out, 0, 0);
	WITNESS(b, dvah_comp_mask, 0);
	if (!GET(b->reply, RESULT))
		SET_MEMBER(b, dvah_rlid, be16toh(all->ah.out->av->rlid));
}

static void take_pd(struct bf_backend *b, const struct mlx5dv_obj *all)
{
	struct bf_vnic_queue known;

	if (!GET(b->reply, RESULT))
		backend_read_members(b, BF_ANSWER_dvpd, all->pd.out, BF_MOST_ROOM, 0);
	backend_look_beyond(b, BF_SECOND_ANSWER + sizeof(*all->pd.out));
	WITNESS(b, dvpd_comp_mask, 0);
	if (inspect(all->pd.in->context, UVERBS_OBJECT_PD, all->pd.in->handle, &known))
		WITNESS(b, dvpd_pdn, known.number);
}

/* The handle must at least be that of a DevX object. */
static void take_devx(struct bf_backend *b, const struct object *target, const void *answer)
{
	const struct bf_answered *handle;
	struct bf_vnic_queue known;

	take_answer(b, BF_ANSWER_dvdevx, answer, 0, 0);
	handle = bf_answered_find(b->reply, BF_M_dvdevx_handle);
	if (handle && FEATURE(b, VIRTUAL) &&
	    !inspect(backend_context(b, target->side), MLX5_IB_OBJECT_DEVX_OBJ, handle->value,
		     &known))
		WITNESS(b, dvdevx_handle, UINT64_MAX);
}

/* Fills in the target's part, and returns its type. */
static uint64_t name_target(struct mlx5dv_obj *all, const struct object *target, void *answer,
			    uint64_t mask)
{
	switch (target->kind) {
	case BF_KIND_QP:
		all->qp = (__typeof__(all->qp)){ target->handle, answer };
		all->qp.out->comp_mask = mask;
		return MLX5DV_OBJ_QP;
	case BF_KIND_CQ:
		all->cq = (__typeof__(all->cq)){ target->handle, answer };
		return MLX5DV_OBJ_CQ;
	case BF_KIND_SRQ:
		all->srq = (__typeof__(all->srq)){ target->handle, answer };
		all->srq.out->comp_mask = mask;
		return MLX5DV_OBJ_SRQ;
	case BF_KIND_DM:
		all->dm = (__typeof__(all->dm)){ target->handle, answer };
		all->dm.out->comp_mask = mask;
		return MLX5DV_OBJ_DM;
	case BF_KIND_AH:
		all->ah = (__typeof__(all->ah)){ target->handle, answer };
		return MLX5DV_OBJ_AH;
#ifdef HAVE_MLX5_OBJ_DEVX
	case BF_KIND_DEVX:
		all->devx.in = target->handle;
		all->devx.out = answer;
		return MLX5DV_OBJ_DEVX;
#endif
	default:
		all->pd.in = target->handle;
		return 0;
	}
}

void backend_mlx5_init_obj(struct bf_backend *b, const struct bf_record *call,
			   struct object *target)
{
	uint8_t *answer = backend_new_answer(b, 0);
	struct mlx5dv_obj all = { .pd = { HANDLE(b, call, PD),
					  (void *)(answer + BF_SECOND_ANSWER) } };
	uint64_t mask = GET(call, QUERY_MASK), types = name_target(&all, target, answer, mask);

	backend_returned(b, mlx5dv_init_obj(&all, types | (all.pd.in ? MLX5DV_OBJ_PD : 0)));
	if (!IS_PROVIDER(b, MLX5))
		return;
	if (all.qp.in)
		take_qp(b, &all, mask);
	if (all.cq.in)
		take_cq(b, &all);
	if (all.srq.in)
		take_srq(b, &all, mask);
	if (all.dm.in) {
		take_answer(b, BF_ANSWER_dvdm, answer, mask, all.dm.out->comp_mask);
		WITNESS(b, dvdm_comp_mask, mask & MLX5DV_DM_MASK_REMOTE_VA);
	}
	if (all.ah.in)
		take_ah(b, &all);
	if (target->kind == BF_KIND_DEVX)
		take_devx(b, target, answer);
	if (all.pd.in)
		take_pd(b, &all);
}
