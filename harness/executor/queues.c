/* What QPs are made from: channels, CQs, XRC domains, SRQs and address handles. */
#include "harness/executor/internal.h"

#include <fcntl.h>
#include <infiniband/efadv.h>

#include "harness/executor/devx.h"
#include "src/vnic/control.h"

#define DEFAULT_READERS                                                                            \
	(IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_IMM | IBV_WC_EX_WITH_QP_NUM |                    \
	 IBV_WC_EX_WITH_SRC_QP)
#define EFA_READERS_SHIFT 32
#define CQE_BYTES 64
#define SGE_BYTES 16

int exec_create_channel(struct bf_executor *x, struct bf_record *call)
{
	struct ibv_comp_channel *handle;
	struct object *channel;

	exec_note_descriptors(x);
	channel = exec_create(x, call, 0);
	if (!channel)
		return SKIPPED;
	handle = ibv_create_comp_channel(exec_context(x, channel->side));
	if (!exec_created(x, channel, handle))
		fcntl(handle->fd, F_SETFL, O_NONBLOCK);
	return exec_reply(x);
}

static enum bf_via plainest_cq_call(const struct bf_record *call)
{
	if (GET(call, COMMAND_FIELD))
		return BF_VIA_DEVX;
	if (HAS(call, CQE_SIZE) || (GET(call, CQ_FLAGS) & BF_CQ_PAD) ||
	    GET(call, READERS) >> EFA_READERS_SHIFT)
		return BF_VIA_DV;
	if (HAS(call, READERS) || GET(call, CQ_FLAGS) || HAS(call, PD))
		return BF_VIA_EX;
	return BF_VIA_PLAIN;
}

static const char *cq_obstacle(struct bf_executor *x, const struct bf_record *call)
{
	const struct object *pd = OBJECT(x, call, PD);
	enum bf_via via = GET(call, VIA);

	if (via < plainest_cq_call(call))
		return "this call cannot take these arguments";
	if (via == BF_VIA_DEVX)
		return exec_devx_cq_obstacle(x, call);
	if (via != BF_VIA_PLAIN && !FEATURE(x, CQ_EX))
		return "the device lacks extended CQs";
	if (via == BF_VIA_DV && !FEATURE(x, MLX5) && !FEATURE(x, EFA))
		return "the provider has no direct verbs";
	if ((HAS(call, CQE_SIZE) || (GET(call, CQ_FLAGS) & BF_CQ_PAD)) && !FEATURE(x, MLX5))
		return "only mlx5 has this CQ option";
	if (GET(call, READERS) >> EFA_READERS_SHIFT && !FEATURE(x, EFA))
		return "only EFA has this reader";
	if ((GET(call, READERS) & BF_READER_UNSOLICITED) && !FEATURE(x, UNSOLICITED))
		return "the device or its library lacks unsolicited writes";
	if (pd && pd->domain.root == pd)
		return "a CQ takes only a parent domain";
	return NULL;
}

static struct ibv_cq_ex *create_mlx5_cq(struct ibv_context *context, const struct bf_record *call,
					struct ibv_cq_init_attr_ex *attributes)
{
	struct mlx5dv_cq_init_attr direct = { .cqe_size = GET(call, CQE_SIZE) };

	if (HAS(call, CQE_SIZE))
		direct.comp_mask |= MLX5DV_CQ_INIT_ATTR_MASK_CQE_SIZE;
	if (GET(call, CQ_FLAGS) & BF_CQ_PAD) {
		direct.comp_mask |= MLX5DV_CQ_INIT_ATTR_MASK_FLAGS;
		direct.flags = MLX5DV_CQ_INIT_ATTR_FLAGS_CQE_PAD;
	}
	return mlx5dv_create_cq(context, attributes, &direct);
}

static struct ibv_cq_ex *create_extended_cq(struct bf_executor *x, const struct bf_record *call,
					    struct object *cq, struct ibv_comp_channel *channel)
{
	struct efadv_cq_init_attr efa = { .wc_flags = GET(call, READERS) >> EFA_READERS_SHIFT };
	struct ibv_context *context = exec_context(x, cq->side);
	struct ibv_cq_init_attr_ex attributes = {
		.cqe = GET(call, CQE),
		.cq_context = cq,
		.channel = channel,
		.comp_vector = GET(call, VECTOR),
		.wc_flags = (uint32_t)GET(call, READERS),
	};

	if (GET(call, CQ_FLAGS) & BF_CQ_SINGLE_THREADED)
		attributes.flags |= IBV_CREATE_CQ_ATTR_SINGLE_THREADED;
	if (GET(call, CQ_FLAGS) & BF_CQ_IGNORE_OVERRUN)
		attributes.flags |= IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN;
	if (attributes.flags)
		attributes.comp_mask |= IBV_CQ_INIT_ATTR_MASK_FLAGS;
	if (cq->pd) {
		attributes.comp_mask |= IBV_CQ_INIT_ATTR_MASK_PD;
		attributes.parent_domain = cq->pd->handle;
	}
	if (GET(call, VIA) == BF_VIA_EX)
		return ibv_create_cq_ex(context, &attributes);
	if (FEATURE(x, MLX5))
		return create_mlx5_cq(context, call, &attributes);
	return efadv_create_cq(context, &attributes, &efa, sizeof(efa));
}

static struct ibv_cq *create_verbs_cq(struct bf_executor *x, const struct bf_record *call,
				      struct object *cq)
{
	const struct object *channel = OBJECT(x, call, CHANNEL);
	struct ibv_comp_channel *events = channel ? channel->handle : NULL;
	struct ibv_cq *handle;

	if (GET(call, VIA) == BF_VIA_PLAIN) {
		handle = ibv_create_cq(exec_context(x, cq->side), GET(call, CQE), cq, events,
				       GET(call, VECTOR));
	} else {
		cq->cq.extended = create_extended_cq(x, call, cq, events);
		handle = ibv_cq_ex_to_cq(cq->cq.extended);
	}
	if (handle)
		cq->cq.entries = handle->cqe;
	return handle;
}

/* A size above the limit is refused before anything is pinned. */
static uint64_t cq_bytes(const struct bf_executor *x, uint64_t entries)
{
	return entries > LIMIT(x, MAX_CQE) ? 0 : entries * CQE_BYTES;
}

/* libmlx5 fills a ring of up to 2^25 entries before it asks the kernel. */
static int afford_cq(struct bf_executor *x, uint64_t entries)
{
	bool is_filled = FEATURE(x, MLX5) && entries < BF_BIT(25);

	return exec_afford_ring(x, is_filled ? entries * CQE_BYTES : cq_bytes(x, entries));
}

int exec_create_cq(struct bf_executor *x, struct bf_record *call)
{
	uint64_t bytes = cq_bytes(x, GET(call, CQE));
	const char *obstacle;
	struct object *cq;
	void *handle;

	if (GET(call, VIA) == BF_VIA_AUTO)
		SET(call, VIA, plainest_cq_call(call));
	obstacle = cq_obstacle(x, call);
	if (obstacle)
		return exec_skip(x, obstacle);
	if (GET(call, VIA) == BF_VIA_EX || GET(call, VIA) == BF_VIA_DV)
		SET_DEFAULT(call, READERS, DEFAULT_READERS);
	if (exec_choose_side(x, call) || afford_cq(x, GET(call, CQE)))
		return SKIPPED;
	cq = exec_create(x, call, bytes);
	if (!cq)
		return SKIPPED;
	cq->cq.readers = GET(call, READERS);
	handle = GET(call, VIA) == BF_VIA_DEVX ? exec_devx_create_cq(x, call, cq)
					       : create_verbs_cq(x, call, cq);
	if (!exec_created(x, cq, handle))
		SET(&x->reply, CQE, cq->cq.entries);
	return exec_reply(x);
}

/* Queues come back up to twice as deep as they were asked for, and have a least depth. */
struct object *exec_own_cq(struct bf_executor *x, enum bf_side side, uint64_t completions,
			   enum bf_via via, uint64_t readers)
{
	struct bf_record call;

	exec_new_call(x, &call, BF_OP_CREATE_CQ);
	SET(&call, SIDE, side);
	SET(&call, CQE, BF_MIN(2 * completions + 63, LIMIT(x, MAX_CQE)));
	SET(&call, VIA, via);
	if (readers)
		SET(&call, READERS, DEFAULT_READERS | readers);
	return exec_implicit(x, &call);
}

int exec_resize_cq(struct bf_executor *x, struct bf_record *call)
{
	struct object *cq = OBJECT(x, call, TARGET);
	uint64_t bytes = cq_bytes(x, GET(call, CQE));
	struct ibv_cq *handle = cq->handle;

	if (cq->cq.devx)
		return exec_skip(x, "a DevX CQ has no such call");
	if (exec_in_session(cq))
		return exec_skip(x, "the call would deadlock inside a poll session");
	if (bytes > x->link->pin_budget / 2)
		return exec_forbid(x, "over the budget of pinned memory");
	if (afford_cq(x, GET(call, CQE)) || !exec_enter(x, call))
		return SKIPPED;
	if (!exec_leave(x, ibv_resize_cq(handle, GET(call, CQE)))) {
		cq->cq.entries = handle->cqe;
		SET(&x->reply, CQE, handle->cqe);
	}
	return exec_reply(x);
}

int exec_arm_cq(struct bf_executor *x, struct bf_record *call)
{
	struct object *cq = OBJECT(x, call, TARGET);
	int result;

	if (cq->cq.devx || !((struct ibv_cq *)cq->handle)->channel)
		return exec_skip(x, "the CQ has no channel");
	if (!exec_enter(x, call))
		return SKIPPED;
	result = exec_return(x, ibv_req_notify_cq(cq->handle, GET(call, SOLICITED_ONLY)));
	bf_vnic_notice();
	return result;
}

int exec_open_xrcd(struct bf_executor *x, struct bf_record *call)
{
	struct ibv_xrcd_init_attr attributes = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
		.fd = -1,
		.oflags = O_CREAT,
	};
	struct object *xrcd = exec_create(x, call, 0);

	if (!xrcd)
		return SKIPPED;
	exec_created(x, xrcd, ibv_open_xrcd(exec_context(x, xrcd->side), &attributes));
	return exec_reply(x);
}

static struct ibv_srq *create_srq(struct bf_executor *x, const struct bf_record *call,
				  struct object *srq, struct ibv_srq_attr *sizes)
{
	struct ibv_srq_init_attr plain = { srq, *sizes };
	struct ibv_srq_init_attr_ex extended = {
		.srq_context = srq,
		.attr = *sizes,
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD,
		.srq_type = IBV_SRQT_BASIC,
		.pd = srq->pd->handle,
	};
	struct ibv_srq *handle;

	if (GET(call, VIA) == BF_VIA_PLAIN) {
		handle = ibv_create_srq(srq->pd->handle, &plain);
		*sizes = plain.attr;
		return handle;
	}
	if (srq->srq.xrcd) {
		extended.comp_mask |= IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ;
		extended.srq_type = IBV_SRQT_XRC;
		extended.xrcd = srq->srq.xrcd->handle;
		extended.cq = srq->srq.cq->handle;
	}
	handle = ibv_create_srq_ex(exec_context(x, srq->side), &extended);
	*sizes = extended.attr;
	if (handle && srq->srq.xrcd)
		ibv_get_srq_num(handle, &srq->srq.number);
	return handle;
}

static int complete_srq(struct bf_executor *x, struct bf_record *call, uint64_t depth)
{
	struct object *cq = OBJECT(x, call, CQ);

	if (GET(call, VIA) == BF_VIA_AUTO)
		SET(call, VIA, HAS(call, XRCD) ? BF_VIA_EX : BF_VIA_PLAIN);
	if (GET(call, VIA) > BF_VIA_EX || (HAS(call, XRCD) && GET(call, VIA) != BF_VIA_EX))
		return exec_skip(x, "this call cannot take these arguments");
	if (!exec_choose_pd(x, call))
		return SKIPPED;
	if (!HAS(call, XRCD)) {
		UNSET(call, CQ);
		return 0;
	}
	if (!cq)
		cq = exec_own_cq(x, GET(call, SIDE), depth, BF_VIA_PLAIN, 0);
	if (!cq)
		return SKIPPED;
	SET(call, CQ, cq->id);
	return cq->cq.devx ? exec_skip(x, "DevX and verbs queues do not mix") : 0;
}

static void report_srq(struct bf_executor *x, struct object *srq, const struct ibv_srq_attr *sizes)
{
	srq->srq.limit = sizes->srq_limit;
	SET(&x->reply, MAX_WR, sizes->max_wr);
	SET(&x->reply, MAX_SGE, sizes->max_sge);
	SET(&x->reply, LIMIT, sizes->srq_limit);
}

int exec_create_srq(struct bf_executor *x, struct bf_record *call)
{
	struct ibv_srq_attr sizes = { GET(call, MAX_WR), GET(call, MAX_SGE), GET(call, LIMIT) };
	uint64_t depth = sizes.max_wr > LIMIT(x, MAX_SRQ_WR) ? 0 : sizes.max_wr;
	uint64_t bytes = depth * SGE_BYTES * (1 + BF_MIN(sizes.max_sge, LIMIT(x, MAX_SRQ_SGE)));
	struct object *srq;

	if (exec_afford_ring(x, bytes) || complete_srq(x, call, depth))
		return SKIPPED;
	srq = exec_create(x, call, bytes);
	if (!srq)
		return SKIPPED;
	srq->srq.xrcd = OBJECT(x, call, XRCD);
	srq->srq.cq = OBJECT(x, call, CQ);
	if (!exec_created(x, srq, create_srq(x, call, srq, &sizes))) {
		srq->srq.max_wr = sizes.max_wr;
		srq->srq.max_sge = sizes.max_sge;
		SET(&x->reply, MAX_WR, sizes.max_wr);
		SET(&x->reply, MAX_SGE, sizes.max_sge);
		if (srq->srq.xrcd)
			SET(&x->reply, SRQ_NUM, srq->srq.number);
	}
	return exec_reply(x);
}

int exec_modify_srq(struct bf_executor *x, struct bf_record *call)
{
	struct object *srq = OBJECT(x, call, TARGET);
	struct ibv_srq_attr sizes = {
		.max_wr = HAS(call, MAX_WR) ? GET(call, MAX_WR) : srq->srq.max_wr,
		.max_sge = srq->srq.max_sge,
		.srq_limit = HAS(call, LIMIT) ? GET(call, LIMIT) : srq->srq.limit,
	};
	int mask =
		(HAS(call, MAX_WR) ? IBV_SRQ_MAX_WR : 0) | (HAS(call, LIMIT) ? IBV_SRQ_LIMIT : 0);

	if (!exec_enter(x, call))
		return SKIPPED;
	if (!exec_leave(x, ibv_modify_srq(srq->handle, &sizes, mask))) {
		srq->srq.max_wr = sizes.max_wr;
		report_srq(x, srq, &sizes);
	}
	return exec_reply(x);
}

int exec_query_srq(struct bf_executor *x, struct bf_record *call)
{
	struct object *srq = OBJECT(x, call, TARGET);
	struct ibv_srq_attr sizes = { 0 };

	if (!exec_enter(x, call))
		return SKIPPED;
	if (!exec_leave(x, ibv_query_srq(srq->handle, &sizes)))
		report_srq(x, srq, &sizes);
	return exec_reply(x);
}

/* From another port, our own address may be a stranger's. A port that does not exist is safe. */
int exec_check_port(struct bf_executor *x, struct bf_record *call)
{
	uint64_t port;

	SET_DEFAULT(call, PORT, x->link->port);
	port = GET(call, PORT);
	if (port != x->link->port && port >= 1 && port <= LIMIT(x, PORTS))
		return exec_forbid(x, "traffic would leave by a port that the run was not given");
	return 0;
}

int exec_create_ah(struct bf_executor *x, struct bf_record *call)
{
	struct ibv_ah_attr address;
	struct object *ah;

	if (FEATURE(x, IWARP))
		return exec_skip(x, "iWARP has no address handles");
	if (exec_check_port(x, call) || !exec_choose_pd(x, call))
		return SKIPPED;
	exec_address(x->link, GET(call, SIDE), !GET(call, SIDE), &address);
	address.port_num = GET(call, PORT);
	ah = exec_create(x, call, 0);
	if (!ah)
		return SKIPPED;
	exec_created(x, ah, ibv_create_ah(ah->pd->handle, &address));
	return exec_reply(x);
}

struct object *exec_own_ah(struct bf_executor *x, struct object *pd)
{
	struct domain *domain = &pd->domain.root->domain;
	struct bf_record call;

	if (!domain->ah || !domain->ah->alive) {
		exec_new_call(x, &call, BF_OP_CREATE_AH);
		SET(&call, PD, domain->root->id);
		domain->ah = exec_implicit(x, &call);
	}
	return domain->ah;
}
