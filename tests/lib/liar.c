/* Preloaded, it breaks one of the judge's six laws for the QPs of one CQ, whose size picks the law.
 */
#include <dlfcn.h>
#include <errno.h>
#include <infiniband/verbs.h>

#undef ibv_query_qp
#define REAL(name) ((typeof(name) *)dlvsym(RTLD_NEXT, #name, "IBVERBS_1.1"))

enum lie {
	WRONG_LENGTH = 201,
	WRONG_STATUS,
	WRONG_BYTE,
	WRONG_RESULT,
	WRONG_STATE,
	LEAK,
};

static struct ibv_context_ops real;
static struct ibv_cq *marked;
static enum lie lie;

static int poll_cq(struct ibv_cq *cq, int room, struct ibv_wc *wc)
{
	int count = real.poll_cq(cq, room, wc);

	for (int i = 0; i < count && cq == marked; i++) {
		if (lie == WRONG_LENGTH && wc[i].opcode == IBV_WC_RECV)
			wc[i].byte_len++;
		if (lie == WRONG_STATUS && wc[i].opcode == IBV_WC_SEND)
			wc[i].status = IBV_WC_BAD_RESP_ERR;
	}
	return count;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	if (qp->send_cq == marked && lie == WRONG_BYTE)
		*(char *)(uintptr_t)wr->sg_list->addr ^= 1;
	if (qp->send_cq != marked || lie != WRONG_RESULT)
		return real.post_send(qp, wr, bad_wr);
	*bad_wr = wr;
	return EIO;
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int cqe, void *cq_context,
			     struct ibv_comp_channel *channel, int vector)
{
	struct ibv_cq *cq = REAL(ibv_create_cq)(context, cqe, cq_context, channel, vector);

	if (cqe < WRONG_LENGTH || cqe > LEAK)
		return cq;
	if (context->ops.poll_cq != poll_cq)
		real = context->ops;
	context->ops.poll_cq = poll_cq;
	context->ops.post_send = post_send;
	marked = cq;
	lie = cqe;
	return cq;
}

int ibv_destroy_cq(struct ibv_cq *cq)
{
	if (cq != marked)
		return REAL(ibv_destroy_cq)(cq);
	marked = NULL;
	return lie == LEAK ? 0 : REAL(ibv_destroy_cq)(cq);
}

int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask,
		 struct ibv_qp_init_attr *init_attr)
{
	int result = REAL(ibv_query_qp)(qp, attr, attr_mask, init_attr);

	if (marked && qp->send_cq == marked && lie == WRONG_STATE)
		attr->qp_state = IBV_QPS_SQD;
	return result;
}
