/* The commands that are written to the device's file, or that come wrapped in an ioctl. */
#include "src/vnic/shim/uverbs/translation.h"

#define NONE 0
#define SIZE(name) sizeof(struct ib_uverbs_##name)
#define PLAIN(id, request, response) IB_USER_VERBS_CMD_##id, SIZE(request), response
#define BOTH(id, name) PLAIN(id, name, SIZE(name##_resp))
#define EXTENDED(id, name)                                                                         \
	IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_##id, SIZE(name), NONE

/* The sizes are those of the core's part. An extended command has them in its header. */
static const struct command {
	uint32_t code;
	uint16_t request_size;
	uint16_t response_size;
	int (*run)(struct shim_call *call);
	int (*translate)(struct shim_call *call);
	uint16_t destroys;
} commands[] = {
	{ PLAIN(MODIFY_QP, modify_qp, NONE), .run = bf_shim_modify_qp },
	{ BOTH(REG_MR, reg_mr), .run = bf_shim_reg_mr },
	{ BOTH(QUERY_QP, query_qp), .run = bf_shim_query_qp },
	{ BOTH(ALLOC_PD, alloc_pd), .run = bf_shim_alloc_pd },
	{ BOTH(CREATE_AH, create_ah), .run = bf_shim_create_ah },
	{ EXTENDED(MODIFY_QP, ex_modify_qp), .run = bf_shim_modify_qp },
	{ BOTH(QUERY_DEVICE, query_device), .run = bf_shim_query_device },
	{ EXTENDED(QUERY_DEVICE, ex_query_device), .run = bf_shim_query_device },
	{ BOTH(REREG_MR, rereg_mr), .run = bf_shim_rereg_mr },
	{ BOTH(ALLOC_MW, alloc_mw), .run = bf_shim_alloc_mw },
	{ BOTH(OPEN_XRCD, open_xrcd), .run = bf_shim_open_xrcd },
	{ PLAIN(OPEN_QP, open_qp, SIZE(create_qp_resp)), .run = bf_shim_open_qp },
	{ BOTH(CREATE_COMP_CHANNEL, create_comp_channel), .run = bf_shim_create_channel },
	{ BOTH(RESIZE_CQ, resize_cq), .run = bf_shim_resize_cq },
	{ BOTH(POLL_CQ, poll_cq), .run = bf_shim_poll_cq },
	{ PLAIN(ATTACH_MCAST, attach_mcast, NONE), .run = bf_shim_attach_mcast },
	{ PLAIN(DETACH_MCAST, detach_mcast, NONE), .run = bf_shim_detach_mcast },
	{ EXTENDED(MODIFY_CQ, ex_modify_cq), .run = bf_shim_moderate_cq },
	{ PLAIN(MODIFY_SRQ, modify_srq, NONE), .run = bf_shim_modify_srq },
	{ BOTH(QUERY_SRQ, query_srq), .run = bf_shim_query_srq },

	{ BOTH(GET_CONTEXT, get_context), .translate = bf_shim_written_get_context },
	{ BOTH(QUERY_PORT, query_port), .translate = bf_shim_written_query_port },
	{ BOTH(CREATE_CQ, create_cq), .translate = bf_shim_written_create_cq },
	{ EXTENDED(CREATE_CQ, ex_create_cq), .translate = bf_shim_written_create_cq_ex },
	{ BOTH(CREATE_SRQ, create_srq), .translate = bf_shim_written_create_srq },
	{ PLAIN(CREATE_XSRQ, create_xsrq, SIZE(create_srq_resp)),
	  .translate = bf_shim_written_create_xsrq },
	{ BOTH(CREATE_QP, create_qp), .translate = bf_shim_written_create_qp },
	{ EXTENDED(CREATE_QP, ex_create_qp), .translate = bf_shim_written_create_qp },

	{ BOTH(DESTROY_QP, destroy_qp), .destroys = UVERBS_OBJECT_QP },
	{ BOTH(DESTROY_CQ, destroy_cq), .destroys = UVERBS_OBJECT_CQ },
	{ BOTH(DESTROY_SRQ, destroy_srq), .destroys = UVERBS_OBJECT_SRQ },
	{ PLAIN(DEREG_MR, dereg_mr, NONE), .destroys = UVERBS_OBJECT_MR },
	{ PLAIN(DEALLOC_PD, dealloc_pd, NONE), .destroys = UVERBS_OBJECT_PD },
	{ PLAIN(DESTROY_AH, destroy_ah, NONE), .destroys = UVERBS_OBJECT_AH },
	{ PLAIN(DEALLOC_MW, dealloc_mw, NONE), .destroys = UVERBS_OBJECT_MW },
	{ PLAIN(CLOSE_XRCD, close_xrcd, NONE), .destroys = UVERBS_OBJECT_XRCD },
};

static const struct command *find(uint64_t code)
{
	for (size_t i = 0; i < BF_COUNT(commands); i++)
		if (commands[i].code == code)
			return &commands[i];
	return NULL;
}

static size_t size_of(const struct shim_call *call, uint16_t id)
{
	return bf_shim_attribute(call, id) ? bf_shim_attribute(call, id)->len : 0;
}

int bf_shim_invoke_write(struct shim_call *call)
{
	const struct command *command =
		find(bf_shim_input_number(call, UVERBS_ATTR_WRITE_CMD, UINT64_MAX));

	if (!command)
		return EOPNOTSUPP;
	/* This is also how the library finds out that commands can come by ioctl. */
	if (size_of(call, UVERBS_ATTR_CORE_IN) < command->request_size ||
	    size_of(call, UVERBS_ATTR_CORE_OUT) < command->response_size)
		return ENOSPC;
	if (command->destroys)
		return bf_shim_written_destroy(call, command->destroys);
	return command->translate ? command->translate(call) : bf_shim_run(call, command->run);
}

/* What follows the headers: the core's part and then the driver's, both ways. */
struct parts {
	const uint8_t *request;
	uint8_t *response;
	size_t core_in, driver_in, core_out, driver_out;
};

/* It counts in words of four bytes, with the header. A response's address starts its request. */
static int split_plain(const struct command *command, const struct ib_uverbs_cmd_hdr *header,
		       size_t size, struct parts *parts)
{
	size_t in = size - sizeof(*header), out = header->out_words * sizeof(uint32_t);

	if (header->in_words * sizeof(uint32_t) != size)
		return EINVAL;
	if (in < command->request_size || out < command->response_size)
		return ENOSPC;
	*parts = (struct parts){ .request = (const uint8_t *)(header + 1),
				 .core_in = command->request_size,
				 .driver_in = in - command->request_size };
	if (!command->response_size)
		return 0;
	memcpy(&parts->response, parts->request, sizeof(parts->response));
	parts->core_out = command->response_size;
	parts->driver_out = out - command->response_size;
	return 0;
}

/* It counts in words of eight bytes, without the headers. */
static int split_extended(const struct ib_uverbs_cmd_hdr *header, size_t size, struct parts *parts)
{
	const struct ib_uverbs_ex_cmd_hdr *more = (const void *)(header + 1);
	const size_t word = sizeof(uint64_t), headers = sizeof(*header) + sizeof(*more);

	if (size < headers ||
	    (header->in_words + more->provider_in_words) * word != size - headers ||
	    !more->response != !(header->out_words + more->provider_out_words))
		return EINVAL;
	if (more->cmd_hdr_reserved)
		return bf_shim_refuse_reserved("command", EINVAL);
	*parts = (struct parts){ (const uint8_t *)(more + 1), (uint8_t *)(uintptr_t)more->response,
				 header->in_words * word,     more->provider_in_words * word,
				 header->out_words * word,    more->provider_out_words * word };
	return 0;
}

int bf_shim_write(struct shim_context *context, const void *bytes, size_t size)
{
	const struct ib_uverbs_cmd_hdr *header = bytes;
	union shim_ioctl ioctl = { .room = { 0 } };
	const struct command *command;
	struct parts parts = { 0 };
	int error;

	if (size < sizeof(*header))
		return EINVAL;
	command = find(header->command);
	if (!command)
		return EOPNOTSUPP;
	error = header->command & IB_USER_VERBS_CMD_FLAG_EXTENDED
			? split_extended(header, size, &parts)
			: split_plain(command, header, size, &parts);
	if (error)
		return error;
	if (!parts.response && parts.core_out)
		return EFAULT;
	bf_shim_add_number(&ioctl, UVERBS_ATTR_WRITE_CMD, header->command);
	bf_shim_add_input(&ioctl, UVERBS_ATTR_CORE_IN, parts.request, parts.core_in);
	bf_shim_add_input(&ioctl, UVERBS_ATTR_UHW_IN, parts.request + parts.core_in,
			  parts.driver_in);
	bf_shim_add_output(&ioctl, UVERBS_ATTR_CORE_OUT, parts.response, parts.core_out);
	if (parts.response)
		bf_shim_add_output(&ioctl, UVERBS_ATTR_UHW_OUT, parts.response + parts.core_out,
				   parts.driver_out);
	return bf_shim_command(context, &ioctl.header, bf_shim_invoke_write);
}
