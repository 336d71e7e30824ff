#include "src/vnic/device/lies.h"
#include "src/vnic/shim/stores.h"
#include "src/vnic/shim/uverbs/commands.h"

#include <rdma/mlx5_user_ioctl_cmds.h>

static const struct shim_method methods[] = {
	{ UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE, bf_shim_create_qp_by_method },
	{ UVERBS_OBJECT_QP, UVERBS_METHOD_QP_DESTROY, NULL },
	{ UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_CREATE, bf_shim_create_cq },
	{ UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_DESTROY, NULL },
	{ UVERBS_OBJECT_MR, UVERBS_METHOD_MR_DESTROY, NULL },
	{ UVERBS_OBJECT_PD, UVERBS_METHOD_PD_DESTROY, NULL },
	{ UVERBS_OBJECT_AH, UVERBS_METHOD_AH_DESTROY, NULL },
	{ UVERBS_OBJECT_MW, UVERBS_METHOD_MW_DESTROY, NULL },
	{ UVERBS_OBJECT_XRCD, UVERBS_METHOD_XRCD_DESTROY, NULL },
	{ UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_CREATE, bf_shim_create_srq },
	{ UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_DESTROY, NULL },
	{ UVERBS_OBJECT_MR, UVERBS_METHOD_QUERY_MR, bf_shim_query_mr },
	{ UVERBS_OBJECT_MR, SHIM_METHOD_REG_MR, bf_shim_reg_mr_ex },
	{ UVERBS_OBJECT_MR, UVERBS_METHOD_REG_DMABUF_MR, bf_shim_reg_dmabuf_mr },
	{ SHIM_OBJECT_DMAH, SHIM_METHOD_DMAH_ALLOC, bf_shim_alloc_dmah },
	{ SHIM_OBJECT_DMAH, SHIM_METHOD_DMAH_FREE, NULL },
	{ SHIM_OBJECT_DMABUF, SHIM_METHOD_DMABUF_ALLOC, bf_shim_export_dmabuf },
	{ UVERBS_OBJECT_DEVICE, SHIM_METHOD_QUERY_PORT_SPEED, bf_shim_query_port_speed },
	{ UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT, bf_shim_get_context },
	{ UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_CONTEXT, bf_shim_query_context },
	{ UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_PORT, bf_shim_query_port },
	{ UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_GID_ENTRY, bf_shim_query_gid },
	{ UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_GID_TABLE, bf_shim_query_gid_table },
	{ UVERBS_OBJECT_ASYNC_EVENT, UVERBS_METHOD_ASYNC_EVENT_ALLOC, bf_shim_alloc_event_file },
};

/* The library waits until the program has acknowledged as many events as this reports. */
static void report_events(struct shim_call *call, const struct shim_handle *handle)
{
	struct ib_uverbs_destroy_cq_resp counts = { handle->completions.events_read,
						    handle->events.events_read };

	if (handle->type == UVERBS_OBJECT_CQ)
		SHIM_OUTPUT(call, UVERBS_ATTR_DESTROY_CQ_RESP, counts);
	else if (handle->type == UVERBS_OBJECT_QP)
		SHIM_OUTPUT(call, UVERBS_ATTR_DESTROY_QP_RESP, handle->events.events_read);
	else if (handle->type == UVERBS_OBJECT_SRQ)
		SHIM_OUTPUT(call, UVERBS_ATTR_DESTROY_SRQ_RESP, handle->events.events_read);
}

static int destroy(struct shim_call *call)
{
	uint16_t type = call->header->object_id;
	/* The handle's attribute has the first id, of the core's or of a driver's. */
	struct nic_object *object = bf_shim_input_object(call, type & UVERBS_ID_NS_MASK, type);

	if (!object)
		return ENOENT;
	report_events(call, bf_shim_handle(object));
	bf_shim.census.objects += type == UVERBS_OBJECT_MR && NIC_LIES(leak_object);
	if (type == UVERBS_OBJECT_QP ? bf_shim_qp_is_attached(object) : object->users > 0)
		return EBUSY;
	/* Nothing in the kernel can fail as it frees these, and libmlx5 asserts as much. */
	if (type != MLX5_IB_OBJECT_UAR && type != MLX5_IB_OBJECT_VAR && type != MLX5_IB_OBJECT_PP &&
	    bf_shim_must_fail(BF_VNIC_FAIL_DESTROY))
		return bf_shim_failure();
	if (type == UVERBS_OBJECT_QP)
		bf_shim_drop_xrcd(object);
	bf_shim_close_handle(object);
	return 0;
}

int bf_shim_run(struct shim_call *call, int (*handler)(struct shim_call *call))
{
	if (call->context->is_open == (call->header->object_id == UVERBS_OBJECT_DEVICE &&
				       call->header->method_id == UVERBS_METHOD_GET_CONTEXT))
		return EINVAL;
	if (!handler)
		return destroy(call);
	if (!bf_shim_must_fail(BF_VNIC_FAIL_COMMAND))
		return handler(call);
	return call->driver->fail ? call->driver->fail(call, handler) : bf_shim_failure();
}

static const struct shim_method *find(const struct shim_method *table, size_t count,
				      const struct ib_uverbs_ioctl_hdr *header)
{
	for (size_t i = 0; i < count; i++)
		if (table[i].object == header->object_id && table[i].method == header->method_id)
			return &table[i];
	return NULL;
}

static bool has_sound_attributes(const struct ib_uverbs_ioctl_hdr *header)
{
	for (unsigned i = 0; i < header->num_attrs; i++) {
		const struct ib_uverbs_attr *attribute = &header->attrs[i];

		if (attribute->attr_data.enum_data.reserved ||
		    (attribute->flags & ~(UVERBS_ATTR_F_MANDATORY | UVERBS_ATTR_F_VALID_OUTPUT)))
			return false;
		for (unsigned earlier = 0; earlier < i; earlier++)
			if (header->attrs[earlier].attr_id == attribute->attr_id)
				return false;
	}
	return true;
}

static int dispatch(struct shim_call *call)
{
	const struct shim_driver *driver = call->driver;
	const struct ib_uverbs_ioctl_hdr *header = call->header;
	uint64_t commands = SHIM_CHOICE(call->context, COMMANDS);
	const struct shim_method *method = NULL;

	if (commands == BF_VNIC_NO_IOCTL)
		return ENOTTY;
	if (header->length != sizeof(*header) + header->num_attrs * sizeof(header->attrs[0]) ||
	    header->driver_id != driver->driver_id)
		return EINVAL;
	if (header->reserved1 || header->reserved2 || !has_sound_attributes(header))
		return bf_shim_refuse_reserved("ioctl", EINVAL);
	if (header->object_id == UVERBS_OBJECT_DEVICE &&
	    header->method_id == UVERBS_METHOD_INVOKE_WRITE)
		return commands == BF_VNIC_WRITTEN ? EPROTONOSUPPORT : bf_shim_invoke_write(call);
	if (commands == BF_VNIC_METHODS)
		method = find(methods, BF_COUNT(methods), header);
	if (!method)
		method = find(driver->methods, driver->method_count, header);
	return method ? bf_shim_run(call, method->run) : EPROTONOSUPPORT;
}

int bf_shim_command(struct shim_context *context, struct ib_uverbs_ioctl_hdr *header,
		    int (*handler)(struct shim_call *call))
{
	struct shim_call call = { context, context->device, context->driver, header };
	int error;

	if (bf_shim.on_command)
		bf_shim.on_command();
	if (context->driver->store)
		bf_shim_keep_trap();
	error = handler(&call);
	bf_shim_hide_unmapped();
	if (bf_shim.on_command)
		bf_shim.on_command();
	return error;
}

int bf_shim_dispatch(struct shim_context *context, struct ib_uverbs_ioctl_hdr *header)
{
	return bf_shim_command(context, header, dispatch);
}
