/* Completion counters. Linux 6.12 has none, so this follows rdma-core's man pages and headers. */
#include "src/vnic/device/counters.h"
#include "src/vnic/shim/abi.h"
#include "src/vnic/shim/bus.h"
#include "src/vnic/shim/efa/efa.h"
#include "src/vnic/shim/pin.h"

#define MAX_COUNTERS 512
#define ALL_OPERATIONS ((1U << NIC_COUNTED_KINDS) - 1)

enum {
	ATTR_MAX_COUNTERS,
	ATTR_MAX_VALUE,
	ATTR_OPERATIONS,
};

enum {
	ATTR_HANDLE,
	ATTR_TALLY,
	ATTR_ADDS,
	ATTR_VALUE,
	ATTR_FIRST_BUFFER = 1U << UVERBS_ID_NS_SHIFT,
};

enum {
	ATTR_ATTACH_QP,
	ATTR_ATTACH_COUNTER,
	ATTR_ATTACH_OPERATIONS,
};

struct buffer {
	uint32_t type;
#define IN_DMABUF 0
#define AT_ADDRESS 1
	int32_t descriptor;
	uint32_t flags;
	uint32_t optional_flags;
	uint64_t address; /* or offset */
	uint64_t length;
};

int bf_efa_query_counters(struct shim_call *call)
{
	SHIM_OUTPUT(call, ATTR_MAX_COUNTERS, (uint32_t){ MAX_COUNTERS });
	SHIM_OUTPUT(call, ATTR_MAX_VALUE, (uint64_t){ NIC_MAX_COUNT });
	SHIM_OUTPUT(call, ATTR_OPERATIONS, (uint32_t){ ALL_OPERATIONS });
	return 0;
}

static struct shim_dmabuf *dmabuf_of(struct nic_object *object, enum nic_tally tally)
{
	struct shim_handle *handle = bf_shim_handle(object);

	return tally == NIC_ERRORS ? &handle->error_dmabuf : &handle->dmabuf;
}

static int take_buffer(const struct shim_call *call, struct nic_object *object,
		       enum nic_tally tally)
{
	uint64_t *address = &((struct nic_counter *)object->data)->addresses[tally];
	struct buffer buffer;

	bf_shim_input(call, ATTR_FIRST_BUFFER + tally, &buffer, sizeof(buffer));
	if (buffer.type > AT_ADDRESS || buffer.flags || buffer.length != sizeof(uint64_t) ||
	    buffer.address % sizeof(uint64_t))
		return EINVAL;
	if (buffer.type == IN_DMABUF)
		return bf_shim_dmabuf_attach(dmabuf_of(object, tally), buffer.descriptor,
					     buffer.address, buffer.length, address);
	*address = bf_shim_bus_address(SHIM_REGISTERED, buffer.address);
	return bf_shim_pin(buffer.address, buffer.length, true);
}

static uint32_t live_counters(const struct nic_device *device)
{
	const struct nic_object *object;
	uint32_t count = 0;

	TAILQ_FOREACH(object, &bf_nic_live[NIC_OTHER], in_kind)
		count += object->device == device &&
			 bf_shim_handle(object)->type == SHIM_OBJECT_COUNTER;
	return count;
}

int bf_efa_create_counter(struct shim_call *call)
{
	struct nic_object *object = NULL;
	int error;

	if (live_counters(call->device) < MAX_COUNTERS)
		object = bf_shim_object_new(call->context, NIC_OTHER, SHIM_OBJECT_COUNTER);
	if (!object)
		return ENOMEM;
	error = take_buffer(call, object, NIC_SUCCESSES) ?: take_buffer(call, object, NIC_ERRORS);
	if (error)
		return bf_shim_keep_unless(error, object);
	bf_nic_set_counter(object->data, NIC_SUCCESSES, 0);
	bf_nic_set_counter(object->data, NIC_ERRORS, 0);
	bf_shim_output_handle(call, ATTR_HANDLE, object);
	return 0;
}

int bf_efa_modify_counter(struct shim_call *call)
{
	struct nic_object *object = bf_shim_input_object(call, ATTR_HANDLE, SHIM_OBJECT_COUNTER);
	uint64_t tally = bf_shim_input_number(call, ATTR_TALLY, UINT64_MAX);
	uint64_t adds = bf_shim_input_number(call, ATTR_ADDS, UINT64_MAX);
	uint64_t value = bf_shim_input_number(call, ATTR_VALUE, 0);
	struct nic_counter *counter;

	if (!object)
		return ENOENT;
	if (tally >= NIC_TALLY_COUNT || adds > 1 || value > NIC_MAX_COUNT)
		return EINVAL;
	counter = object->data;
	bf_nic_set_counter(counter, tally, value + (adds ? counter->values[tally] : 0));
	return 0;
}

int bf_efa_attach_counter(struct shim_call *call)
{
	struct nic_qp *qp = bf_shim_input_object(call, ATTR_ATTACH_QP, UVERBS_OBJECT_QP);
	struct nic_object *counter =
		bf_shim_input_object(call, ATTR_ATTACH_COUNTER, SHIM_OBJECT_COUNTER);
	uint64_t operations = bf_shim_input_number(call, ATTR_ATTACH_OPERATIONS, 0);

	if (!qp || !counter)
		return ENOENT;
	if (!operations || (operations & ~ALL_OPERATIONS) || qp->state > IBV_QPS_INIT)
		return EINVAL;
	for (enum nic_counted kind = 0; kind < NIC_COUNTED_KINDS; kind++)
		if ((operations & BF_BIT(kind)) && qp->counters[kind])
			return EBUSY;
	for (enum nic_counted kind = 0; kind < NIC_COUNTED_KINDS; kind++)
		if (operations & BF_BIT(kind))
			qp->counters[kind] = counter->data;
	bf_nic_object_hold(&qp->object, counter);
	return 0;
}

/* A closing context may let go of a counter before its QPs. */
void bf_efa_release_counter(struct nic_object *object)
{
	struct nic_counter *counter = object->data;

	memset(counter->addresses, 0, sizeof(counter->addresses));
	bf_shim_dmabuf_detach(dmabuf_of(object, NIC_ERRORS));
}
