/* Preloaded, it plants in the provider, or mends, what the words of $PLANTED say. */
#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>

#define LONG_MESSAGE 48

/* Contexts differ in their functions. */
static struct hooked {
	struct hooked *next;
	const struct ibv_context *context;
	struct ibv_context_ops ops;
} * latest;
static int has_receive; /* in the latest PD */

static struct ibv_context_ops *real(const struct ibv_context *context)
{
	struct hooked *hooked = latest;

	while (hooked && hooked->context != context)
		hooked = hooked->next;
	if (!hooked) {
		hooked = malloc(sizeof(*hooked));
		*hooked = (struct hooked){ .next = latest, .context = context };
		latest = hooked;
	}
	return &hooked->ops;
}

static int is_planted(const char *word)
{
	return strstr(getenv("PLANTED") ?: "", word) != NULL;
}

static int is_long(const struct ibv_send_wr *wr)
{
	uint64_t length = 0;

	for (int i = 0; i < wr->num_sge; i++)
		length += wr->sg_list[i].length;
	return length >= LONG_MESSAGE;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *first, struct ibv_send_wr **bad_wr)
{
	for (struct ibv_send_wr *wr = first; wr; wr = wr->next) {
		/* One defect, in two halves. */
		if (is_long(wr) &&
		    ((wr->opcode == IBV_WR_SEND_WITH_IMM && is_planted("long_send_imm")) ||
		     (wr->opcode == IBV_WR_RDMA_WRITE_WITH_IMM && is_planted("long_write_imm"))))
			wr->imm_data ^= 1;
		if (wr->opcode == IBV_WR_SEND_WITH_IMM && wr->num_sge && is_planted("shifted_data"))
			wr->sg_list->addr++;
	}
	return real(qp->context)->post_send(qp, first, bad_wr);
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	has_receive = 1;
	return real(qp->context)->post_recv(qp, wr, bad_wr);
}

/* For programs that only read, so not once there is a receive. The extended API keeps its defect.
 */
static int poll_cq(struct ibv_cq *cq, int room, struct ibv_wc *wc)
{
	int count = real(cq->context)->poll_cq(cq, room, wc);

	for (int i = 0; i < count && is_planted("mended_read"); i++)
		if (wc[i].opcode == IBV_WC_SEND && !has_receive)
			wc[i].opcode = IBV_WC_RDMA_READ;
	return count;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	typeof(ibv_alloc_pd) *next = dlvsym(RTLD_NEXT, "ibv_alloc_pd", "IBVERBS_1.1");

	if (context->ops.post_send != post_send)
		*real(context) = context->ops;
	context->ops.post_send = post_send;
	context->ops.post_recv = post_recv;
	context->ops.poll_cq = poll_cq;
	has_receive = 0;
	return next(context);
}
