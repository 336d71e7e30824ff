/* The kernel's mlx5_ib driver: contexts, device pages and the objects that are not queues. */
#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/device/multicast.h"
#include "src/vnic/shim/bus.h"
#include "src/vnic/shim/mlx5/devx.h"
#include "src/vnic/shim/uverbs/commands.h"

#define BLUEFLAME_SIZE 512
#define CACHE_LINE 64
#define UNUSED_FLOW_ACTIONS 0x15

static void leave_out_what_it_lacks(const struct shim_context *context,
				    struct mlx5_ib_alloc_ucontext_resp *response)
{
	static const struct shim_capability optional[] = {
		{ BF_VNIC_NO_CLOCK, MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_CORE_CLOCK_OFFSET },
		{ BF_VNIC_NO_NULL_MR, MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_DUMP_FILL_MKEY },
		{ BF_VNIC_NO_ECE, MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_ECE },
		{ BF_VNIC_NO_SQD2RTS, MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_SQD2RTS },
		{ BF_VNIC_NO_KEY_UPDATE, MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_MKEY_UPDATE_TAG },
		{ 0 },
	};

	response->comp_mask = bf_shim_capabilities(context, response->comp_mask, optional);
	if (SHIM_LACKS(context, DRIVER_QUERY))
		response->cmds_supp_uhw &= ~MLX5_USER_CMDS_SUPP_UHW_QUERY_DEVICE;
	if (SHIM_LACKS(context, CLOCK_INFO))
		response->clock_info_versions = 0;
	if (SHIM_LACKS(context, BLUEFLAME))
		response->bf_reg_size = 0;
}

static void describe_context(struct shim_call *call, uint16_t id)
{
	const struct shim_context *context = call->context;
	const struct mlx5_context *mlx5 = context->data;
	struct mlx5_ib_alloc_ucontext_resp response = {
		.qp_tab_size = call->device->attributes.base.max_qp,
		.bf_reg_size = BLUEFLAME_SIZE,
		.cache_line_size = CACHE_LINE << !!SHIM_CHOICE(context, WIDE_CACHE_LINE),
		.tot_bfregs = mlx5->static_registers,
		.num_dyn_bfregs = mlx5->static_registers ? MLX5_DYNAMIC_REGISTERS : 0,
		.max_sq_desc_sz = MLX5_MAX_SEND_WQE >> !!SHIM_CHOICE(context, SHORT_WQES),
		.max_rq_desc_sz = MLX5_MAX_RECEIVE_WQE,
		.max_send_wqebb = bf_mlx5_deepest(context),
		.max_recv_wr = bf_mlx5_deepest(context),
		.max_srq_recv_wr = context->attributes.base.max_srq_wr + 1,
		.num_ports = 1,
		.flow_action_flags = SHIM_CHOICE(context, FUTURE_BITS) ? UNUSED_FLOW_ACTIONS : 0,
		.comp_mask = MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_CORE_CLOCK_OFFSET |
			     MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_DUMP_FILL_MKEY |
			     MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_ECE |
			     MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_SQD2RTS |
			     MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_MKEY_UPDATE_TAG,
		.response_length = sizeof(response),
		.cqe_version = mlx5->has_user_indices,
		.hca_core_clock_offset =
			SHIM_CHOICE(context, CLOCK_OFFSET) % 256 * sizeof(uint64_t),
		.dump_fill_mkey = call->device->null_key,
		.cmds_supp_uhw =
			MLX5_USER_CMDS_SUPP_UHW_QUERY_DEVICE | MLX5_USER_CMDS_SUPP_UHW_CREATE_AH,
		.clock_info_versions = BF_BIT(MLX5_IB_CLOCK_INFO_V1),
		.log_uar_size = MLX5_UAR_ORDER,
		.num_uars_per_page = bf_nic.page_size >> MLX5_UAR_ORDER,
	};

	leave_out_what_it_lacks(context, &response);
	if (bf_mlx5_is_oldest(context) && response.num_uars_per_page == 1)
		response.log_uar_size = response.num_uars_per_page = 0;
	SHIM_OUTPUT(call, id, response);
}

static int open_context(struct shim_call *call)
{
	struct shim_context *context = call->context;
	bool has_ioctl = SHIM_CHOICE(context, COMMANDS) != BF_VNIC_NO_IOCTL;
	struct mlx5_context *mlx5 = context->data;
	struct mlx5_ib_alloc_ucontext_req_v2 request;
	int error = 0;

	SHIM_DRIVER_REQUEST(call, request);
	if (request.comp_mask || request.reserved0 || request.reserved1 || request.reserved2)
		return bf_shim_refuse_reserved("context", EOPNOTSUPP);
	if ((request.flags & ~MLX5_IB_ALLOC_UCTX_DEVX) ||
	    (bf_mlx5_is_oldest(context) && (request.max_cqe_version || request.lib_caps)))
		return EOPNOTSUPP;
	if (request.flags && (!has_ioctl || SHIM_LACKS(context, DEVX)))
		return EINVAL;
	if (request.num_low_latency_bfregs > bf_nic_round_up(request.total_num_bfregs, 2) - 1)
		return EINVAL;
	mlx5->static_registers = 0;
	if (!has_ioctl || SHIM_CHOICE(context, STATIC_UARS) ||
	    !(request.lib_caps & MLX5_LIB_CAP_DYN_UAR))
		error = bf_mlx5_count_registers(mlx5, &request);
	if (error)
		return error;
	mlx5->has_devx = request.flags;
	mlx5->has_user_indices = request.max_cqe_version && !SHIM_CHOICE(context, CQE_VERSION_0);
	bf_mlx5_complete_attributes(context);
	describe_context(call, UVERBS_ATTR_UHW_OUT);
	return 0;
}

static void import_context(struct shim_call *call)
{
	describe_context(call, MLX5_IB_ATTR_QUERY_CONTEXT_RESP_UCTX);
}

static void query_device(struct shim_call *call)
{
	static const struct shim_capability optional[] = {
		{ BF_VNIC_NO_CQE_PAD, MLX5_IB_QUERY_DEV_RESP_FLAGS_CQE_128B_PAD },
		{ BF_VNIC_NO_CQE_COMPRESSION, MLX5_IB_QUERY_DEV_RESP_FLAGS_CQE_128B_COMP },
		{ BF_VNIC_NO_DCT_SCATTER, MLX5_IB_QUERY_DEV_RESP_FLAGS_SCAT2CQE_DCT },
		{ 0 },
	};
	struct mlx5_ib_query_device_resp response = {
		.response_length = sizeof(response),
	};

	bf_mlx5_describe_offloads(call->context, &response);
	bf_mlx5_describe_queues(&response);
	response.flags = bf_shim_capabilities(call->context, response.flags, optional);
	if (SHIM_LACKS(call->context, CQE_COMPRESSION))
		response.cqe_comp_caps = (struct mlx5_ib_cqe_comp_caps){ 0 };
	SHIM_DRIVER_RESPOND(call, response);
}

static void alloc_pd(struct shim_call *call, struct nic_pd *pd)
{
	SHIM_DRIVER_RESPOND(call, pd->object.number);
}

static int query_pd(struct shim_call *call)
{
	struct nic_pd *pd =
		bf_shim_input_object(call, MLX5_IB_ATTR_QUERY_PD_HANDLE, UVERBS_OBJECT_PD);

	if (!pd)
		return ENOENT;
	SHIM_OUTPUT(call, MLX5_IB_ATTR_QUERY_PD_RESP_PDN, pd->object.number);
	return 0;
}

static int create_ah(struct shim_call *call, struct nic_ah *ah)
{
	struct mlx5_ib_create_ah_resp response = { .response_length = sizeof(response) };
	bool is_group = bf_nic_is_group_gid(ah->gid);

	if (is_group)
		bf_nic_group_mac(ah->gid, response.dmac);
	else
		bf_nic_mac(ah->address, response.dmac);
	SHIM_DRIVER_RESPOND(call, response);
	/* The kernel's search for a neighbour times out. */
	return call->device->is_roce && !ah->address && !is_group ? ETIMEDOUT : 0;
}

/* A CQ that another context holds outlives its own context's clock page. */
static void release(struct nic_object *object)
{
	if (object->kind == NIC_CQ)
		((struct mlx5_cq *)object->data)->clock = 0;
	if (bf_shim_handle(object)->type == MLX5_IB_OBJECT_DEVX_OBJ)
		bf_mlx5_end_subscriptions(NULL, object);
}

static void close_context(struct shim_context *context)
{
	bf_mlx5_end_subscriptions(context, NULL);
	bf_mlx5_release_uar_numbers(context->data);
	bf_mlx5_release_pages(context);
}

static const struct shim_method methods[] = {
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_CREATE, bf_mlx5_devx },
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_MODIFY, bf_mlx5_devx },
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_QUERY, bf_mlx5_devx },
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_DESTROY, NULL },
	{ MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_OTHER, bf_mlx5_devx },
	{ MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_QUERY_EQN, bf_mlx5_query_eqn },
	{ MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_QUERY_UAR, bf_mlx5_query_uar },
	{ MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_SUBSCRIBE_EVENT, bf_mlx5_subscribe },
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_ASYNC_QUERY, bf_mlx5_devx_query_async },
	{ MLX5_IB_OBJECT_DEVX_ASYNC_CMD_FD, MLX5_IB_METHOD_DEVX_ASYNC_CMD_FD_ALLOC,
	  bf_mlx5_alloc_devx_channel },
	{ MLX5_IB_OBJECT_DEVX_ASYNC_EVENT_FD, MLX5_IB_METHOD_DEVX_ASYNC_EVENT_FD_ALLOC,
	  bf_mlx5_alloc_devx_channel },
	{ MLX5_IB_OBJECT_VAR, MLX5_IB_METHOD_VAR_OBJ_ALLOC, bf_mlx5_alloc_var },
	{ MLX5_IB_OBJECT_VAR, MLX5_IB_METHOD_VAR_OBJ_DESTROY, NULL },
	{ MLX5_IB_OBJECT_PP, MLX5_IB_METHOD_PP_OBJ_ALLOC, bf_mlx5_alloc_pacing },
	{ MLX5_IB_OBJECT_PP, MLX5_IB_METHOD_PP_OBJ_DESTROY, NULL },
	{ UVERBS_OBJECT_DEVICE, MLX5_METHOD_DATA_DIRECT_PATH, bf_mlx5_query_data_direct },
	{ MLX5_IB_OBJECT_DEVX_UMEM, MLX5_IB_METHOD_DEVX_UMEM_REG, bf_mlx5_register_umem },
	{ MLX5_IB_OBJECT_DEVX_UMEM, MLX5_IB_METHOD_DEVX_UMEM_DEREG, NULL },
	{ MLX5_IB_OBJECT_UAR, MLX5_IB_METHOD_UAR_OBJ_ALLOC, bf_mlx5_alloc_uar },
	{ MLX5_IB_OBJECT_UAR, MLX5_IB_METHOD_UAR_OBJ_DESTROY, NULL },
	{ UVERBS_OBJECT_PD, MLX5_IB_METHOD_PD_QUERY, query_pd },
	{ UVERBS_OBJECT_DEVICE, MLX5_IB_METHOD_QUERY_PORT, bf_mlx5_query_port },
	{ UVERBS_OBJECT_DM, UVERBS_METHOD_DM_ALLOC, bf_mlx5_alloc_dm },
	{ UVERBS_OBJECT_DM, UVERBS_METHOD_DM_FREE, NULL },
	{ UVERBS_OBJECT_DM, MLX5_IB_METHOD_DM_QUERY, bf_mlx5_query_dm },
	{ UVERBS_OBJECT_DM, MLX5_IB_METHOD_DM_MAP_OP_ADDR, bf_mlx5_map_dm_operation },
	{ UVERBS_OBJECT_MR, UVERBS_METHOD_DM_MR_REG, bf_shim_reg_dm_mr },
	{ UVERBS_OBJECT_MR, UVERBS_METHOD_ADVISE_MR, bf_shim_advise_mr },
};

const struct shim_driver bf_mlx5_driver = {
	.model = &bf_mlx5_model,
	.driver_id = RDMA_DRIVER_MLX5,
	.abi_version = MLX5_IB_UVERBS_ABI_VERSION,
	.node_type = IBV_NODE_CA,
	.context_size = sizeof(struct mlx5_context),
	.methods = methods,
	.method_count = BF_COUNT(methods),
	.memory_rights = IBV_ACCESS_HUGETLB * 2 - 1,
	.has_dmah = true,
	.has_rereg = true,
	.open = open_context,
	.import = import_context,
	.close = close_context,
	.query_device = query_device,
	.map = bf_mlx5_map,
	.is_retired = bf_mlx5_is_retired,
	.alloc_pd = alloc_pd,
	.create_ah = create_ah,
	.create_cq = bf_mlx5_checked_create_cq,
	.resize_cq = bf_mlx5_checked_resize_cq,
	.create_srq = bf_mlx5_checked_create_srq,
	.modify_srq = bf_mlx5_modify_srq,
	.create_qp = bf_mlx5_checked_create_qp,
	.modify_qp = bf_mlx5_modify_qp,
	.query_qp = bf_mlx5_query_qp,
	.release = release,
	.notify = bf_mlx5_notify_subscribers,
	.fail = bf_mlx5_fail,
	.inspect = bf_mlx5_inspect,
	.doorbell = bf_mlx5_doorbell,
};
