/* The kernel's mlx5_ib driver: contexts, device pages and the objects that are not queues. */
#include "src/vnic/mlx5/mlx5.h"
#include "src/vnic/uverbs/commands.h"

#include <rdma/mlx5_user_ioctl_verbs.h>
#include <sys/mman.h>

#define MMAP_COMMAND_SHIFT 8
#define UAR_ORDER 12
#define BLUEFLAME_SIZE 512
#define CACHE_LINE 64
#define SPEED_HDR 64
#define WIDTH_4X 2
#define CLOCK_SHIFT 23
#define CLOCK_BITS 41
#define MAX_MODERATION_PERIOD 4095

static void describe(struct nic_device *device)
{
	const uint32_t flags = IBV_DEVICE_BAD_PKEY_CNTR | IBV_DEVICE_BAD_QKEY_CNTR |
			       IBV_DEVICE_CHANGE_PHY_PORT | IBV_DEVICE_PORT_ACTIVE_EVENT |
			       IBV_DEVICE_SYS_IMAGE_GUID | IBV_DEVICE_RC_RNR_NAK_GEN |
			       IBV_DEVICE_MEM_WINDOW | IBV_DEVICE_MEM_WINDOW_TYPE_2B |
			       IBV_DEVICE_XRC | IBV_DEVICE_MEM_MGT_EXTENSIONS;
	const uint32_t objects = BF_BIT(MLX5_LOG_MAX_OBJECTS), reads = BF_BIT(MLX5_LOG_MAX_READS);

	device->attributes = (struct ib_uverbs_ex_query_device_resp){
		.base = {
			.fw_ver = 28ULL << 32,
			.vendor_id = 0x02c9,
			.max_mr_size = UINT64_MAX,
			.page_size_cap = ~0xfffULL,
			.device_cap_flags = flags,
			.max_qp = objects,
			.max_qp_wr = BF_BIT(MLX5_LOG_MAX_QUEUE),
			.max_sge = 30,
			.max_sge_rd = 30,
			.max_cq = objects,
			.max_cqe = BF_BIT(MLX5_LOG_MAX_CQ_SIZE) - 1,
			.max_mr = objects,
			.max_mw = objects,
			.max_pd = objects,
			.max_ah = INT32_MAX,
			.max_qp_rd_atom = reads,
			.max_qp_init_rd_atom = reads,
			.max_res_rd_atom = reads * objects,
			.atomic_cap = IBV_ATOMIC_HCA,
			.max_srq = objects,
			.max_srq_wr = BF_BIT(MLX5_LOG_MAX_QUEUE) - 1,
			.max_srq_sge = MLX5_MAX_RECEIVE_WQE / MLX5_SEGMENT - 1,
			.max_pkeys = device->is_roce ? 1 : 128,
			.local_ca_ack_delay = 16,
		},
		.timestamp_mask = INT64_MAX,
		.hca_core_clock = MLX5_CLOCK_KHZ,
		.device_cap_flags_ex = flags,
		.cq_moderation_caps = { UINT16_MAX, MAX_MODERATION_PERIOD, 0 },
	};
	device->port = (struct ib_uverbs_query_port_resp){
		.port_cap_flags = device->is_roce ? IBV_PORT_IP_BASED_GIDS : 0,
		.max_msg_sz = BF_BIT(MLX5_LOG_MAX_MESSAGE),
		.gid_tbl_len = 8,
		.pkey_tbl_len = device->attributes.base.max_pkeys,
		.sm_lid = !device->is_roce,
		.max_mtu = IBV_MTU_4096,
		.active_mtu = device->is_roce ? IBV_MTU_1024 : IBV_MTU_4096,
		.max_vl_num = 3,
		.active_width = WIDTH_4X,
		.active_speed = SPEED_HDR,
		.link_layer = device->is_roce ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND,
		.flags = device->is_roce ? IB_UVERBS_QPF_GRH_REQUIRED : 0,
	};
	device->vectors = 4;
}

/* A small limit makes its boundary cheap to test, and the largest has an encoding of its own. */
uint64_t bf_mlx5_max_copy(const struct nic_device *device)
{
	return device->is_roce ? BF_BIT(31) : BF_BIT(20);
}

static void describe_context(struct nic_call *call, uint16_t id)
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

	NIC_OUTPUT(call, id, response);
}

static int open_context(struct nic_call *call)
{
	struct mlx5_context *context = call->context->data;
	struct mlx5_ib_alloc_ucontext_req_v2 request;

	bf_nic_driver_input(call, &request, sizeof(request));
	/* rdma-core has asked for both since version 29. */
	if (!request.max_cqe_version || !(request.lib_caps & MLX5_LIB_CAP_DYN_UAR) ||
	    request.comp_mask || (request.flags & ~MLX5_IB_ALLOC_UCTX_DEVX))
		return EOPNOTSUPP;
	context->has_devx = request.flags;
	describe_context(call, UVERBS_ATTR_UHW_OUT);
	return 0;
}

static void import_context(struct nic_call *call)
{
	describe_context(call, MLX5_IB_ATTR_QUERY_CONTEXT_RESP_UCTX);
}

static void close_context(struct nic_context *context)
{
	struct mlx5_context *mlx5 = context->data;

	bf_nic_pages_release(mlx5->clock);
	bf_nic_pages_release(mlx5->clock_info);
}

static void query_device(struct nic_call *call)
{
	struct mlx5_ib_query_device_resp response = {
		.response_length = sizeof(response),
		.flags = MLX5_IB_QUERY_DEV_RESP_FLAGS_CQE_128B_PAD |
			 MLX5_IB_QUERY_DEV_RESP_FLAGS_SCAT2CQE_DCT,
	};

	bf_nic_driver_output(call, &response, sizeof(response));
}

/* A cycle is a nanosecond. */
static void tell_time(const struct mlx5_context *context)
{
	uint64_t now = bf_nic.clock + bf_nic.ticks, big_endian = htobe64(now);
	struct mlx5_ib_clock_info info = {
		.nsec = now,
		.cycles = now,
		.mult = BF_BIT(CLOCK_SHIFT),
		.shift = CLOCK_SHIFT,
		.mask = BF_BIT(CLOCK_BITS) - 1,
		.overflow_period = BF_BIT(CLOCK_BITS - 2),
	};

	if (context->clock)
		bf_nic_dma(context->clock->bytes, &big_endian, sizeof(big_endian));
	if (context->clock_info && bf_nic_is_blank(context->clock_info->bytes, sizeof(info)))
		bf_nic_dma(context->clock_info->bytes, &info, sizeof(info));
}

void bf_mlx5_show_time(const struct nic_context *context)
{
	tell_time(context->data);
}

static struct nic_pages *map(struct nic_context *context, uint64_t offset, int protection)
{
	struct mlx5_context *mlx5 = context->data;
	uint64_t command = offset / bf_nic.page_size >> MMAP_COMMAND_SHIFT;
	struct nic_pages **pages =
		command == MLX5_IB_MMAP_CORE_CLOCK ? &mlx5->clock : &mlx5->clock_info;

	if ((protection & PROT_WRITE) ||
	    (command != MLX5_IB_MMAP_CORE_CLOCK && command != MLX5_IB_MMAP_CLOCK_INFO))
		return NULL;
	if (!*pages)
		*pages = bf_nic_pages_new(context, bf_nic.page_size);
	tell_time(mlx5);
	return *pages;
}

static int alloc_pd(struct nic_call *call, struct nic_pd *pd)
{
	bf_nic_driver_output(call, &pd->object.number, sizeof(pd->object.number));
	return 0;
}

static int query_pd(struct nic_call *call)
{
	struct nic_pd *pd =
		bf_nic_input_object(call, MLX5_IB_ATTR_QUERY_PD_HANDLE, UVERBS_OBJECT_PD);

	if (!pd)
		return ENOENT;
	NIC_OUTPUT(call, MLX5_IB_ATTR_QUERY_PD_RESP_PDN, pd->object.number);
	return 0;
}

static int create_ah(struct nic_call *call, struct nic_ah *ah)
{
	struct mlx5_ib_create_ah_resp response = { .response_length = sizeof(response) };

	bf_nic_mac(ah->address, response.dmac);
	bf_nic_driver_output(call, &response, sizeof(response));
	/* The kernel's search for a neighbour times out. */
	return call->device->is_roce && !ah->address ? ETIMEDOUT : 0;
}

struct nic_object *bf_mlx5_other_new(struct nic_call *call, uint16_t type, enum mlx5_role role)
{
	struct nic_object *object = bf_nic_object_new(call->context, NIC_OTHER, type);

	if (object)
		((struct mlx5_other *)object->data)->role = role;
	return object;
}

struct nic_object *bf_mlx5_other(const struct nic_device *device, enum mlx5_role role,
				 uint32_t number)
{
	struct nic_object *object = bf_nic_by_number(device, NIC_OTHER, number);

	return object && ((struct mlx5_other *)object->data)->role == role ? object : NULL;
}

static int alloc_uar(struct nic_call *call)
{
	uint32_t length = bf_nic.page_size;
	struct nic_object *object;
	struct mlx5_other *uar;

	if (bf_nic_input_number(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_TYPE, 0) >
	    MLX5_IB_UAPI_UAR_ALLOC_TYPE_NC)
		return EOPNOTSUPP;
	object = bf_mlx5_other_new(call, MLX5_IB_OBJECT_UAR, MLX5_ROLE_UAR);
	if (!object)
		return ENOMEM;
	uar = object->data;
	uar->pages = bf_nic_pages_new(call->context, length);
	if (!uar->pages)
		return bf_nic_keep_unless(ENOMEM, object);
	NIC_OUTPUT(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_OFFSET, uar->pages->offset);
	NIC_OUTPUT(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_LENGTH, length);
	NIC_OUTPUT(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_PAGE_ID, object->number);
	bf_nic_output_handle(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_HANDLE, object);
	return 0;
}

static int register_umem(struct nic_call *call)
{
	uint64_t address = bf_nic_input_number(call, MLX5_IB_ATTR_DEVX_UMEM_REG_ADDR, 0);
	uint64_t length = bf_nic_input_number(call, MLX5_IB_ATTR_DEVX_UMEM_REG_LEN, 0);
	uint64_t rights = bf_nic_input_number(call, MLX5_IB_ATTR_DEVX_UMEM_REG_ACCESS, 0);
	uint64_t page_sizes = bf_nic_input_number(call, MLX5_IB_ATTR_DEVX_UMEM_REG_PGSZ_BITMAP, -1);
	struct nic_object *object;
	struct mlx5_other *umem;
	int error;

	if (!((struct mlx5_context *)call->context->data)->has_devx ||
	    (rights &
	     ~(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ)) ||
	    ((rights & IBV_ACCESS_REMOTE_WRITE) && !(rights & IBV_ACCESS_LOCAL_WRITE)) ||
	    !(page_sizes >> UAR_ORDER))
		return EINVAL;
	error = bf_nic_pin(address, length, rights & IBV_ACCESS_LOCAL_WRITE);
	if (error)
		return error;
	object = bf_mlx5_other_new(call, MLX5_IB_OBJECT_DEVX_UMEM, MLX5_ROLE_UMEM);
	if (!object)
		return ENOMEM;
	umem = object->data;
	umem->address = address;
	umem->length = length;
	NIC_OUTPUT(call, MLX5_IB_ATTR_DEVX_UMEM_REG_OUT_ID, object->number);
	bf_nic_output_handle(call, MLX5_IB_ATTR_DEVX_UMEM_REG_HANDLE, object);
	return 0;
}

static int query_eqn(struct nic_call *call)
{
	uint32_t vector = bf_nic_input_number(call, MLX5_IB_ATTR_DEVX_QUERY_EQN_USER_VEC, 0);
	uint32_t number = MLX5_FIRST_EQ + vector;

	if (vector >= call->device->vectors)
		return EINVAL;
	NIC_OUTPUT(call, MLX5_IB_ATTR_DEVX_QUERY_EQN_DEV_EQN, number);
	return 0;
}

/* The port is no representor of a switch, so none of the fields has a value. */
static int query_port(struct nic_call *call)
{
	if (bf_nic_input_number(call, MLX5_IB_ATTR_QUERY_PORT_PORT_NUM, 0) != 1)
		return EINVAL;
	bf_nic_output(call, MLX5_IB_ATTR_QUERY_PORT, NULL, 0);
	return 0;
}

static void destroy(struct nic_object *object)
{
	if (object->kind == NIC_OTHER)
		bf_nic_pages_release(((struct mlx5_other *)object->data)->pages);
	else if (object->kind == NIC_KEY)
		bf_mlx5_free_pieces(object->data);
}

static const struct nic_method methods[] = {
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_CREATE, bf_mlx5_devx_create },
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_MODIFY, bf_mlx5_devx_modify },
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_QUERY, bf_mlx5_devx_query },
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_DESTROY, NULL },
	{ MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_OTHER, bf_mlx5_devx_general },
	{ MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_QUERY_EQN, query_eqn },
	{ MLX5_IB_OBJECT_DEVX_UMEM, MLX5_IB_METHOD_DEVX_UMEM_REG, register_umem },
	{ MLX5_IB_OBJECT_DEVX_UMEM, MLX5_IB_METHOD_DEVX_UMEM_DEREG, NULL },
	{ MLX5_IB_OBJECT_UAR, MLX5_IB_METHOD_UAR_OBJ_ALLOC, alloc_uar },
	{ MLX5_IB_OBJECT_UAR, MLX5_IB_METHOD_UAR_OBJ_DESTROY, NULL },
	{ UVERBS_OBJECT_PD, MLX5_IB_METHOD_PD_QUERY, query_pd },
	{ UVERBS_OBJECT_DEVICE, MLX5_IB_METHOD_QUERY_PORT, query_port },
};

const struct nic_driver bf_nic_mlx5 = {
	.driver_id = RDMA_DRIVER_MLX5,
	.abi_version = MLX5_IB_UVERBS_ABI_VERSION,
	.node_type = IBV_NODE_CA,
	.pci_vendor = 0x15b3,
	.pci_device = 0x1021,
	.context_size = sizeof(struct mlx5_context),
	.data_size = { [NIC_KEY] = sizeof(struct mlx5_key),
		       [NIC_CQ] = sizeof(struct mlx5_cq),
		       [NIC_SRQ] = sizeof(struct mlx5_srq),
		       [NIC_QP] = sizeof(struct mlx5_qp),
		       [NIC_OTHER] = sizeof(struct mlx5_other) },
	.first_qp_number = 0x100,
	.has_async_events = true,
	.methods = methods,
	.method_count = BF_COUNT(methods),
	.memory_rights = (IBV_ACCESS_HUGETLB * 2 - 1) & ~IBV_ACCESS_ON_DEMAND,
	.has_rereg = true,
	.describe = describe,
	.open = open_context,
	.import = import_context,
	.close = close_context,
	.query_device = query_device,
	.map = map,
	.alloc_pd = alloc_pd,
	.create_ah = create_ah,
	.create_cq = bf_mlx5_create_cq,
	.resize_cq = bf_mlx5_resize_cq,
	.create_srq = bf_mlx5_create_srq,
	.modify_srq = bf_mlx5_modify_srq,
	.create_qp = bf_mlx5_create_qp,
	.modify_qp = bf_mlx5_modify_qp,
	.query_qp = bf_mlx5_query_qp,
	.destroy = destroy,
	.observe = bf_mlx5_observe,
	.reset = bf_mlx5_reset,
	.take_send = bf_mlx5_take_send,
	.take_receive = bf_mlx5_take_receive,
	.take_shared_receive = bf_mlx5_take_shared_receive,
	.shared_receives = bf_mlx5_shared_receives,
	.execute = bf_mlx5_execute,
	.complete = bf_mlx5_complete,
	.take_notification = bf_mlx5_take_notification,
};
