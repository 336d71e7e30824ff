/* The kernel's mlx5_ib driver: contexts, device pages and the objects that are not queues. */
#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/shim/bus.h"
#include "src/vnic/shim/mlx5/mlx5.h"
#include "src/vnic/shim/pin.h"

#include <rdma/mlx5_user_ioctl_verbs.h>
#include <sys/mman.h>

#define MMAP_COMMAND_SHIFT 8
#define UAR_ORDER 12
#define BLUEFLAME_SIZE 512
#define CACHE_LINE 64
#define CLOCK_SHIFT 23
#define CLOCK_BITS 41

static void describe_context(struct shim_call *call, uint16_t id)
{
	struct mlx5_ib_alloc_ucontext_resp response = {
		.qp_tab_size = call->device->attributes.base.max_qp,
		.bf_reg_size = BLUEFLAME_SIZE,
		.cache_line_size = CACHE_LINE,
		.max_sq_desc_sz = MLX5_MAX_SEND_WQE,
		.max_rq_desc_sz = MLX5_MAX_RECEIVE_WQE,
		.max_send_wqebb = BF_BIT(MLX5_LOG_MAX_QUEUE),
		.max_recv_wr = BF_BIT(MLX5_LOG_MAX_QUEUE),
		.max_srq_recv_wr = BF_BIT(MLX5_LOG_MAX_QUEUE),
		.num_ports = 1,
		.comp_mask = MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_CORE_CLOCK_OFFSET |
			     MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_SQD2RTS |
			     MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_MKEY_UPDATE_TAG,
		.response_length = sizeof(response),
		.cqe_version = 1,
		.cmds_supp_uhw =
			MLX5_USER_CMDS_SUPP_UHW_QUERY_DEVICE | MLX5_USER_CMDS_SUPP_UHW_CREATE_AH,
		.clock_info_versions = BF_BIT(MLX5_IB_CLOCK_INFO_V1),
		.log_uar_size = UAR_ORDER,
		.num_uars_per_page = bf_nic.page_size >> UAR_ORDER,
	};

	SHIM_OUTPUT(call, id, response);
}

static int open_context(struct shim_call *call)
{
	struct mlx5_context *context = call->context->data;
	struct mlx5_ib_alloc_ucontext_req_v2 request;

	SHIM_DRIVER_REQUEST(call, request);
	/* rdma-core has asked for both since version 29. */
	if (!request.max_cqe_version || !(request.lib_caps & MLX5_LIB_CAP_DYN_UAR) ||
	    request.comp_mask || (request.flags & ~MLX5_IB_ALLOC_UCTX_DEVX))
		return EOPNOTSUPP;
	context->has_devx = request.flags;
	describe_context(call, UVERBS_ATTR_UHW_OUT);
	return 0;
}

static void import_context(struct shim_call *call)
{
	describe_context(call, MLX5_IB_ATTR_QUERY_CONTEXT_RESP_UCTX);
}

static void close_context(struct shim_context *context)
{
	struct mlx5_context *mlx5 = context->data;

	bf_shim_pages_release(mlx5->clock);
	bf_shim_pages_release(mlx5->clock_info);
}

static void query_device(struct shim_call *call)
{
	struct mlx5_ib_query_device_resp response = {
		.response_length = sizeof(response),
		.flags = MLX5_IB_QUERY_DEV_RESP_FLAGS_CQE_128B_PAD |
			 MLX5_IB_QUERY_DEV_RESP_FLAGS_SCAT2CQE_DCT,
	};

	SHIM_DRIVER_RESPOND(call, response);
}

static void describe_clock(struct shim_pages *pages)
{
	*(struct mlx5_ib_clock_info *)pages->bytes = (struct mlx5_ib_clock_info){
		.nsec = bf_nic.clock + bf_nic.ticks,
		.cycles = bf_nic.clock + bf_nic.ticks,
		.mult = BF_BIT(CLOCK_SHIFT),
		.shift = CLOCK_SHIFT,
		.mask = BF_BIT(CLOCK_BITS) - 1,
		.overflow_period = BF_BIT(CLOCK_BITS - 2),
	};
}

static struct shim_pages *map(struct shim_context *context, uint64_t offset, int protection)
{
	struct mlx5_context *mlx5 = context->data;
	uint64_t command = offset / bf_nic.page_size >> MMAP_COMMAND_SHIFT;
	struct shim_pages **pages =
		command == MLX5_IB_MMAP_CORE_CLOCK ? &mlx5->clock : &mlx5->clock_info;

	if ((protection & PROT_WRITE) ||
	    (command != MLX5_IB_MMAP_CORE_CLOCK && command != MLX5_IB_MMAP_CLOCK_INFO))
		return NULL;
	if (!*pages) {
		*pages = bf_shim_pages_new(context, bf_nic.page_size);
		if (*pages && command == MLX5_IB_MMAP_CLOCK_INFO)
			describe_clock(*pages);
	}
	if (mlx5->clock)
		bf_mlx5_show_time(bf_shim_pages_address(mlx5->clock, 0));
	return *pages;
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

	bf_nic_mac(ah->address, response.dmac);
	SHIM_DRIVER_RESPOND(call, response);
	/* The kernel's search for a neighbour times out. */
	return call->device->is_roce && !ah->address ? ETIMEDOUT : 0;
}

static struct nic_object *other_new(struct shim_call *call, uint16_t type, enum mlx5_role role)
{
	struct nic_object *object = bf_shim_object_new(call->context, NIC_OTHER, type);

	if (object)
		((struct mlx5_other *)object->data)->role = role;
	return object;
}

static int alloc_uar(struct shim_call *call)
{
	uint32_t length = bf_nic.page_size;
	struct nic_object *object;
	struct shim_pages *pages;

	if (bf_shim_input_number(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_TYPE, 0) >
	    MLX5_IB_UAPI_UAR_ALLOC_TYPE_NC)
		return EOPNOTSUPP;
	object = other_new(call, MLX5_IB_OBJECT_UAR, MLX5_ROLE_UAR);
	if (!object)
		return ENOMEM;
	pages = bf_shim_handle(object)->pages[0] = bf_shim_pages_new(call->context, length);
	if (!pages)
		return bf_shim_keep_unless(ENOMEM, object);
	SHIM_OUTPUT(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_OFFSET, pages->offset);
	SHIM_OUTPUT(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_LENGTH, length);
	SHIM_OUTPUT(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_PAGE_ID, object->number);
	bf_shim_output_handle(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_HANDLE, object);
	return 0;
}

static int register_umem(struct shim_call *call)
{
	uint64_t address = bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_UMEM_REG_ADDR, 0);
	uint64_t length = bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_UMEM_REG_LEN, 0);
	uint64_t rights = bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_UMEM_REG_ACCESS, 0);
	uint64_t page_sizes =
		bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_UMEM_REG_PGSZ_BITMAP, -1);
	struct nic_object *object;
	struct mlx5_other *umem;
	int error;

	if (!((struct mlx5_context *)call->context->data)->has_devx ||
	    (rights &
	     ~(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ)) ||
	    ((rights & IBV_ACCESS_REMOTE_WRITE) && !(rights & IBV_ACCESS_LOCAL_WRITE)) ||
	    !(page_sizes >> UAR_ORDER))
		return EINVAL;
	error = bf_shim_pin(address, length, rights & IBV_ACCESS_LOCAL_WRITE);
	if (error)
		return error;
	object = other_new(call, MLX5_IB_OBJECT_DEVX_UMEM, MLX5_ROLE_UMEM);
	if (!object)
		return ENOMEM;
	umem = object->data;
	umem->address = address;
	umem->length = length;
	SHIM_OUTPUT(call, MLX5_IB_ATTR_DEVX_UMEM_REG_OUT_ID, object->number);
	bf_shim_output_handle(call, MLX5_IB_ATTR_DEVX_UMEM_REG_HANDLE, object);
	return 0;
}

static int query_eqn(struct shim_call *call)
{
	uint32_t vector = bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_QUERY_EQN_USER_VEC, 0);
	uint32_t number = MLX5_FIRST_EQ + vector;

	if (vector >= call->device->vectors)
		return EINVAL;
	SHIM_OUTPUT(call, MLX5_IB_ATTR_DEVX_QUERY_EQN_DEV_EQN, number);
	return 0;
}

/* The port is no representor of a switch, so none of the fields has a value. */
static int query_port(struct shim_call *call)
{
	if (bf_shim_input_number(call, MLX5_IB_ATTR_QUERY_PORT_PORT_NUM, 0) != 1)
		return EINVAL;
	bf_shim_output(call, MLX5_IB_ATTR_QUERY_PORT, NULL, 0);
	return 0;
}

/* A CQ that another context holds outlives its own context's clock page. */
static void release(struct nic_object *object)
{
	if (object->kind == NIC_CQ)
		((struct mlx5_cq *)object->data)->clock = 0;
}

static const struct shim_method methods[] = {
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_CREATE, bf_mlx5_devx },
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_MODIFY, bf_mlx5_devx },
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_QUERY, bf_mlx5_devx },
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_DESTROY, NULL },
	{ MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_OTHER, bf_mlx5_devx },
	{ MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_QUERY_EQN, query_eqn },
	{ MLX5_IB_OBJECT_DEVX_UMEM, MLX5_IB_METHOD_DEVX_UMEM_REG, register_umem },
	{ MLX5_IB_OBJECT_DEVX_UMEM, MLX5_IB_METHOD_DEVX_UMEM_DEREG, NULL },
	{ MLX5_IB_OBJECT_UAR, MLX5_IB_METHOD_UAR_OBJ_ALLOC, alloc_uar },
	{ MLX5_IB_OBJECT_UAR, MLX5_IB_METHOD_UAR_OBJ_DESTROY, NULL },
	{ UVERBS_OBJECT_PD, MLX5_IB_METHOD_PD_QUERY, query_pd },
	{ UVERBS_OBJECT_DEVICE, MLX5_IB_METHOD_QUERY_PORT, query_port },
};

const struct shim_driver bf_mlx5_driver = {
	.model = &bf_mlx5_model,
	.driver_id = RDMA_DRIVER_MLX5,
	.abi_version = MLX5_IB_UVERBS_ABI_VERSION,
	.node_type = IBV_NODE_CA,
	.context_size = sizeof(struct mlx5_context),
	.methods = methods,
	.method_count = BF_COUNT(methods),
	.memory_rights = (IBV_ACCESS_HUGETLB * 2 - 1) & ~IBV_ACCESS_ON_DEMAND,
	.has_rereg = true,
	.open = open_context,
	.import = import_context,
	.close = close_context,
	.query_device = query_device,
	.map = map,
	.alloc_pd = alloc_pd,
	.create_ah = create_ah,
	.create_cq = bf_mlx5_create_cq,
	.resize_cq = bf_mlx5_modify_cq_size,
	.create_srq = bf_mlx5_create_srq,
	.modify_srq = bf_mlx5_modify_srq,
	.create_qp = bf_mlx5_create_qp,
	.modify_qp = bf_mlx5_modify_qp,
	.query_qp = bf_mlx5_query_qp,
	.release = release,
	.doorbell = bf_mlx5_doorbell,
};
