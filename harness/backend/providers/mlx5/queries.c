/* mlx5's queries of the device, and what its kernel driver and firmware say to the same. */
#include <infiniband/mlx5dv.h>
#include <rdma/mlx5-abi.h>
#include <rdma/mlx5_user_ioctl_cmds.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "config.h"
#include "harness/backend/answers.h"
#include "harness/backend/handlers.h"
#include "harness/backend/kernel.h"
#include "harness/trace/prm.h"

#define MMAP_COMMAND_SHIFT 8
#define RESPONSE_OUT_OF_ORDER (1 << 4) /* older headers of the kernel lack it */
#define LONGEST_MEMCPY (1ULL << 31)
#define OLDEST_FLAGS (2 * MLX5DV_CONTEXT_FLAGS_REAL_TIME_TS - 1)
#define OLDEST_GROUPS (2 * MLX5DV_CONTEXT_MASK_CRYPTO_OFFLOAD - 1)

#define CAPS_WORDS 1028

enum caps_type {
	CAPS_GENERAL = 0,
	CAPS_ODP = 2,
	CAPS_ATOMIC = 3,
};

/* Each is an offset and a width. */
#define CAP(offset) (0x80 + (offset))
#define CAP_LOG_MEMCPY CAP(0x6b), 5
#define CAP_LOG_DC_REQUESTS CAP(0x12a), 6
#define CAP_LOG_DC_RESPONSES CAP(0x13a), 6
#define CAP_CRC64 CAP(0x147), 1
#define CAP_CRC32C CAP(0x148), 1
#define CAP_MEMCPY_ON_SQ CAP(0x153), 1
#define CAP_BLOCK_4048 CAP(0x1f0), 1
#define CAP_SIGNATURE CAP(0x217), 1
#define CAP_OUT_OF_ORDER_UD CAP(0x330), 1
#define CAP_OUT_OF_ORDER_UC CAP(0x331), 1
#define CAP_OUT_OF_ORDER_XRC CAP(0x332), 1
#define CAP_OUT_OF_ORDER_DC CAP(0x333), 1
#define CAP_OUT_OF_ORDER_RC CAP(0x334), 1
#define CAP_SIGNATURE_ERRORS CAP(0x480), 1
#define CAP_MEMCPY_ON_QP CAP(0x748), 1
#define ODP_DC_OPERATION(index) CAP(0x100 + (index)), 1 /* in the order of verbs' bits */
#define ODP_DC_OPERATIONS 6
#define ATOMIC_PCI_FETCH_ADD CAP(0x280), 16
#define ATOMIC_PCI_SWAP CAP(0x290), 16
#define ATOMIC_PCI_COMPARE_SWAP CAP(0x2a0), 16

/* With the member that older headers of the kernel lack. */
union driver_answer {
	struct mlx5_ib_query_device_resp device;
	struct {
		uint8_t known[END_OF(struct mlx5_ib_query_device_resp, reserved)];
		struct mlx5dv_reg reg_c0;
	};
};

static int kernel_context(const struct bf_backend *b, struct ibv_context *context,
			  struct mlx5_ib_alloc_ucontext_resp *said, uint32_t *vectors)
{
	*said = (struct mlx5_ib_alloc_ucontext_resp){ 0 };
	return ASK_KERNEL(b, context->cmd_fd, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_CONTEXT,
			  KERNEL_OUTPUT(UVERBS_ATTR_QUERY_CONTEXT_NUM_COMP_VECTORS, *vectors),
			  KERNEL_OUTPUT(MLX5_IB_ATTR_QUERY_CONTEXT_RESP_UCTX, *said));
}

int backend_mlx5_vectors(const struct bf_backend *b, struct ibv_context *context, uint32_t *vectors)
{
	struct mlx5_ib_alloc_ucontext_resp said;

	return kernel_context(b, context, &said, vectors);
}

static int kernel_driver(const struct bf_backend *b, struct ibv_context *context,
			 struct mlx5_ib_alloc_ucontext_resp *opened, union driver_answer *said)
{
	struct ib_uverbs_ex_query_device_resp device;
	uint32_t vectors;
	int result = kernel_context(b, context, opened, &vectors);

	memset(said, 0, sizeof(*said));
	if (result || !(opened->cmds_supp_uhw & MLX5_USER_CMDS_SUPP_UHW_QUERY_DEVICE))
		return result;
	return backend_kernel_device(b, context, &device, said, sizeof(*said));
}

/* Without DevX they are all zero, as they then are for the library. */
static bool firmware_caps(struct ibv_context *context, enum caps_type type,
			  uint32_t caps[CAPS_WORDS])
{
	uint32_t command[PRM_SHORT_WORDS] = { 0 };

	prm_set(command, PRM_OPCODE, PRM_QUERY_HCA_CAP);
	prm_set(command, PRM_OP_MOD, type << 1 | 1);
	memset(caps, 0, CAPS_WORDS * sizeof(*caps));
	if (!mlx5dv_devx_general_cmd(context, command, sizeof(command), caps,
				     CAPS_WORDS * sizeof(*caps)))
		return true;
	memset(caps, 0, CAPS_WORDS * sizeof(*caps));
	return false;
}

/* NULL if the kernel has no such page. */
static void *map_page(const struct bf_backend *b, struct ibv_context *context, unsigned command)
{
	off_t offset = ((off_t)command << MMAP_COMMAND_SHIFT) * getpagesize();
	void *page = MAP_FAILED;

	if (backend_has_witness(b) && IS_PROVIDER(b, MLX5))
		page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, context->cmd_fd, offset);
	return page == MAP_FAILED ? NULL : page;
}

int backend_mlx5_clock(const struct bf_backend *b, struct ibv_context *context, uint64_t *clock)
{
	struct mlx5_ib_alloc_ucontext_resp opened;
	const volatile uint32_t *halves;
	uint32_t vectors;
	uint8_t *page;

	if (kernel_context(b, context, &opened, &vectors))
		return NO_WITNESS;
	page = map_page(b, context, MLX5_IB_MMAP_CORE_CLOCK);
	if (!page)
		return NO_WITNESS;
	halves = (void *)(page + opened.hca_core_clock_offset % getpagesize());
	*clock = (uint64_t)be32toh(halves[0]) << 32 | be32toh(halves[1]);
	munmap(page, getpagesize());
	return 0;
}

static bool kernel_clock_info(const struct bf_backend *b, struct ibv_context *context,
			      struct mlx5_ib_clock_info *said)
{
	void *page = map_page(b, context, MLX5_IB_MMAP_CLOCK_INFO);

	if (!page)
		return false;
	memcpy(said, page, sizeof(*said));
	munmap(page, getpagesize());
	return true;
}

void backend_mlx5_witness_device(struct bf_backend *b, const struct bf_record *call,
				 const struct ib_uverbs_query_device_resp *base)
{
	struct ibv_context *context = backend_named_context(b, call);
	struct mlx5_ib_alloc_ucontext_resp opened;
	union driver_answer said;
	uint32_t caps[CAPS_WORDS];

	WITNESS(b, device_fw_ver, base->fw_ver & (BF_BIT(48) - 1));
	firmware_caps(context, CAPS_ATOMIC, caps);
	WITNESS(b, device_pci_fetch_add, prm_get(caps, ATOMIC_PCI_FETCH_ADD));
	WITNESS(b, device_pci_swap, prm_get(caps, ATOMIC_PCI_SWAP));
	WITNESS(b, device_pci_compare_swap, prm_get(caps, ATOMIC_PCI_COMPARE_SWAP));
	if (kernel_driver(b, context, &opened, &said))
		return;
	WITNESS(b, device_max_tso, said.device.tso_caps.max_tso);
	WITNESS(b, device_tso_qpts, said.device.tso_caps.supported_qpts);
	WITNESS(b, device_rss_fields, said.device.rss_caps.rx_hash_fields_mask);
	WITNESS(b, device_rss_function, said.device.rss_caps.rx_hash_function);
	WITNESS(b, device_rate_limit_min, said.device.packet_pacing_caps.qp_rate_limit_min);
	WITNESS(b, device_rate_limit_max, said.device.packet_pacing_caps.qp_rate_limit_max);
	WITNESS(b, device_pacing_qpts, said.device.packet_pacing_caps.supported_qpts);
}

static uint64_t flag_if(bool condition, uint64_t flag)
{
	return condition ? flag : 0;
}

static uint64_t context_flags(const struct mlx5_ib_alloc_ucontext_resp *opened,
			      const struct mlx5_ib_query_device_resp *said)
{
	uint32_t packets = said->mlx5_ib_support_multi_pkt_send_wqes;

	return flag_if(opened->cqe_version == 1, MLX5DV_CONTEXT_FLAGS_CQE_V1) |
#ifdef HAVE_MLX5_BLUEFLAME_FLAG
	       flag_if(opened->bf_reg_size, MLX5DV_CONTEXT_FLAGS_BLUEFLAME) |
#endif
	       flag_if(opened->comp_mask & MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_REAL_TIME_TS,
		       MLX5DV_CONTEXT_FLAGS_REAL_TIME_TS) |
	       flag_if(packets & MLX5_IB_ALLOW_MPW, MLX5DV_CONTEXT_FLAGS_MPW_ALLOWED) |
	       flag_if(packets & MLX5_IB_SUPPORT_EMPW, MLX5DV_CONTEXT_FLAGS_ENHANCED_MPW) |
	       flag_if(said->flags & MLX5_IB_QUERY_DEV_RESP_FLAGS_CQE_128B_COMP,
		       MLX5DV_CONTEXT_FLAGS_CQE_128B_COMP) |
	       flag_if(said->flags & MLX5_IB_QUERY_DEV_RESP_FLAGS_CQE_128B_PAD,
		       MLX5DV_CONTEXT_FLAGS_CQE_128B_PAD) |
	       flag_if(said->flags & MLX5_IB_QUERY_DEV_RESP_PACKET_BASED_CREDIT_MODE,
		       MLX5DV_CONTEXT_FLAGS_PACKET_BASED_CREDIT_MODE);
}

/* The groups of members that a library with our headers has for this context. */
static uint64_t offered_groups(const struct mlx5_ib_alloc_ucontext_resp *opened,
			       BF_UNUSED const union driver_answer *said, const uint32_t *caps)
{
	return MLX5DV_CONTEXT_MASK_CQE_COMPRESION | MLX5DV_CONTEXT_MASK_SWP |
	       MLX5DV_CONTEXT_MASK_STRIDING_RQ | MLX5DV_CONTEXT_MASK_TUNNEL_OFFLOADS |
	       MLX5DV_CONTEXT_MASK_DYN_BFREGS | MLX5DV_CONTEXT_MASK_FLOW_ACTION_FLAGS |
	       MLX5DV_CONTEXT_MASK_DC_ODP_CAPS | MLX5DV_CONTEXT_MASK_SIGNATURE_OFFLOAD |
	       MLX5DV_CONTEXT_MASK_DCI_STREAMS | MLX5DV_CONTEXT_MASK_WR_MEMCPY_LENGTH |
	       MLX5DV_CONTEXT_MASK_CRYPTO_OFFLOAD |
#ifdef HAVE_MLX5_MAX_DC_RD_ATOM
	       MLX5DV_CONTEXT_MASK_MAX_DC_RD_ATOM |
#endif
#ifdef HAVE_MLX5_REG_C0
	       flag_if(said->reg_c0.mask, MLX5DV_CONTEXT_MASK_REG_C0) |
#endif
#ifdef HAVE_MLX5_OOO_RECV_WRS
	       flag_if(said->device.flags & RESPONSE_OUT_OF_ORDER,
		       MLX5DV_CONTEXT_MASK_OOO_RECV_WRS) |
#endif
	       flag_if(opened->clock_info_versions & BF_BIT(MLX5_IB_CLOCK_INFO_V1),
		       MLX5DV_CONTEXT_MASK_CLOCK_INFO_UPDATE) |
	       flag_if(opened->comp_mask & MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_CORE_CLOCK_OFFSET,
		       MLX5DV_CONTEXT_MASK_HCA_CORE_CLOCK) |
	       flag_if(prm_get(caps, CAP_LAG_PORTS), MLX5DV_CONTEXT_MASK_NUM_LAG_PORTS);
}

static void witness_driver(struct bf_backend *b, const struct mlx5_ib_query_device_resp *said)
{
	const struct mlx5_ib_striding_rq_caps *striding = &said->striding_rq_caps;

	WITNESS(b, mlx5_max_compressed, said->cqe_comp_caps.max_num);
	WITNESS(b, mlx5_compressed_formats, said->cqe_comp_caps.supported_format);
	WITNESS(b, mlx5_parsing_offloads, said->sw_parsing_caps.sw_parsing_offloads);
	WITNESS(b, mlx5_parsing_qpts, said->sw_parsing_caps.supported_qpts);
	WITNESS(b, mlx5_min_stride, striding->min_single_stride_log_num_of_bytes);
	WITNESS(b, mlx5_max_stride, striding->max_single_stride_log_num_of_bytes);
	WITNESS(b, mlx5_min_strides, striding->min_single_wqe_log_num_of_strides);
	WITNESS(b, mlx5_max_strides, striding->max_single_wqe_log_num_of_strides);
	WITNESS(b, mlx5_striding_qpts, striding->supported_qpts);
	WITNESS(b, mlx5_tunnel_offloads_caps, said->tunnel_offloads_caps);
	WITNESS(b, mlx5_log_streams, said->dci_streams_caps.max_log_num_concurent);
	WITNESS(b, mlx5_log_errored_streams, said->dci_streams_caps.max_log_num_errored);
}

static void witness_signatures(struct bf_backend *b, const uint32_t *caps)
{
	bool has = prm_get(caps, CAP_SIGNATURE) && prm_get(caps, CAP_SIGNATURE_ERRORS);
	uint64_t sizes = MLX5DV_BLOCK_SIZE_CAP_512 | MLX5DV_BLOCK_SIZE_CAP_520 |
			 MLX5DV_BLOCK_SIZE_CAP_4096 | MLX5DV_BLOCK_SIZE_CAP_4160 |
			 flag_if(prm_get(caps, CAP_BLOCK_4048), MLX5DV_BLOCK_SIZE_CAP_4048);
	uint64_t crcs = MLX5DV_SIG_CRC_TYPE_CAP_CRC32 |
			flag_if(prm_get(caps, CAP_CRC32C), MLX5DV_SIG_CRC_TYPE_CAP_CRC32C) |
			flag_if(prm_get(caps, CAP_CRC64), MLX5DV_SIG_CRC_TYPE_CAP_CRC64_XP10);

	WITNESS(b, mlx5_sig_block_size, flag_if(has, sizes));
	WITNESS(b, mlx5_sig_crc_type, flag_if(has, crcs));
	WITNESS(b, mlx5_sig_block_prot,
		flag_if(has, MLX5DV_SIG_PROT_CAP_T10DIF | MLX5DV_SIG_PROT_CAP_CRC));
	WITNESS(b, mlx5_sig_t10dif_bg,
		flag_if(has, MLX5DV_SIG_T10DIF_BG_CAP_CRC | MLX5DV_SIG_T10DIF_BG_CAP_CSUM));
}

/* A ring that takes its messages out of order is twice as long as it says; a list is not. */
static void witness_firmware(struct bf_backend *b, const uint32_t *caps, uint32_t max_receives)
{
	bool copies = prm_get(caps, CAP_MEMCPY_ON_SQ) || prm_get(caps, CAP_MEMCPY_ON_QP);
	unsigned log_memcpy = prm_get(caps, CAP_LOG_MEMCPY);

	WITNESS(b, mlx5_num_lag_ports, prm_get(caps, CAP_LAG_PORTS));
	WITNESS(b, mlx5_max_wr_memcpy_length,
		flag_if(copies, log_memcpy ? BF_BIT(log_memcpy) : LONGEST_MEMCPY));
	WITNESS(b, mlx5_max_dc_rd_atom, BF_BIT(prm_get(caps, CAP_LOG_DC_REQUESTS)));
	WITNESS(b, mlx5_max_dc_init_rd_atom, BF_BIT(prm_get(caps, CAP_LOG_DC_RESPONSES)));
	WITNESS(b, mlx5_ooo_rc, flag_if(prm_get(caps, CAP_OUT_OF_ORDER_RC), max_receives / 2));
	WITNESS(b, mlx5_ooo_uc, flag_if(prm_get(caps, CAP_OUT_OF_ORDER_UC), max_receives / 2));
	WITNESS(b, mlx5_ooo_ud, flag_if(prm_get(caps, CAP_OUT_OF_ORDER_UD), max_receives / 2));
	WITNESS(b, mlx5_ooo_xrc, flag_if(prm_get(caps, CAP_OUT_OF_ORDER_XRC), max_receives));
	WITNESS(b, mlx5_ooo_dct, flag_if(prm_get(caps, CAP_OUT_OF_ORDER_DC), max_receives));
	witness_signatures(b, caps);
}

static void witness_context(struct bf_backend *b, const struct bf_record *call,
			    const struct mlx5dv_context *answer)
{
	struct ibv_context *context = backend_named_context(b, call);
	uintptr_t clock = (uintptr_t)answer->hca_core_clock, in_page = getpagesize() - 1;
	struct mlx5_ib_alloc_ucontext_resp opened;
	struct mlx5_ib_clock_info clock_info;
	uint32_t caps[CAPS_WORDS], dc_paging = 0;
	union driver_answer said;

	if (kernel_driver(b, context, &opened, &said))
		return;
	if (firmware_caps(context, CAPS_GENERAL, caps))
		witness_firmware(b, caps, opened.max_recv_wr);
	WITNESS(b, mlx5_version, 0);
	WITNESS_RECENT(b, mlx5_flags, context_flags(&opened, &said.device), OLDEST_FLAGS);
	WITNESS_RECENT(b, mlx5_comp_mask,
		       GET(call, QUERY_MASK) & offered_groups(&opened, &said, caps), OLDEST_GROUPS);
	WITNESS(b, mlx5_max_dynamic_bfregs, opened.num_dyn_bfregs);
	WITNESS(b, mlx5_flow_action_flags, opened.flow_action_flags);
	WITNESS(b, mlx5_hca_core_clock,
		(clock & ~in_page) | (opened.hca_core_clock_offset & in_page));
	WITNESS(b, mlx5_reg_c0_value, said.reg_c0.value);
	WITNESS(b, mlx5_reg_c0_mask, said.reg_c0.mask);
	witness_driver(b, &said.device);
	if (kernel_clock_info(b, context, &clock_info))
		WITNESS(b, mlx5_max_clock_info_update_nsec, clock_info.overflow_period);
	firmware_caps(context, CAPS_ODP, caps);
	for (unsigned i = 0; i < ODP_DC_OPERATIONS; i++)
		dc_paging |= prm_get(caps, ODP_DC_OPERATION(i)) << i;
	WITNESS(b, mlx5_dc_odp_caps, dc_paging);
}

/* The mask stands for the struct's size: a program that asks for less may have a shorter one. */
static void query_device(struct bf_backend *b, const struct bf_record *call,
			 BF_UNUSED struct object *object)
{
	struct mlx5dv_context *answer = backend_new_answer(b, 0);
	size_t end = backend_members_end(BF_ANSWER_mlx5, sizeof(*answer), GET(call, QUERY_MASK));

	answer->comp_mask = GET(call, QUERY_MASK);
	if (!backend_returned(b, mlx5dv_query_device(backend_named_context(b, call), answer))) {
		backend_read_members(b, BF_ANSWER_mlx5, answer, sizeof(*answer), answer->comp_mask);
		witness_context(b, call, answer);
	}
	if (GET(call, QUERY_MASK) > OLDEST_GROUPS && !backend_knows_library(b))
		end = BF_MOST_ROOM;
	backend_look_beyond(b, end);
}

static void query_port(struct bf_backend *b, const struct bf_record *call,
		       BF_UNUSED struct object *object)
{
	struct ibv_context *context = backend_named_context(b, call);
	struct mlx5dv_port *answer = backend_new_answer(b, 0), said = { 0 };
	size_t size = HAS(call, ROOM) ? GET(call, ROOM) : sizeof(*answer);
	uint32_t port = GET(call, PORT_NUM);

	if (!backend_returned(b, HAS(call, ROOM) ? _mlx5dv_query_port(context, port, answer, size)
						 : mlx5dv_query_port(context, port, answer)))
		backend_read_members(b, BF_ANSWER_vport, answer, size, answer->flags);
	backend_look_beyond(b, size);
	if (!IS_PROVIDER(b, MLX5) ||
	    !backend_kernel_agrees(b,
				   ASK_KERNEL(b, context->cmd_fd, UVERBS_OBJECT_DEVICE,
					      MLX5_IB_METHOD_QUERY_PORT,
					      KERNEL_WORD(MLX5_IB_ATTR_QUERY_PORT_PORT_NUM, port),
					      KERNEL_OUTPUT(MLX5_IB_ATTR_QUERY_PORT, said))))
		return;
	WITNESS(b, vport_flags, said.flags);
	WITNESS(b, vport_number, said.vport);
	WITNESS(b, vport_vhca_id, said.vport_vhca_id);
	WITNESS(b, vport_owner_vhca_id, said.esw_owner_vhca_id);
	WITNESS(b, vport_icm_rx, said.vport_steering_icm_rx);
	WITNESS(b, vport_icm_tx, said.vport_steering_icm_tx);
	WITNESS(b, vport_reg_c0_value, said.reg_c0.value);
	WITNESS(b, vport_reg_c0_mask, said.reg_c0.mask);
}

static void get_clock_info(struct bf_backend *b, const struct bf_record *call,
			   BF_UNUSED struct object *object)
{
	struct ibv_context *context = backend_named_context(b, call);
	struct mlx5dv_clock_info *answer = backend_new_answer(b, 0);
	struct mlx5_ib_clock_info said;

	if (!backend_returned(b, mlx5dv_get_clock_info(context, answer))) {
		backend_read_members(b, BF_ANSWER_clock, answer, sizeof(*answer), 0);
		SET_MEMBER(b, clock_converted,
			   mlx5dv_ts_to_ns(answer, answer->last_cycles + GET(call, CYCLES)));
	}
	backend_look_beyond(b, sizeof(*answer));
	if (!kernel_clock_info(b, context, &said))
		return;
	if (FEATURE(b, VIRTUAL) && !(said.sign & MLX5_IB_CLOCK_INFO_KERNEL_UPDATING))
		backend_kernel_agrees(b, 0);
	WITNESS(b, clock_nsec, said.nsec);
	WITNESS(b, clock_last_cycles, said.cycles);
	WITNESS(b, clock_frac, said.frac);
	WITNESS(b, clock_mult, said.mult);
	WITNESS(b, clock_shift, said.shift);
	WITNESS(b, clock_mask, said.mask);
}

backend_calls backend_mlx5_query_calls = {
	[BF_OP_QUERY_MLX5_DEVICE] = query_device,
	[BF_OP_QUERY_MLX5_PORT] = query_port,
	[BF_OP_GET_CLOCK_INFO] = get_clock_info,
	[BF_OP_INIT_OBJ] = backend_mlx5_init_obj,
};
