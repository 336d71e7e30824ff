/* The calls on what QPs are made from: CQs, XRC domains and SRQs. */
#include <fcntl.h>
#include <sys/mman.h>

#include "harness/backend/attributes.h"
#include "harness/backend/handlers.h"
#include "harness/backend/threads.h"

static struct ibv_cq_ex *create_extended_cq(struct bf_backend *b, const struct bf_record *call,
					    struct object *cq)
{
	struct ibv_context *context = backend_context(b, cq->side);
	struct ibv_cq_init_attr_ex attributes = {
		.cqe = GET(call, CQE),
		.cq_context = cq,
		.channel = HANDLE(b, call, CHANNEL),
		.comp_vector = GET(call, VECTOR),
		.wc_flags = (uint32_t)GET(call, READERS) | UNKNOWN_BIT(call, OPS),
		.comp_mask = UNKNOWN_BIT(call, COMP_MASK),
		.flags = UNKNOWN_BIT(call, FLAGS),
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
#define OF_CQ(bit, member) LEAVE_OVER(call, attributes, bit, member);
#include "harness/trace/leftovers.def"
	if (GET(call, VIA) == BF_VIA_EX)
		return OVERLAPPING(ibv_create_cq_ex(context, &attributes));
	return b->devices->provider->create_cq(b, context, call, &attributes);
}

static void create_cq(struct bf_backend *b, const struct bf_record *call, struct object *cq)
{
	struct ibv_cq *handle;

	cq->readers = GET(call, READERS);
	if (GET(call, VIA) == BF_VIA_DEVX) {
		handle = b->devices->provider->create_own_cq(b, call, cq);
	} else if (GET(call, VIA) == BF_VIA_PLAIN) {
		handle = OVERLAPPING(ibv_create_cq(backend_context(b, cq->side), GET(call, CQE), cq,
						   HANDLE(b, call, CHANNEL), GET(call, VECTOR)));
	} else {
		cq->cq_ex = create_extended_cq(b, call, cq);
		handle = ibv_cq_ex_to_cq(cq->cq_ex);
	}
	if (backend_created(b, cq, handle))
		return;
	SET(b->reply, CQE, cq->ops ? cq->entries : (uint32_t)handle->cqe);
	if (cq->ops)
		return;
	MEMBER(b, CONTEXT, handle->context, backend_context(b, cq->side));
	/* A reproducer's CQ has a context only for the events of its channel. */
	if (HAS(call, CHANNEL))
		MEMBER(b, USER_CONTEXT, handle->cq_context, cq);
	MEMBER(b, CHANNEL, handle->channel, HANDLE(b, call, CHANNEL));
}

static void resize_cq(struct bf_backend *b, const struct bf_record *call, struct object *cq)
{
	struct ibv_cq *handle = cq->handle;

	if (!backend_returned(b, OVERLAPPING(ibv_resize_cq(handle, GET(call, CQE)))))
		SET(b->reply, CQE, handle->cqe);
}

static void modify_cq(struct bf_backend *b, const struct bf_record *call, struct object *cq)
{
	struct ibv_modify_cq_attr attributes = {
		.attr_mask = IBV_CQ_ATTR_MODERATE | UNKNOWN_BIT(call, COMP_MASK),
		.moderate = { .cq_count = GET(call, CQ_COUNT), .cq_period = GET(call, CQ_PERIOD) },
	};

	backend_returned(b, ibv_modify_cq(cq->handle, &attributes));
}

static void ack_cq_events(struct bf_backend *b, const struct bf_record *call, struct object *cq)
{
	struct ibv_cq *handle = cq->handle;

	ibv_ack_cq_events(handle, GET(call, COUNT));
	backend_returned(b, 0);
	SET(b->reply, ACKNOWLEDGED, handle->comp_events_completed);
}

/* The files have no names, so no other process can share their domains. */
static int xrcd_descriptor(struct bf_backend *b, unsigned file)
{
	int descriptor;

	if (!b->xrcd_files[file] && (descriptor = memfd_create("xrcd", MFD_CLOEXEC)) >= 0)
		b->xrcd_files[file] = fdopen(descriptor, "r");
	return b->xrcd_files[file] ? fileno(b->xrcd_files[file]) : -1;
}

void backend_close_xrcd_files(struct bf_backend *b)
{
	for (size_t i = 0; i < BF_COUNT(b->xrcd_files); i++)
		if (b->xrcd_files[i])
			fclose(b->xrcd_files[i]);
}

static void open_xrcd(struct bf_backend *b, const struct bf_record *call, struct object *xrcd)
{
	uint64_t flags = HAS(call, OFLAGS) ? GET(call, OFLAGS) : BF_XRCD_CREATE;
	struct ibv_context *context = backend_context(b, xrcd->side);
	struct ibv_xrcd_init_attr attributes = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS |
			     UNKNOWN_BIT(call, COMP_MASK),
		.fd = GET(call, FILE) ? xrcd_descriptor(b, GET(call, FILE)) : -1,
		.oflags = (flags & BF_XRCD_CREATE ? O_CREAT : 0) |
			  (flags & BF_XRCD_EXCLUSIVE ? O_EXCL : 0),
	};
	struct ibv_xrcd *handle = ibv_open_xrcd(context, &attributes);

	if (GET(call, FILE) && attributes.fd < 0)
		b->reply->text = "a file for the XRC domain could not be made";
	if (!backend_created(b, xrcd, handle))
		MEMBER(b, CONTEXT, handle->context, context);
}

static void create_srq(struct bf_backend *b, const struct bf_record *call, struct object *srq)
{
	struct ibv_srq_init_attr_ex attributes = {
		.srq_context = srq,
		.attr = { GET(call, MAX_WR), GET(call, MAX_SGE), GET(call, LIMIT) },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
			     UNKNOWN_BIT(call, COMP_MASK),
		.srq_type = IBV_SRQT_BASIC,
		.pd = srq->pd->handle,
	};
	struct ibv_srq *handle;
	uint32_t number = 0;

	if (HAS(call, XRCD)) {
		attributes.comp_mask |= IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ;
		attributes.srq_type = IBV_SRQT_XRC;
		attributes.xrcd = HANDLE(b, call, XRCD);
		attributes.cq = HANDLE(b, call, CQ);
	}
	if (HAS(call, MAX_TAGS)) {
		attributes.comp_mask |= IBV_SRQ_INIT_ATTR_TM | IBV_SRQ_INIT_ATTR_CQ;
		attributes.srq_type = IBV_SRQT_TM;
		attributes.tm_cap.max_num_tags = GET(call, MAX_TAGS);
		attributes.tm_cap.max_ops = GET(call, MAX_OPS);
		attributes.cq = HANDLE(b, call, CQ);
	}
	if (IS_UNKNOWN(call, TYPE))
		attributes.srq_type = BF_UNKNOWN_KIND;
	if (GET(call, LEFTOVERS) && attributes.srq_type == IBV_SRQT_BASIC)
		attributes.comp_mask &= ~IBV_SRQ_INIT_ATTR_TYPE;
#define OF_SRQ(bit, member) LEAVE_OVER(call, attributes, bit, member);
#include "harness/trace/leftovers.def"
	if (GET(call, VIA) == BF_VIA_PLAIN) {
		struct ibv_srq_init_attr plain = { .srq_context = srq, .attr = attributes.attr };

		handle = OVERLAPPING(ibv_create_srq(attributes.pd, &plain));
		attributes.attr = plain.attr;
	} else {
		handle = OVERLAPPING(ibv_create_srq_ex(backend_context(b, srq->side), &attributes));
	}
	if (backend_created(b, srq, handle))
		return;
	MEMBER(b, CONTEXT, handle->context, backend_context(b, srq->side));
	MEMBER(b, PD, handle->pd, srq->pd->handle);
	srq->sizes = (struct ibv_srq_attr){ attributes.attr.max_wr, attributes.attr.max_sge, 0 };
	SET(b->reply, MAX_WR, srq->sizes.max_wr);
	SET(b->reply, MAX_SGE, srq->sizes.max_sge);
	if (HAS(call, XRCD)) {
		ibv_get_srq_num(srq->handle, &number);
		SET(b->reply, SRQ_NUM, number);
	}
}

static void report_srq(struct bf_backend *b, struct object *srq, const struct ibv_srq_attr *sizes)
{
	srq->sizes.srq_limit = sizes->srq_limit;
	SET(b->reply, MAX_WR, sizes->max_wr);
	SET(b->reply, MAX_SGE, sizes->max_sge);
	SET(b->reply, LIMIT, sizes->srq_limit);
}

static void modify_srq(struct bf_backend *b, const struct bf_record *call, struct object *srq)
{
	struct ibv_srq_attr sizes = {
		.max_wr = HAS(call, MAX_WR) ? GET(call, MAX_WR) : srq->sizes.max_wr,
		.max_sge = srq->sizes.max_sge,
		.srq_limit = HAS(call, LIMIT) ? GET(call, LIMIT) : srq->sizes.srq_limit,
	};
	int mask =
		(HAS(call, MAX_WR) ? IBV_SRQ_MAX_WR : 0) | (HAS(call, LIMIT) ? IBV_SRQ_LIMIT : 0);

	if (!backend_returned(b, ibv_modify_srq(srq->handle, &sizes, mask))) {
		srq->sizes.max_wr = sizes.max_wr;
		report_srq(b, srq, &sizes);
	}
}

static void query_srq(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
		      struct object *srq)
{
	struct ibv_srq_attr sizes = { 0, 0, UINT32_MAX };

	if (backend_returned(b, ibv_query_srq(srq->handle, &sizes)))
		return;
	report_srq(b, srq, &sizes);
	MEMBER(b, USER_CONTEXT, ((struct ibv_srq *)srq->handle)->srq_context, srq);
}

static void get_srq_num(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
			struct object *srq)
{
	uint32_t number = UINT32_MAX;

	if (!backend_returned(b, ibv_get_srq_num(srq->handle, &number)))
		SET(b->reply, SRQ_NUM, number);
}

backend_calls backend_queue_calls = {
	[BF_OP_CREATE_CQ] = create_cq,	   [BF_OP_RESIZE_CQ] = resize_cq,
	[BF_OP_OPEN_XRCD] = open_xrcd,	   [BF_OP_CREATE_SRQ] = create_srq,
	[BF_OP_MODIFY_SRQ] = modify_srq,   [BF_OP_QUERY_SRQ] = query_srq,
	[BF_OP_MODIFY_CQ] = modify_cq,	   [BF_OP_ACK_CQ_EVENTS] = ack_cq_events,
	[BF_OP_GET_SRQ_NUM] = get_srq_num,
};
