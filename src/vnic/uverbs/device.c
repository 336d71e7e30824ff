/* Contexts, queries of the device and its port, event files and address handles. */
#include "src/vnic/hooks/descriptors.h"
#include "src/vnic/uverbs/commands.h"

#define ROCE_INTERFACE 1 /* loopback, which every host has */

static void describe_context(struct nic_call *call)
{
	uint64_t support = IB_UVERBS_CORE_SUPPORT_OPTIONAL_MR_ACCESS;

	/* QUERY_CONTEXT has the same attributes. */
	NIC_OUTPUT(call, UVERBS_ATTR_GET_CONTEXT_NUM_COMP_VECTORS, call->device->vectors);
	NIC_OUTPUT(call, UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT, support);
}

int bf_nic_get_context(struct nic_call *call)
{
	int error = call->device->driver->open(call);

	describe_context(call);
	call->context->is_open = !error;
	return error;
}

int bf_nic_query_context(struct nic_call *call)
{
	if (!call->device->driver->import)
		return EOPNOTSUPP;
	describe_context(call);
	call->device->driver->import(call);
	return 0;
}

int bf_nic_query_device(struct nic_call *call)
{
	struct ib_uverbs_ex_query_device_resp response = call->device->attributes;
	size_t room;

	bf_nic_output_bytes(call, UVERBS_ATTR_CORE_OUT, &room);
	response.response_length = BF_MIN(room, sizeof(response));
	NIC_RESPOND(call, response);
	call->device->driver->query_device(call);
	return 0;
}

int bf_nic_query_port(struct nic_call *call)
{
	if (bf_nic_input_number(call, UVERBS_ATTR_QUERY_PORT_PORT_NUM, 0) != 1)
		return EINVAL;
	NIC_OUTPUT(call, UVERBS_ATTR_QUERY_PORT_RESP, call->device->port);
	return 0;
}

static bool gid_entry(const struct nic_device *device, uint32_t index,
		      struct ib_uverbs_gid_entry *entry)
{
	*entry = (struct ib_uverbs_gid_entry){ .gid_index = index, .port_num = 1 };
	if (device->is_roce) {
		entry->gid_type =
			index % 2 ? IB_UVERBS_GID_TYPE_ROCE_V2 : IB_UVERBS_GID_TYPE_ROCE_V1;
		entry->netdev_ifindex = ROCE_INTERFACE;
	}
	return bf_nic_gid(device, index, (uint8_t *)entry->gid);
}

int bf_nic_query_gid(struct nic_call *call)
{
	uint64_t index = bf_nic_input_number(call, UVERBS_ATTR_QUERY_GID_ENTRY_GID_INDEX, 0);
	struct ib_uverbs_gid_entry entry;

	if (bf_nic_input_number(call, UVERBS_ATTR_QUERY_GID_ENTRY_FLAGS, 0) ||
	    bf_nic_input_number(call, UVERBS_ATTR_QUERY_GID_ENTRY_PORT, 0) != 1 ||
	    index >= call->device->port.gid_tbl_len)
		return EINVAL;
	if (!gid_entry(call->device, index, &entry))
		return ENODATA;
	NIC_OUTPUT(call, UVERBS_ATTR_QUERY_GID_ENTRY_RESP_ENTRY, entry);
	return 0;
}

int bf_nic_query_gid_table(struct nic_call *call)
{
	uint64_t stride = bf_nic_input_number(call, UVERBS_ATTR_QUERY_GID_TABLE_ENTRY_SIZE, 0);
	size_t room, count = 0;
	uint8_t *table = bf_nic_output_bytes(call, UVERBS_ATTR_QUERY_GID_TABLE_RESP_ENTRIES, &room);
	struct ib_uverbs_gid_entry entry;

	if (bf_nic_input_number(call, UVERBS_ATTR_QUERY_GID_TABLE_FLAGS, 0) || !stride)
		return EINVAL;
	for (; gid_entry(call->device, count, &entry); count++) {
		if (count >= room / stride)
			return EINVAL;
		memset(table + count * stride, 0, stride);
		memcpy(table + count * stride, &entry, BF_MIN(stride, sizeof(entry)));
	}
	NIC_OUTPUT(call, UVERBS_ATTR_QUERY_GID_TABLE_RESP_NUM_ENTRIES, count);
	return 0;
}

int bf_nic_alloc_event_file(struct nic_call *call)
{
	struct ib_uverbs_attr *handle =
		bf_nic_attribute(call, UVERBS_ATTR_ASYNC_EVENT_ALLOC_FD_HANDLE);
	struct nic_channel *channel;

	if (!handle)
		return EINVAL;
	channel = bf_nic_channel_new(true);
	if (!channel)
		return EMFILE;
	if (!call->context->events)
		call->context->events = bf_nic_channel_hold(channel);
	handle->data = channel->descriptor;
	return 0;
}

void bf_nic_subscribe(const struct nic_call *call, uint16_t id, struct nic_object *object)
{
	struct nic_channel *channel =
		bf_nic_descriptor_object(bf_nic_input_number(call, id, -1), NIC_CHANNEL_FILE);

	object->events = bf_nic_channel_hold(channel ? channel : call->context->events);
}

int bf_nic_create_channel(struct nic_call *call)
{
	struct nic_channel *channel = bf_nic_channel_new(false);

	if (!channel)
		return EMFILE;
	NIC_RESPOND(call, channel->descriptor);
	return 0;
}

int bf_nic_check_address(const struct nic_device *device, uint8_t port, bool is_global,
			 uint8_t gid_index)
{
	uint8_t gid[16];

	if (port != 1 || (device->is_roce && !is_global))
		return EINVAL;
	if (!is_global)
		return 0;
	if (gid_index >= device->port.gid_tbl_len)
		return EINVAL;
	return bf_nic_gid(device, gid_index, gid) ? 0 : ENODATA;
}

int bf_nic_create_ah(struct nic_call *call)
{
	struct ib_uverbs_create_ah request;
	struct nic_pd *pd;
	struct nic_ah *ah;
	int error;

	NIC_REQUEST(call, request);
	pd = bf_nic_by_handle(call->context, UVERBS_OBJECT_PD, request.pd_handle);
	if (!pd)
		return EINVAL;
	error = bf_nic_check_address(call->device, request.attr.port_num, request.attr.is_global,
				     request.attr.grh.sgid_index);
	if (error)
		return error;
	ah = bf_nic_object_new(call->context, NIC_AH, UVERBS_OBJECT_AH);
	if (!ah)
		return ENOMEM;
	ah->pd = bf_nic_object_hold(&ah->object, pd);
	if (request.attr.is_global)
		ah->address = bf_nic_route(call->device, request.attr.dlid, request.attr.grh.dgid);
	NIC_RESPOND(call, ah->object.handle);
	return bf_nic_keep_unless(call->device->driver->create_ah(call, ah), &ah->object);
}
