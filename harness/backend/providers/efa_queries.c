/* EFA's queries, and what its kernel driver or a virtual NIC says to the same. */
#include <errno.h>
#include <fcntl.h>
#include <infiniband/efadv.h>
#include <limits.h>
#include <rdma/efa-abi.h>
#include <unistd.h>

#include "config.h"
#include "harness/backend/answers.h"
#include "harness/backend/handlers.h"
#include "harness/backend/kernel.h"
#include "src/vnic/control.h"

#define DESCRIPTOR_BYTES 64 /* of a send; one with long inline data takes two */
#define SHORT_INLINE 32
#define RECEIVE_BYTES 16
#define OLDEST_CAPS (2 * EFADV_DEVICE_ATTR_CAPS_CQ_WITH_SGID - 1)

/* The kernel's ABI, which its older headers lack. */
#define KNOWN_LIMITS 3 /* a context's opener knows of batches and of the least depth */
#define METHOD_MR_QUERY (1 << UVERBS_ID_NS_SHIFT)
#define ATTR_MR(index) ((1 << UVERBS_ID_NS_SHIFT) + (index))
enum kernel_cap {
	CAP_READ,
	CAP_RNR_RETRY,
	CAP_SGID = 3,
	CAP_WRITE = 5,
	CAP_UNSOLICITED,
	CAP_EXTERNAL_CQ,
	CAP_COUNTERS,
	CAP_LONG_IDS,
};

struct driver_answer {
	union {
		struct efa_ibv_alloc_ucontext_resp context;
		struct {
			uint8_t known[END_OF(struct efa_ibv_alloc_ucontext_resp, min_sq_wr)];
			uint16_t long_inline;
		};
		uint64_t words[3];
	};
	struct efa_ibv_ex_query_device_resp device;
};

/* The kernel describes a context only as it opens, so this opens another under the same choices. */
static int kernel_context(const struct bf_backend *b, struct ibv_context *context,
			  struct driver_answer *said)
{
	char path[PATH_MAX];
	int descriptor, result;

	snprintf(path, sizeof(path), "/dev/infiniband/%s", context->device->dev_name);
	descriptor = open(path, O_RDWR | O_CLOEXEC);
	if (descriptor < 0)
		return NO_WITNESS;
	result = ASK_KERNEL(b, descriptor, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT,
			    KERNEL_NUMBER(UVERBS_ATTR_UHW_IN, FIRST_WORD(KNOWN_LIMITS)),
			    KERNEL_OUTPUT(UVERBS_ATTR_UHW_OUT, said->words));
	close(descriptor);
	return result;
}

static int kernel_driver(const struct bf_backend *b, struct ibv_context *context,
			 struct driver_answer *said)
{
	struct ib_uverbs_ex_query_device_resp device;

	*said = (struct driver_answer){ 0 };
	if (!IS_PROVIDER(b, EFA) || !backend_has_witness(b) || !backend_opened_as_now(b, context) ||
	    kernel_context(b, context, said))
		return NO_WITNESS;
	if (!(said->context.cmds_supp_udata_mask & EFA_USER_CMDS_SUPP_UDATA_QUERY_DEVICE))
		return 0;
	return backend_kernel_device(b, context, &device, &said->device, sizeof(said->device));
}

void backend_efa_witness_device(struct bf_backend *b, const struct bf_record *call,
				const struct ib_uverbs_query_device_resp *base)
{
	struct driver_answer said;
	uint64_t version = 0;

	for (size_t i = 0; i < sizeof(uint32_t); i++)
		version = version << 16 | ((const uint8_t *)&base->fw_ver)[i];
	WITNESS(b, device_fw_ver, version);
	if (!kernel_driver(b, backend_named_context(b, call), &said))
		WITNESS(b, device_max_qp_wr,
			BF_MIN(base->max_qp_wr, said.context.max_llq_size / DESCRIPTOR_BYTES));
}

static uint32_t cap_if(const struct driver_answer *said, enum kernel_cap cap, uint32_t flag)
{
	return said->device.device_caps & BF_BIT(cap) ? flag : 0;
}

/* Reads and writes are offered only to a program that has room for their limit. */
static uint32_t direct_caps(const struct driver_answer *said, size_t room)
{
	uint32_t caps = cap_if(said, CAP_RNR_RETRY, EFADV_DEVICE_ATTR_CAPS_RNR_RETRY) |
			cap_if(said, CAP_SGID, EFADV_DEVICE_ATTR_CAPS_CQ_WITH_SGID);
	uint32_t rdma = cap_if(said, CAP_READ, EFADV_DEVICE_ATTR_CAPS_RDMA_READ);

#ifdef HAVE_EFA_RDMA_WRITE
	rdma |= cap_if(said, CAP_WRITE, EFADV_DEVICE_ATTR_CAPS_RDMA_WRITE);
#endif
#ifdef HAVE_EFA_UNSOLICITED_WRITE_RECV
	caps |= cap_if(said, CAP_UNSOLICITED, EFADV_DEVICE_ATTR_CAPS_UNSOLICITED_WRITE_RECV);
#endif
#ifdef HAVE_EFA_EXTERNAL_CQ_CAP
	caps |= cap_if(said, CAP_EXTERNAL_CQ, EFADV_DEVICE_ATTR_CAPS_CQ_WITH_EXT_MEM_DMABUF);
#endif
#ifdef HAVE_EFA_COUNTERS_CAP
	caps |= cap_if(said, CAP_COUNTERS, EFADV_DEVICE_ATTR_CAPS_COMP_CNTR);
#endif
	return room > offsetof(struct efadv_device_attr, max_rdma_size) ? caps | rdma : caps;
}

/* No header has a struct that ends inside a member, so the library may fill such a one. */
static void take_answer(struct bf_backend *b, const struct bf_record *call, enum bf_answer kind,
			const void *answer, uint64_t mask)
{
	size_t room = GET(call, ROOM);

	if (!GET(b->reply, RESULT))
		backend_read_members(b, kind, answer, room, mask);
	backend_look_beyond(b, BF_MAX(room, backend_members_end(kind, room, UINT64_MAX)));
}

static void query_device(struct bf_backend *b, const struct bf_record *call,
			 BF_UNUSED struct object *object)
{
	struct ibv_context *context = backend_named_context(b, call);
	struct efadv_device_attr *answer = backend_new_answer(b, 0);
	struct driver_answer said;

	if (!backend_returned(b, efadv_query_device(context, answer, GET(call, ROOM))))
		backend_look_for_junk(b, sizeof(*answer), GET(call, ROOM));
	take_answer(b, call, BF_ANSWER_efa, answer, 0);
	WITNESS(b, efa_comp_mask, 0);
	if (kernel_driver(b, context, &said))
		return;
	WITNESS(b, efa_max_sq_wr, said.device.max_sq_wr);
	WITNESS(b, efa_max_rq_wr, said.device.max_rq_wr);
	WITNESS(b, efa_max_sq_sge, said.device.max_sq_sge);
	WITNESS(b, efa_max_rq_sge, said.device.max_rq_sge);
	WITNESS(b, efa_inline_buf_size, said.context.inline_buf_size);
	WITNESS_RECENT(b, efa_inline_buf_size_ex, said.long_inline ?: said.context.inline_buf_size,
		       0);
	WITNESS_RECENT(b, efa_device_caps, direct_caps(&said, GET(call, ROOM)), OLDEST_CAPS);
	WITNESS(b, efa_max_rdma_size, said.device.max_rdma_size);
}

static void query_ah(struct bf_backend *b, const struct bf_record *call, struct object *object)
{
	struct efadv_ah_attr *answer = backend_new_answer(b, 0);
	struct ibv_ah *ah = object->handle;
	struct bf_vnic_queue known;

	if (!backend_returned(b, efadv_query_ah(ah, answer, GET(call, ROOM)))) {
		SET(b->reply, AHN, answer->ahn);
		backend_look_for_junk(b, END_OF(struct efadv_ah_attr, ahn), GET(call, ROOM));
	}
	take_answer(b, call, BF_ANSWER_efaah, answer, 0);
	WITNESS(b, efaah_comp_mask, 0);
	if (bf_vnic_inspect(ah->context->cmd_fd, UVERBS_OBJECT_AH, ah->handle, &known))
		WITNESS(b, efaah_ahn, known.number);
}

#ifdef HAVE_EFA_QUERY_MR
static void query_mr(struct bf_backend *b, const struct bf_record *call, struct object *object)
{
	struct efadv_mr_attr *answer = backend_new_answer(b, 0);
	uint16_t valid = 0, receives = 0, reads = 0, writes = 0;
	struct ibv_mr *mr = object->handle;

	if (!backend_returned(b, efadv_query_mr(mr, answer, GET(call, ROOM))))
		backend_look_for_junk(b, sizeof(*answer), GET(call, ROOM));
	take_answer(b, call, BF_ANSWER_efamr, answer, answer->ic_id_validity);
	WITNESS(b, efamr_comp_mask, 0);
	if (!IS_PROVIDER(b, EFA) ||
	    !backend_kernel_agrees(b, ASK_KERNEL(b, mr->context->cmd_fd, UVERBS_OBJECT_MR,
						 METHOD_MR_QUERY,
						 KERNEL_HANDLE(ATTR_MR(0), mr->handle),
						 KERNEL_OUTPUT(ATTR_MR(1), valid),
						 KERNEL_OUTPUT(ATTR_MR(2), receives),
						 KERNEL_OUTPUT(ATTR_MR(3), reads),
						 KERNEL_OUTPUT(ATTR_MR(4), writes))))
		return;
	WITNESS(b, efamr_ic_id_validity,
		valid & (EFADV_MR_ATTR_VALIDITY_RECV_IC_ID |
			 EFADV_MR_ATTR_VALIDITY_RDMA_READ_IC_ID |
			 EFADV_MR_ATTR_VALIDITY_RDMA_RECV_IC_ID));
	WITNESS(b, efamr_recv_ic_id, receives);
	WITNESS(b, efamr_rdma_read_ic_id, reads);
	WITNESS(b, efamr_rdma_recv_ic_id, writes);
}
#endif

#ifdef HAVE_EFA_QUERY_QUEUES
static void witness_queues(struct bf_backend *b, const struct object *object)
{
	struct ibv_qp *qp = object->handle;
	struct bf_vnic_queue known;
	struct driver_answer said;

	WITNESS(b, efasq_comp_mask, 0);
	WITNESS(b, efarq_comp_mask, 0);
	WITNESS(b, efarq_entry_size, RECEIVE_BYTES);
#ifdef HAVE_EFA_WQ_CAPS
	WITNESS(b, efarq_caps, 0);
	if (object->caps.max_send_wr && !kernel_driver(b, qp->context, &said))
		WITNESS(b, efasq_caps, cap_if(&said, CAP_LONG_IDS, EFADV_WQ_CAPS_64_BIT_REQ_ID));
#endif
	if (!bf_vnic_inspect(qp->context->cmd_fd, UVERBS_OBJECT_QP, qp->handle, &known))
		return;
	if (object->caps.max_recv_wr) {
		WITNESS(b, efarq_buffer, known.receive.address);
		WITNESS(b, efarq_num_entries, known.receive.entries);
		WITNESS(b, efarq_max_batch, known.receive.entries);
		WITNESS(b, efarq_doorbell, known.receive.doorbell);
	}
	if (!object->caps.max_send_wr)
		return;
	WITNESS(b, efasq_buffer, known.send.address);
	WITNESS(b, efasq_entry_size, known.send.stride);
	WITNESS(b, efasq_num_entries, known.send.entries);
	WITNESS(b, efasq_doorbell, known.send.doorbell);
	if (!kernel_driver(b, qp->context, &said) && said.context.max_tx_batch)
		WITNESS(b, efasq_max_batch,
			BF_MIN(said.context.max_tx_batch * DESCRIPTOR_BYTES / known.send.stride,
			       known.send.entries - !!said.context.min_sq_wr));
}

/* `caps` is filled together with the reserved bytes after it, or not at all. */
static void query_qp(struct bf_backend *b, const struct bf_record *call, struct object *qp)
{
	uint8_t *answer = backend_new_answer(b, 0), *second = answer + BF_SECOND_ANSWER;
	size_t room = GET(call, ROOM), oldest = END_OF(struct efadv_wq_attr, max_batch);
	size_t filled = room < sizeof(struct efadv_wq_attr) ? BF_MIN(room, oldest) : room;
	size_t end = BF_MAX(room, room > oldest ? sizeof(struct efadv_wq_attr) : oldest);

	if (!backend_returned(
		    b, efadv_query_qp_wqs(qp->handle, (void *)answer, (void *)second, room))) {
		backend_read_members(b, BF_ANSWER_efasq, answer, filled, 0);
		backend_read_members(b, BF_ANSWER_efarq, second, filled, 0);
		witness_queues(b, qp);
	}
	backend_look_beyond(b, end);
	backend_look_beyond(b, BF_SECOND_ANSWER + end);
}

static void query_cq(struct bf_backend *b, const struct bf_record *call, struct object *object)
{
	struct efadv_cq_attr *answer = backend_new_answer(b, 0);
	struct ibv_cq *cq = object->handle;
	struct bf_vnic_queue known;

	backend_returned(b, efadv_query_cq(cq, answer, GET(call, ROOM)));
	take_answer(b, call, BF_ANSWER_efacq, answer, 0);
	WITNESS(b, efacq_comp_mask, 0);
	if (!bf_vnic_inspect(cq->context->cmd_fd, UVERBS_OBJECT_CQ, cq->handle, &known))
		return;
	if (known.receive.address)
		WITNESS(b, efacq_buffer, known.receive.address);
	WITNESS(b, efacq_doorbell, known.receive.doorbell);
	if (known.receive.stride)
		WITNESS(b, efacq_entry_size, known.receive.stride);
}
#endif

#ifdef HAVE_EFA_MAX_DEPTH
static void get_max_sq_depth(struct bf_backend *b, const struct bf_record *call,
			     BF_UNUSED struct object *object)
{
	struct ibv_context *context = backend_named_context(b, call);
	struct efadv_sq_depth_attr asked[BF_MOST_ROOM / sizeof(struct efadv_sq_depth_attr) + 1] = {
		{
			.comp_mask = (uint32_t)GET(call, QUERY_MASK),
			.flags = GET(call, QUERY_MASK) >> 32,
			.max_send_sge = GET(call, MAX_SEND_SGE),
			.max_rdma_sge = GET(call, MAX_RDMA_SGE),
			.max_inline_data = GET(call, MAX_INLINE),
		}
	};
	bool is_long = asked->max_inline_data > SHORT_INLINE ||
		       (asked->flags & EFADV_SQ_DEPTH_ATTR_INLINE_WRITE);
	struct driver_answer said;
	uint32_t fitting;

	backend_new_answer(b, 0);
	backend_counted(b, BF_M_depth_most,
			efadv_get_max_sq_depth(context, asked, GET(call, ROOM)));
	if (kernel_driver(b, context, &said))
		return;
	fitting = said.context.max_llq_size / (DESCRIPTOR_BYTES << is_long);
	while (fitting & (fitting - 1))
		fitting &= fitting - 1;
	WITNESS(b, depth_most, fitting);
	backend_kernel_agrees(
		b, asked->max_inline_data >
				   (uint32_t)(said.long_inline ?: said.context.inline_buf_size)
			   ? EINVAL
			   : 0);
}

static void get_max_rq_depth(struct bf_backend *b, const struct bf_record *call,
			     BF_UNUSED struct object *object)
{
	struct ibv_context *context = backend_named_context(b, call);
	struct efadv_rq_depth_attr asked[BF_MOST_ROOM / sizeof(struct efadv_rq_depth_attr)] = { {
		.comp_mask = GET(call, QUERY_MASK),
		.max_recv_sge = GET(call, MAX_RECV_SGE),
	} };
	struct driver_answer said;

	backend_new_answer(b, 0);
	backend_counted(b, BF_M_depth_most,
			efadv_get_max_rq_depth(context, asked, GET(call, ROOM)));
	if (asked->max_recv_sge && !kernel_driver(b, context, &said))
		WITNESS(b, depth_most, said.device.max_rq_wr / asked->max_recv_sge);
}
#endif

backend_calls backend_efa_query_calls = {
	[BF_OP_QUERY_EFA_DEVICE] = query_device,
	[BF_OP_QUERY_AH] = query_ah,
#ifdef HAVE_EFA_QUERY_MR
	[BF_OP_QUERY_EFA_MR] = query_mr,
#endif
#ifdef HAVE_EFA_QUERY_QUEUES
	[BF_OP_QUERY_EFA_QP] = query_qp,
	[BF_OP_QUERY_EFA_CQ] = query_cq,
#endif
#ifdef HAVE_EFA_MAX_DEPTH
	[BF_OP_GET_MAX_SQ_DEPTH] = get_max_sq_depth,
	[BF_OP_GET_MAX_RQ_DEPTH] = get_max_rq_depth,
#endif
};
