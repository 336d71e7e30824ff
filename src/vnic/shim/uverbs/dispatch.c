#include "src/vnic/device/lies.h"
#include "src/vnic/shim/uverbs/commands.h"

#define EXTENDED(command) (IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_##command)

static const struct shim_method methods[] = {
	{ UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE, bf_shim_create_qp },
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
	{ UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT, bf_shim_get_context },
	{ UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_CONTEXT, bf_shim_query_context },
	{ UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_PORT, bf_shim_query_port },
	{ UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_GID_ENTRY, bf_shim_query_gid },
	{ UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_GID_TABLE, bf_shim_query_gid_table },
	{ UVERBS_OBJECT_ASYNC_EVENT, UVERBS_METHOD_ASYNC_EVENT_ALLOC, bf_shim_alloc_event_file },
};

static const struct {
	uint32_t command;
	int (*run)(struct shim_call *call);
} written_commands[] = {
	{ IB_USER_VERBS_CMD_MODIFY_QP, bf_shim_modify_qp },
	{ IB_USER_VERBS_CMD_REG_MR, bf_shim_reg_mr },
	{ IB_USER_VERBS_CMD_QUERY_QP, bf_shim_query_qp },
	{ IB_USER_VERBS_CMD_ALLOC_PD, bf_shim_alloc_pd },
	{ IB_USER_VERBS_CMD_CREATE_AH, bf_shim_create_ah },
	{ EXTENDED(MODIFY_QP), bf_shim_modify_qp },
	{ IB_USER_VERBS_CMD_QUERY_DEVICE, bf_shim_query_device },
	{ EXTENDED(QUERY_DEVICE), bf_shim_query_device },
	{ IB_USER_VERBS_CMD_REREG_MR, bf_shim_rereg_mr },
	{ IB_USER_VERBS_CMD_ALLOC_MW, bf_shim_alloc_mw },
	{ IB_USER_VERBS_CMD_OPEN_XRCD, bf_shim_open_xrcd },
	{ IB_USER_VERBS_CMD_OPEN_QP, bf_shim_open_qp },
	{ IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL, bf_shim_create_channel },
	{ IB_USER_VERBS_CMD_RESIZE_CQ, bf_shim_resize_cq },
	{ EXTENDED(MODIFY_CQ), bf_shim_moderate_cq },
	{ IB_USER_VERBS_CMD_MODIFY_SRQ, bf_shim_modify_srq },
	{ IB_USER_VERBS_CMD_QUERY_SRQ, bf_shim_query_srq },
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
	/* An XRC target lives for as long as any handle has it open. */
	if (object->users && type != UVERBS_OBJECT_QP)
		return EBUSY;
	if (bf_shim_must_fail(BF_VNIC_FAIL_DESTROY))
		return bf_shim_failure();
	bf_shim_close_handle(object);
	return 0;
}

static int run(struct shim_call *call, int (*handler)(struct shim_call *call))
{
	if (call->context->is_open == (handler == bf_shim_get_context))
		return EINVAL;
	if (!handler)
		return destroy(call);
	return bf_shim_must_fail(BF_VNIC_FAIL_COMMAND) ? bf_shim_failure() : handler(call);
}

static int invoke_write(struct shim_call *call)
{
	uint64_t command = bf_shim_input_number(call, UVERBS_ATTR_WRITE_CMD, UINT64_MAX);

	/* This is how the library finds out that commands can come this way. */
	if (!bf_shim_attribute(call, UVERBS_ATTR_CORE_IN))
		return ENOSPC;
	for (size_t i = 0; i < BF_COUNT(written_commands); i++)
		if (written_commands[i].command == command)
			return run(call, written_commands[i].run);
	return EOPNOTSUPP;
}

static const struct shim_method *find(const struct shim_method *table, size_t count,
				      const struct ib_uverbs_ioctl_hdr *header)
{
	for (size_t i = 0; i < count; i++)
		if (table[i].object == header->object_id && table[i].method == header->method_id)
			return &table[i];
	return NULL;
}

static int dispatch(struct shim_call *call)
{
	const struct shim_driver *driver = call->driver;
	const struct ib_uverbs_ioctl_hdr *header = call->header;
	const struct shim_method *method;

	if (header->length != sizeof(*header) + header->num_attrs * sizeof(header->attrs[0]) ||
	    header->driver_id != driver->driver_id)
		return EINVAL;
	if (header->object_id == UVERBS_OBJECT_DEVICE &&
	    header->method_id == UVERBS_METHOD_INVOKE_WRITE)
		return invoke_write(call);
	method = find(methods, BF_COUNT(methods), header);
	if (!method)
		method = find(driver->methods, driver->method_count, header);
	return method ? run(call, method->run) : EPROTONOSUPPORT;
}

int bf_shim_dispatch(struct shim_context *context, struct ib_uverbs_ioctl_hdr *header)
{
	struct shim_call call = { context, context->device, context->driver, header };
	int error;

	if (bf_shim.on_command)
		bf_shim.on_command();
	error = dispatch(&call);
	bf_shim_hide_unmapped();
	if (bf_shim.on_command)
		bf_shim.on_command();
	return error;
}
