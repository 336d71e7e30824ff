/* The kernel's part in making and changing EFA's queues. Their rings are its own pages. */
#include "src/vnic/device/inbound.h"
#include "src/vnic/device/outcomes.h"
#include "src/vnic/device/requester.h"
#include "src/vnic/shim/abi.h"
#include "src/vnic/shim/bus.h"
#include "src/vnic/shim/efa/efa.h"
#include "src/vnic/shim/told.h"
#include "src/vnic/shim/uverbs/transitions.h"

#define GUARD_SIZE 64

#define CQ_WITH_CHANNEL 0x1
#define CQ_WITH_GID 0x2
#define CQ_WITH_LONG_IDS 0x4
#define CQ_HAS_DOORBELL 0x1
#define QP_UNSOLICITED 0x1
#define QP_WITH_LONG_IDS 0x2

#define MODIFIABLE                                                                                 \
	(IBV_QP_STATE | IBV_QP_CUR_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY | IBV_QP_PKEY_INDEX |        \
	 IBV_QP_PORT | IBV_QP_QKEY | IBV_QP_SQ_PSN | IBV_QP_RNR_RETRY)
#define QUERYABLE ((MODIFIABLE | IBV_QP_CAP) & ~(IBV_QP_CUR_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY))

/* Which of a handle's pages are which. A CQ has the first and the last. */
enum {
	RING,
	RECEIVE_RING,
	DOORBELLS,
};

struct cq_request {
	uint32_t mask;
	uint32_t entry_size;
	uint16_t sub_cqs;
	uint8_t flags;
	uint8_t reserved[5];
};

struct cq_response {
	uint32_t mask;
	uint32_t reserved;
	uint64_t ring_key;
	uint64_t ring_size;
	uint16_t number;
	uint16_t more_reserved;
	uint32_t doorbell_offset;
	uint64_t doorbell_key;
};

struct qp_request {
	uint32_t mask;
	uint32_t receive_ring_size;
	uint32_t send_ring_size;
	uint32_t driver_type; /* 0 is SRD */
	uint16_t flags;
	uint8_t service_level;
	uint8_t reserved[5];
};

struct qp_response {
	uint32_t mask;
	uint32_t receive_doorbell_offset;
	uint32_t send_doorbell_offset;
	uint32_t send_ring_offset;
	uint64_t receive_ring_key;
	uint64_t receive_ring_size;
	uint64_t receive_doorbell_key;
	uint64_t send_doorbell_key;
	uint64_t send_ring_key;
	uint16_t send_sub_cq;
	uint16_t receive_sub_cq;
	uint32_t reserved;
};

static uint32_t chosen_offset(size_t unit)
{
	return bf_nic.choices[BF_VNIC_RING_OFFSET] % (bf_nic.page_size / unit) * unit;
}

/* The ring lies in the program's dma-buf, if it names one. */
static int place_cq(struct shim_call *call, struct shim_handle *handle, size_t size, uint64_t *ring)
{
	uint64_t length = bf_shim_input_number(call, SHIM_ATTR_CQ_BUFFER_LENGTH, 0);

	if (bf_shim_attribute(call, SHIM_ATTR_CQ_BUFFER_FD)) {
		if (length < size)
			return EINVAL;
		return bf_shim_dmabuf_attach(
			&handle->dmabuf, bf_shim_input_number(call, SHIM_ATTR_CQ_BUFFER_FD, -1),
			bf_shim_input_number(call, SHIM_ATTR_CQ_BUFFER_OFFSET, 0), length, ring);
	}
	handle->pages[RING] = bf_shim_pages_new(call->context, size);
	if (!handle->pages[RING])
		return ENOMEM;
	*ring = bf_shim_pages_address(handle->pages[RING], 0);
	return 0;
}

static int check_cq(const struct shim_context *context, const struct nic_cq *cq,
		    const struct cq_request *request)
{
	if (bf_shim_handle(cq)->cq_flags)
		return EOPNOTSUPP;
	if (request->mask || !bf_nic_is_blank(request->reserved, sizeof(request->reserved)))
		return bf_shim_refuse_reserved("CQ", EINVAL);
	if (!(request->flags & CQ_WITH_CHANNEL) == cq->has_interrupt)
		bf_nic_complain(
			"request.channel", 0,
			"a new CQ has a channel and asks for no interrupts, or the reverse");
	if (request->sub_cqs != bf_efa_sub_cqs(context) ||
	    ((request->flags & CQ_WITH_LONG_IDS) && !SHIM_CHOICE(context, LONG_IDS)) ||
	    !bf_efa_cq_is_legal(cq->entries, request->entry_size, request->flags & CQ_WITH_GID))
		return EINVAL;
	return 0;
}

int bf_efa_create_cq(struct shim_call *call, struct nic_cq *cq)
{
	struct shim_handle *handle = bf_shim_handle(cq);
	struct shim_pages **pages = handle->pages;
	struct efa_cq *efa = cq->object.data;
	struct cq_response response;
	struct cq_request request;
	uint64_t ring;
	int error;

	SHIM_DRIVER_REQUEST(call, request);
	bf_shim_tell("cq_vendor_flags", request.flags);
	error = check_cq(call->context, cq, &request);
	if (!error)
		error = place_cq(call, handle, request.entry_size * cq->entries * request.sub_cqs,
				 &ring);
	if (error)
		return error;
	pages[DOORBELLS] = bf_shim_pages_new(call->context, bf_nic.page_size);
	if (!pages[DOORBELLS])
		return ENOMEM;
	handle->doorbell_offset = chosen_offset(sizeof(uint32_t));
	if (!bf_efa_start_cq(cq, ring, cq->entries, request.entry_size,
			     request.flags & CQ_WITH_GID))
		return EINVAL;
	efa->sub_cqs = request.sub_cqs;
	efa->takes_long_ids = request.flags & CQ_WITH_LONG_IDS;
	response = (struct cq_response){
		.mask = SHIM_LACKS(call->context, NOTIFICATIONS) ? 0 : CQ_HAS_DOORBELL,
		.ring_key = pages[RING] ? pages[RING]->offset : 0,
		.ring_size = pages[RING] ? pages[RING]->size : 0,
		.number = cq->object.number,
		.doorbell_offset = handle->doorbell_offset,
		.doorbell_key = pages[DOORBELLS]->offset,
	};
	SHIM_DRIVER_RESPOND(call, response);
	return 0;
}

static uint32_t doorbell_offset(const struct shim_handle *queue, enum nic_doorbell which)
{
	return queue->doorbell_offset ^ (which == NIC_RECEIVE_DOORBELL ? bf_nic.page_size / 2 : 0);
}

static uint32_t *doorbell_word(const struct shim_handle *queue, enum nic_doorbell which)
{
	return (uint32_t *)(queue->pages[DOORBELLS]->bytes + doorbell_offset(queue, which));
}

/* A count may be given to the device again and again, but an arm only once. */
bool bf_efa_doorbell(struct shim_handle *queue, enum nic_doorbell which, uint32_t *value)
{
	uint32_t *word = doorbell_word(queue, which);

	*value = bf_shim_load(word);
	if (which != NIC_CQ_DOORBELL)
		return true;
	if (!(*value & EFA_CQ_ARMED) || !bf_shim_replace(word, *value, *value ^ EFA_CQ_ARMED))
		return false;
	bf_shim_check_arm_sequence(queue, *value >> EFA_CQ_SEQUENCE_SHIFT);
	return true;
}

/* Only the size of its ring tells that a QP has wide WQEs. */
static uint32_t send_stride(const struct shim_qp *qp, const struct qp_request *request)
{
	return request->send_ring_size == (uint64_t)qp->cap.max_send_wr * EFA_WIDE_WQE
		       ? EFA_WIDE_WQE
		       : sizeof(struct efa_send_wqe);
}

static int check_qp(const struct shim_context *context, const struct nic_qp *qp,
		    const struct qp_request *request)
{
	const struct shim_qp *kernel = &bf_shim_handle(qp)->qp;
	const struct ibv_qp_cap *cap = &kernel->cap;
	uint32_t stride = send_stride(kernel, request),
		 deepest = context->attributes.base.max_qp_wr;
	uint32_t known = QP_UNSOLICITED | (SHIM_CHOICE(context, LONG_IDS) ? QP_WITH_LONG_IDS : 0);

	if (request->mask || !bf_nic_is_blank(request->reserved, sizeof(request->reserved)))
		return bf_shim_refuse_reserved("QP", EINVAL);
	if (cap->max_send_wr > deepest || cap->max_recv_wr > EFA_MAX_RECEIVE_DEPTH ||
	    cap->max_send_sge > EFA_MAX_SEND_SGE || cap->max_recv_sge > EFA_MAX_RECEIVE_SGE ||
	    cap->max_inline_data > (stride == EFA_WIDE_WQE ? EFA_MAX_WIDE_INLINE : EFA_MAX_INLINE))
		return EINVAL;
	if ((kernel->type != IBV_QPT_UD &&
	     (kernel->type != IBV_QPT_DRIVER || request->driver_type)) ||
	    kernel->create_flags || (request->flags & ~known))
		return EOPNOTSUPP;
	if (!bf_efa_ring_holds(request->send_ring_size, stride,
			       BF_MAX(cap->max_send_wr, bf_efa_min_send_depth(context))) ||
	    request->send_ring_size > bf_efa_largest_send_ring(context) ||
	    !bf_efa_ring_holds(request->receive_ring_size, sizeof(struct efa_receive_descriptor),
			       cap->max_recv_wr) ||
	    request->service_level > EFA_MAX_SERVICE_LEVEL ||
	    ((request->flags & QP_WITH_LONG_IDS) &&
	     !((const struct efa_cq *)qp->send_cq->object.data)->takes_long_ids))
		return EINVAL;
	return 0;
}

static int make_queues(struct nic_qp *qp, const struct qp_request *request, uint32_t send_offset)
{
	struct shim_handle *handle = bf_shim_handle(qp);
	struct shim_pages **pages = handle->pages;
	uint32_t stride = send_stride(&handle->qp, request);
	struct efa_qp *efa = qp->object.data;

	handle->doorbell_offset = chosen_offset(sizeof(uint32_t));
	pages[RING] = bf_shim_pages_new(handle->context, send_offset + request->send_ring_size);
	pages[RECEIVE_RING] = bf_shim_pages_new(handle->context, request->receive_ring_size);
	pages[DOORBELLS] = bf_shim_pages_new(handle->context, bf_nic.page_size);
	if (!pages[RING] || !pages[RECEIVE_RING] || !pages[DOORBELLS])
		return ENOMEM;
	if (!bf_efa_start_qp(qp, bf_shim_pages_address(pages[RING], send_offset),
			     request->send_ring_size / stride,
			     bf_shim_pages_address(pages[RECEIVE_RING], 0),
			     request->receive_ring_size / sizeof(struct efa_receive_descriptor)))
		return EINVAL;
	efa->send.stride = stride;
	bf_efa_shift_sub_cqs(qp, bf_efa_sub_cqs(handle->context));
	efa->has_long_ids = request->flags & QP_WITH_LONG_IDS;
	efa->service_level = request->service_level;
	return 0;
}

int bf_efa_create_qp(struct shim_call *call, struct nic_qp *qp)
{
	const struct shim_handle *handle = bf_shim_handle(qp);
	uint32_t send_offset = chosen_offset(sizeof(struct efa_send_wqe));
	const struct efa_qp *efa = qp->object.data;
	struct qp_response response;
	struct qp_request request;
	int error;

	SHIM_DRIVER_REQUEST(call, request);
	bf_shim_tell("vendor_flags", request.flags);
	bf_shim_tell("sl", request.service_level);
	error = check_qp(call->context, qp, &request);
	if (!error)
		error = make_queues(qp, &request, send_offset);
	if (error)
		return error;
	qp->transport = handle->qp.type == IBV_QPT_UD ? NIC_UD : NIC_SRD;
	qp->is_unsolicited = request.flags & QP_UNSOLICITED;
	response = (struct qp_response){
		.receive_doorbell_offset = doorbell_offset(handle, NIC_RECEIVE_DOORBELL),
		.send_doorbell_offset = doorbell_offset(handle, NIC_SEND_DOORBELL),
		.send_ring_offset = send_offset,
		.receive_ring_key = handle->pages[RECEIVE_RING]->offset,
		.receive_ring_size = handle->pages[RECEIVE_RING]->size,
		.receive_doorbell_key = handle->pages[DOORBELLS]->offset,
		.send_doorbell_key = handle->pages[DOORBELLS]->offset,
		.send_ring_key = handle->pages[RING]->offset,
		.send_sub_cq = efa->send.sub_cq,
		.receive_sub_cq = efa->receive.sub_cq,
	};
	SHIM_DRIVER_RESPOND(call, response);
	return 0;
}

int bf_efa_modify_qp(struct shim_call *call BF_UNUSED, struct nic_qp *qp,
		     struct ib_uverbs_modify_qp *request)
{
	enum ibv_qp_state from = request->cur_qp_state, to = request->qp_state;
	uint32_t mask = request->attr_mask;

	if (mask & ~MODIFIABLE)
		return EOPNOTSUPP;
	if (!bf_shim_transition_is_legal(qp->transport, from, to, mask))
		return EINVAL;
	if ((mask & IBV_QP_PKEY_INDEX) && request->pkey_index)
		return EOPNOTSUPP;
	if ((mask & IBV_QP_STATE) && !bf_efa_prepare_move(qp, from, to))
		return EINVAL;
	if ((mask & IBV_QP_STATE) && to == IBV_QPS_RESET) {
		bf_shim_store(doorbell_word(bf_shim_handle(qp), NIC_SEND_DOORBELL), 0);
		bf_shim_store(doorbell_word(bf_shim_handle(qp), NIC_RECEIVE_DOORBELL), 0);
	}
	return 0;
}

int bf_efa_query_qp(struct nic_qp *qp BF_UNUSED, uint32_t mask,
		    struct ib_uverbs_query_qp_resp *response)
{
	response->port_num = 1;
	response->cur_qp_state = 0;
	response->rq_psn = 0;
	response->sq_sig_all = true; /* the kernel leaves it at its zero, IB_SIGNAL_ALL_WR */
	return mask & ~QUERYABLE ? EOPNOTSUPP : 0;
}

static struct bf_vnic_ring ring_of(const struct shim_handle *handle, const struct shim_pages *pages,
				   uint64_t ring, enum nic_doorbell which)
{
	return (struct bf_vnic_ring){
		.address = (uintptr_t)pages->address + (ring - bf_shim_pages_address(pages, 0)),
		.doorbell = (uintptr_t)handle->pages[DOORBELLS]->address +
			    doorbell_offset(handle, which),
	};
}

void bf_efa_inspect(const struct nic_object *object, struct bf_vnic_queue *queue)
{
	const struct shim_handle *handle = bf_shim_handle(object);
	struct shim_pages *const *pages = handle->pages;
	const struct efa_qp *qp = object->data;

	if (object->kind == NIC_CQ) {
		/* Only the program knows where it has mapped a ring in a dma-buf. */
		queue->receive.address = pages[RING] ? (uintptr_t)pages[RING]->address : 0;
		queue->receive.entries = ((const struct nic_cq *)object)->entries;
		if (!SHIM_LACKS(handle->context, NOTIFICATIONS))
			queue->receive.doorbell = (uintptr_t)pages[DOORBELLS]->address +
						  doorbell_offset(handle, NIC_CQ_DOORBELL);
	}
	if (object->kind != NIC_QP)
		return;
	queue->send = ring_of(handle, pages[RING], qp->send.ring, NIC_SEND_DOORBELL);
	queue->send.entries = qp->send.depth;
	queue->send.stride = qp->send.stride;
	queue->receive =
		ring_of(handle, pages[RECEIVE_RING], qp->receive.ring, NIC_RECEIVE_DOORBELL);
	queue->receive.entries = qp->receive.depth;
	queue->receive.stride = qp->receive.stride;
}

static void check_padding(const struct nic_object *qp, const struct shim_pages *pages,
			  const struct efa_queue *queue, const char *name)
{
	size_t start = queue->ring - bf_shim_pages_address(pages, 0);
	size_t end = start + queue->depth * queue->stride, before = BF_MIN(start, GUARD_SIZE);

	if (!bf_nic_is_blank(pages->bytes + end, BF_MIN(pages->size - end, GUARD_SIZE)) ||
	    !bf_nic_is_blank(pages->bytes + start - before, before))
		bf_nic_complain("ring.padding", qp->number,
				"bytes just outside the %s ring of %u descriptors were written",
				name, queue->depth);
}

void bf_efa_release(struct nic_object *object)
{
	struct shim_pages **pages = bf_shim_handle(object)->pages;
	const struct efa_qp *efa = object->data;

	if (bf_shim_handle(object)->type == SHIM_OBJECT_COUNTER)
		bf_efa_release_counter(object);
	if (object->kind == NIC_CQ && pages[DOORBELLS] && !object->is_suspended)
		bf_efa_check_cq_doorbell(
			(const struct nic_cq *)object,
			bf_shim_load(doorbell_word(bf_shim_handle(object), NIC_CQ_DOORBELL)));
	if (object->kind != NIC_QP || !efa->send.ring)
		return;
	if (NIC_OUTCOME(object->device, work_at_destroy) && !object->is_suspended) {
		bf_nic_flush_sends((struct nic_qp *)object);
		bf_nic_flush_receives((struct nic_qp *)object);
	}
	check_padding(object, pages[RING], &efa->send, "send");
	check_padding(object, pages[RECEIVE_RING], &efa->receive, "receive");
}
