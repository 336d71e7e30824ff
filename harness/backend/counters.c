/* Completion counters. */
#include "config.h"
#include "harness/backend/handlers.h"

#ifdef HAVE_COMP_CNTR
#include <errno.h>
#include <infiniband/efadv.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/backend/attributes.h"
#include "harness/backend/dmabuf.h"
#include "harness/trace/counters.h"

static const uint32_t operations[][2] = {
	{ BF_COUNTED_SEND, IBV_QP_ATTACH_COMP_CNTR_OP_SEND },
	{ BF_COUNTED_RECV, IBV_QP_ATTACH_COMP_CNTR_OP_RECV },
	{ BF_COUNTED_READ, IBV_QP_ATTACH_COMP_CNTR_OP_RDMA_READ },
	{ BF_COUNTED_REMOTE_READ, IBV_QP_ATTACH_COMP_CNTR_OP_REMOTE_RDMA_READ },
	{ BF_COUNTED_WRITE, IBV_QP_ATTACH_COMP_CNTR_OP_RDMA_WRITE },
	{ BF_COUNTED_REMOTE_WRITE, IBV_QP_ATTACH_COMP_CNTR_OP_REMOTE_RDMA_WRITE },
};

/* From the language's bits to those of verbs, or back. Any other bit stays as it is. */
static uint32_t translate(uint32_t bits, bool to_verbs)
{
	uint32_t others = bits, known = 0;

	for (size_t i = 0; i < BF_COUNT(operations); i++) {
		others &= ~operations[i][!to_verbs];
		known |= bits & operations[i][!to_verbs] ? operations[i][to_verbs] : 0;
	}
	return known | others;
}

/* EFA says so twice, and either will do, so that a library which loses one is found. */
void backend_describe_counters(const struct probe *probe)
{
	struct efadv_device_attr direct = { 0 };
	struct ibv_comp_cntr_caps caps = { 0 };
	bool has_caps = !ibv_query_comp_cntr_caps(probe->context, &caps);

	if (probe->device->features & FEATURE_BIT(EFA))
		efadv_query_device(probe->context, &direct, sizeof(direct));
	backend_offer(probe->device, FEATURE_BIT(COUNTERS),
		      (has_caps && caps.max_counters) ||
			      (direct.device_caps & EFADV_DEVICE_ATTR_CAPS_COMP_CNTR));
	if (!has_caps)
		return;
	SET(&probe->device->limits, MAX_COUNTERS, caps.max_counters);
	SET(&probe->device->limits, MAX_TALLY, caps.max_value);
}

static void query(struct bf_backend *b, const struct bf_record *call,
		  BF_UNUSED struct object *object)
{
	struct ibv_comp_cntr_caps caps;

	memset(&caps, UNWRITTEN, sizeof(caps));
	if (backend_returned(b,
			     ibv_query_comp_cntr_caps(backend_context(b, GET(call, SIDE)), &caps)))
		return;
	SET(b->reply, MAX_COUNTERS, caps.max_counters);
	SET(b->reply, MAX_TALLY, caps.max_value);
	SET(b->reply, COUNTED, translate(caps.supported_qp_attach_ops, false));
}

static void release(struct object *counter)
{
	if (counter->counter.page)
		munmap(counter->counter.page, getpagesize());
}

static int destroy(struct object *counter)
{
	int returned = ibv_destroy_comp_cntr(counter->handle);

	if (!returned)
		release(counter);
	return returned;
}

static const struct object_ops ops = { .destroy = destroy };

static struct efadv_memory_location locate(const struct bf_record *call, struct object *counter,
					   enum bf_counter_tally tally, int dmabuf)
{
	enum bf_counter_memory memory = bf_tally_memory(call, tally);
	struct efadv_memory_location place = { .type = EFADV_MEMORY_LOCATION_VA };

	counter->counter.is_given[tally] = memory;
	if (memory == BF_COUNTER_ADDRESS || memory == BF_COUNTER_DMABUF)
		place.ptr = counter->counter.page + bf_tally_offset(tally);
	if (memory >= BF_COUNTER_DMABUF) {
		place.type = EFADV_MEMORY_LOCATION_DMABUF;
		place.dmabuf.fd = dmabuf;
		place.dmabuf.offset = bf_tally_offset(tally);
	}
	if (GET(call, UNKNOWN) == (tally ? BF_UNKNOWN_DV_OPS : BF_UNKNOWN_DV_TYPE))
		place.type = UINT8_MAX;
	return place;
}

static void *create_direct(struct bf_backend *b, const struct bf_record *call,
			   struct object *counter, struct ibv_comp_cntr_init_attr *attributes,
			   int dmabuf)
{
	union {
		struct efadv_comp_cntr_init_attr whole;
		uint8_t bytes[BF_MOST_INLEN + sizeof(struct efadv_comp_cntr_init_attr)];
	} direct = { .bytes = { 0 } };
	uint32_t length = HAS(call, INLEN) ? GET(call, INLEN) : sizeof(direct.whole);

	direct.whole = (struct efadv_comp_cntr_init_attr){
		.comp_mask = UNKNOWN_BIT(call, DV_MASK),
		.flags =
			(GET(call, SUCCESS_MEMORY) ? EFADV_COMP_CNTR_INIT_WITH_COMP_EXTERNAL_MEM
						   : 0) |
			(GET(call, ERROR_MEMORY) ? EFADV_COMP_CNTR_INIT_WITH_ERR_EXTERNAL_MEM : 0) |
			UNKNOWN_BIT(call, DV_FLAGS),
		.comp_cntr_ext_mem = locate(call, counter, BF_TALLY_SUCCESSES, dmabuf),
		.err_cntr_ext_mem = locate(call, counter, BF_TALLY_ERRORS, dmabuf),
	};
	if (IS_UNKNOWN(call, TAIL)) {
		length = sizeof(direct.whole) + sizeof(uint64_t);
		direct.bytes[length - 1] = 1;
	}
	return efadv_create_comp_cntr(backend_context(b, counter->side), attributes, &direct.whole,
				      length);
}

/* Returns the page's dma-buf if the call needs one, or -1. */
static int provide_page(struct bf_backend *b, const struct bf_record *call, struct object *counter)
{
	void *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);
	int dmabuf = -1;

	counter->counter.page = page == MAP_FAILED ? NULL : page;
	if (counter->counter.page && bf_counter_needs_dmabuf(call))
		dmabuf = backend_make_dmabuf(b->devices, page, getpagesize());
	if (!counter->counter.page || (bf_counter_needs_dmabuf(call) && dmabuf < 0))
		b->reply->text = "no memory could be made for the counter";
	return dmabuf;
}

static void create(struct bf_backend *b, const struct bf_record *call, struct object *counter)
{
	struct ibv_context *context = backend_context(b, counter->side);
	struct ibv_comp_cntr_init_attr attributes = {
		.comp_mask = UNKNOWN_BIT(call, COMP_MASK),
		.type = (GET(call, COUNTER_TYPE) ? IBV_COMP_CNTR_TYPE_BYTES
						 : IBV_COMP_CNTR_TYPE_WRS) |
			UNKNOWN_BIT(call, TYPE),
		.flags = UNKNOWN_BIT(call, FLAGS),
	};
	int dmabuf = bf_counter_is_direct(call) ? provide_page(b, call, counter) : -1;
	struct ibv_comp_cntr *handle = NULL;

	errno = 0;
	if (!bf_counter_is_direct(call))
		handle = ibv_create_comp_cntr(context, &attributes);
	else if (!b->reply->text)
		handle = create_direct(b, call, counter, &attributes, dmabuf);
	counter->ops = &ops;
	if (backend_created(b, counter, handle))
		release(counter);
	if (handle)
		MEMBER(b, CONTEXT, handle->context, context);
	if (dmabuf >= 0)
		close(dmabuf);
}

static void attach(struct bf_backend *b, const struct bf_record *call, struct object *qp)
{
	struct ibv_qp_attach_comp_cntr_attr attributes = {
		.comp_mask = UNKNOWN_BIT(call, COMP_MASK),
		.op_mask = translate(GET(call, COUNTED), true) | UNKNOWN_BIT(call, OPS),
	};

	backend_returned(
		b, ibv_qp_attach_comp_cntr(qp->handle, HANDLE(b, call, COUNTER), &attributes));
}

static void update(struct bf_backend *b, const struct bf_record *call, struct object *counter)
{
	static int (*const calls[BF_TALLY_COUNT][2])(struct ibv_comp_cntr *, uint64_t) = {
		{ ibv_set_comp_cntr, ibv_inc_comp_cntr },
		{ ibv_set_err_comp_cntr, ibv_inc_err_comp_cntr },
	};

	backend_returned(b, calls[!!GET(call, TALLY)][!!GET(call, ADDS)](counter->handle,
									 GET(call, TALLY_VALUE)));
}

static void read_tally(struct bf_backend *b, const struct bf_record *call, struct object *counter)
{
	enum bf_counter_tally tally = !!GET(call, TALLY);
	uint64_t value;

	memset(&value, UNWRITTEN, sizeof(value));
	if (!backend_returned(b, (tally ? ibv_read_err_comp_cntr
					: ibv_read_comp_cntr)(counter->handle, &value)))
		SET(b->reply, TALLY_VALUE, value);
	if (counter->counter.is_given[tally])
		SET(b->reply, TALLY_IN_MEMORY,
		    *(volatile uint64_t *)(counter->counter.page + bf_tally_offset(tally)));
}

backend_calls backend_counter_calls = {
	[BF_OP_QUERY_COUNTERS] = query,	   [BF_OP_CREATE_COUNTER] = create,
	[BF_OP_ATTACH_COUNTER] = attach,   [BF_OP_UPDATE_COUNTER] = update,
	[BF_OP_READ_COUNTER] = read_tally,
};
#else
/* The library has no such calls, so the device is never offered with counters. */
void backend_describe_counters(BF_UNUSED const struct probe *probe)
{
}

backend_calls backend_counter_calls = { 0 };
#endif
