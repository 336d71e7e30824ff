/* Contexts, queries of the device and its port, event files and address handles. */
#include "src/vnic/shim/descriptors.h"
#include "src/vnic/shim/uverbs/commands.h"

#define ROCE_INTERFACE 1 /* loopback, which every host has */

static void describe_context(struct shim_call *call)
{
	uint64_t support = IB_UVERBS_CORE_SUPPORT_OPTIONAL_MR_ACCESS;

	/* QUERY_CONTEXT has the same attributes. */
	SHIM_OUTPUT(call, UVERBS_ATTR_GET_CONTEXT_NUM_COMP_VECTORS, call->device->vectors);
	SHIM_OUTPUT(call, UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT, support);
}

static void hide_what_it_lacks(struct shim_context *context)
{
	struct ib_uverbs_ex_query_device_resp *attributes = &context->attributes;
	uint32_t flags = SHIM_LACKS(context, XRC) ? IBV_DEVICE_XRC : 0;

	if (SHIM_LACKS(context, WINDOWS)) {
		flags |= IBV_DEVICE_MEM_WINDOW | IBV_DEVICE_MEM_WINDOW_TYPE_2B;
		attributes->base.max_mw = 0;
	}
	if (SHIM_LACKS(context, ODP))
		context->memory_rights &= ~IBV_ACCESS_ON_DEMAND;
	if (SHIM_LACKS(context, ATOMICS))
		attributes->base.atomic_cap = IBV_ATOMIC_NONE;
	attributes->base.device_cap_flags &= ~flags;
	/* Baselines name the usual version, so only this one has numbers that can be told apart. */
	if (SHIM_CHOICE(context, FUTURE_BITS))
		attributes->base.fw_ver |= 39 << 16 | 1002;
	attributes->device_cap_flags_ex &= ~(uint64_t)flags;
	attributes->base.max_qp_wr =
		bf_shim_deepest(context, context->device->attributes.base.max_qp_wr);
	attributes->base.max_srq_wr =
		bf_shim_deepest(context, context->device->attributes.base.max_srq_wr);
}

int bf_shim_get_context(struct shim_call *call)
{
	int error;

	hide_what_it_lacks(call->context);
	error = call->driver->open(call);
	describe_context(call);
	call->context->is_open = !error;
	return error;
}

int bf_shim_query_context(struct shim_call *call)
{
	if (!call->driver->import)
		return EOPNOTSUPP;
	describe_context(call);
	call->context->is_imported = true;
	call->driver->import(call);
	return 0;
}

int bf_shim_query_device(struct shim_call *call)
{
	struct ib_uverbs_ex_query_device_resp response = call->context->attributes;
	struct ib_uverbs_ex_query_device request;
	size_t room;

	SHIM_REQUEST(call, request);
	bf_shim_output_bytes(call, UVERBS_ATTR_CORE_OUT, &room);
	if (room > sizeof(response.base) && (request.comp_mask || request.reserved))
		return bf_shim_refuse_reserved("query", EINVAL);
	if (room > sizeof(response.base) && SHIM_LACKS(call->context, EXTENDED_QUERY))
		return EOPNOTSUPP;
	response.response_length = BF_MIN(room, sizeof(response));
	SHIM_RESPOND(call, response);
	if (call->driver->query_device)
		call->driver->query_device(call);
	return 0;
}

int bf_shim_query_port(struct shim_call *call)
{
	struct {
		struct ib_uverbs_query_port_resp port;
		uint16_t more_flags;
		uint32_t speed;
	} response = { call->device->port, IBV_PORT_LINK_WIDTH_2X_SUP | IBV_PORT_LINK_SPEED_HDR_SUP,
		       call->device->port.active_speed };

	if (bf_shim_input_number(call, UVERBS_ATTR_QUERY_PORT_PORT_NUM, 0) != 1)
		return EINVAL;
	if (call->device->port.link_layer != IBV_LINK_LAYER_INFINIBAND)
		response.more_flags = 0;
	SHIM_OUTPUT(call, UVERBS_ATTR_QUERY_PORT_RESP, response);
	return 0;
}

int bf_shim_query_port_speed(struct shim_call *call)
{
	uint64_t speed = bf_nic_port_speed(call->device);

	if (call->driver->lacks_port_speed)
		return EOPNOTSUPP;
	if (bf_shim_input_number(call, SHIM_ATTR_PORT_SPEED_PORT, 0) != 1)
		return EINVAL;
	SHIM_OUTPUT(call, SHIM_ATTR_PORT_SPEED, speed);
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

int bf_shim_query_gid(struct shim_call *call)
{
	uint64_t index = bf_shim_input_number(call, UVERBS_ATTR_QUERY_GID_ENTRY_GID_INDEX, 0);
	struct ib_uverbs_gid_entry entry;

	if (bf_shim_input_number(call, UVERBS_ATTR_QUERY_GID_ENTRY_FLAGS, 0) ||
	    bf_shim_input_number(call, UVERBS_ATTR_QUERY_GID_ENTRY_PORT, 0) != 1 ||
	    index >= call->device->port.gid_tbl_len)
		return EINVAL;
	if (!gid_entry(call->device, index, &entry))
		return ENODATA;
	SHIM_OUTPUT(call, UVERBS_ATTR_QUERY_GID_ENTRY_RESP_ENTRY, entry);
	return 0;
}

int bf_shim_query_gid_table(struct shim_call *call)
{
	uint64_t stride = bf_shim_input_number(call, UVERBS_ATTR_QUERY_GID_TABLE_ENTRY_SIZE, 0);
	size_t room, count = 0;
	uint8_t *table =
		bf_shim_output_bytes(call, UVERBS_ATTR_QUERY_GID_TABLE_RESP_ENTRIES, &room);
	struct ib_uverbs_gid_entry entry;

	if (bf_shim_input_number(call, UVERBS_ATTR_QUERY_GID_TABLE_FLAGS, 0) || !stride)
		return EINVAL;
	if (room % stride)
		return EINVAL;
	for (uint32_t index = 0; index < call->device->port.gid_tbl_len; index++) {
		if (!gid_entry(call->device, index, &entry))
			continue;
		if (count >= room / stride)
			return EINVAL;
		memset(table + count * stride, 0, stride);
		memcpy(table + count++ * stride, &entry, BF_MIN(stride, sizeof(entry)));
	}
	SHIM_OUTPUT(call, UVERBS_ATTR_QUERY_GID_TABLE_RESP_NUM_ENTRIES, count);
	return 0;
}

int bf_shim_open_event_file(struct shim_context *context, int *descriptor)
{
	struct shim_channel *channel = bf_shim_open_channel(true);

	if (!channel)
		return EMFILE;
	if (!context->events)
		context->events = bf_shim_channel_hold(channel);
	*descriptor = channel->descriptor;
	return 0;
}

int bf_shim_alloc_event_file(struct shim_call *call)
{
	struct ib_uverbs_attr *handle =
		bf_shim_attribute(call, UVERBS_ATTR_ASYNC_EVENT_ALLOC_FD_HANDLE);
	int descriptor,
		error = handle ? bf_shim_open_event_file(call->context, &descriptor) : EINVAL;

	if (!error)
		handle->data = descriptor;
	return error;
}

void bf_shim_subscribe(const struct shim_call *call, uint16_t id, uint16_t user_handle_id,
		       struct nic_object *object)
{
	struct shim_channel *channel =
		bf_shim_descriptor_object(bf_shim_input_number(call, id, -1), SHIM_CHANNEL_FILE);

	bf_shim_handle(object)->events = (struct shim_subscription){
		.channel = bf_shim_channel_hold(channel ? channel : call->context->events),
		.user_handle = bf_shim_input_number(call, user_handle_id, 0),
	};
}

int bf_shim_create_channel(struct shim_call *call)
{
	struct shim_channel *channel = bf_shim_open_channel(false);

	if (!channel)
		return EMFILE;
	SHIM_RESPOND(call, channel->descriptor);
	return 0;
}

int bf_shim_check_address(const struct nic_device *device, uint8_t port, bool is_global,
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

int bf_shim_create_ah(struct shim_call *call)
{
	struct ib_uverbs_create_ah request;
	struct nic_pd *pd;
	struct nic_ah *ah;
	int error;

	SHIM_REQUEST(call, request);
	pd = bf_shim_by_handle(call->context, UVERBS_OBJECT_PD, request.pd_handle);
	if (!pd)
		return EINVAL;
	error = bf_shim_check_address(call->device, request.attr.port_num, request.attr.is_global,
				      request.attr.grh.sgid_index);
	if (error)
		return error;
	ah = bf_shim_object_new(call->context, NIC_AH, UVERBS_OBJECT_AH);
	if (!ah)
		return ENOMEM;
	ah->pd = bf_nic_object_hold(&ah->object, pd);
	if (request.attr.is_global)
		ah->address = bf_nic_route(call->device, request.attr.dlid, request.attr.grh.dgid);
	memcpy(ah->gid, request.attr.grh.dgid, sizeof(ah->gid));
	SHIM_RESPOND(call, bf_shim_handle(ah)->id);
	return bf_shim_keep_unless(call->driver->create_ah(call, ah), &ah->object);
}
