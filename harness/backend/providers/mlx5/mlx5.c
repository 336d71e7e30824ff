/* mlx5: its direct verbs, and the table of all that is particular to it. */
#include "harness/backend/providers/mlx5/mlx5.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "harness/backend/attributes.h"
#include "harness/backend/providers/mlx5/devx_calls.h"
#include "harness/trace/address.h"

#ifndef HAVE_MLX5_OUT_OF_ORDER
#define MLX5DV_QP_CREATE_OOO_DP (1 << 7) /* which such a library refuses */
#endif

#define PCI_VENDOR 0x15b3
#define LARGEST_RING 32768    /* the four bits of a QP's log_rq_size can say no more */
#define LONGEST_DATAGRAM 4096 /* mlx5_ib gives every UD QP this, whatever the port's MTU */

static struct ibv_context *open_context(struct ibv_device *device)
{
	struct mlx5dv_context_attr with_devx = { .flags = MLX5DV_CONTEXT_FLAGS_DEVX };

	return mlx5dv_is_supported(device) ? mlx5dv_open_device(device, &with_devx) : NULL;
}

/* The context's shared page comes first: any other is one less for thread domains. */
static int open_doorbells(struct devices *devices, BF_UNUSED struct bf_error *error)
{
	struct mlx5_doorbells *own = devices->own = bf_alloc(1, sizeof(*own));
	size_t count = devices->target.peer_device ? BF_SIDES : 1;

	own->has_devx =
		devices->sides[BF_SIDE_LOCAL].is_direct && devices->sides[BF_SIDE_PEER].is_direct;
	for (size_t i = 0; i < count && own->has_devx; i++) {
		struct ibv_context *context = devices->sides[i].context;

		own->uars[i] = mlx5dv_devx_alloc_uar(context, MLX5DV_UAR_ALLOC_TYPE_NC)
				       ?: mlx5dv_devx_alloc_uar(context, MLX5DV_UAR_ALLOC_TYPE_BF);
		own->has_devx = own->uars[i] && !mlx5dv_devx_query_eqn(context, 0, &own->eqns[i]);
	}
	own->uars[BF_SIDE_PEER] = own->uars[count - 1];
	own->eqns[BF_SIDE_PEER] = own->eqns[count - 1];
	return 0;
}

static void close_doorbells(struct devices *devices)
{
	struct mlx5_doorbells *own = devices->own;

	for (size_t i = 0; i < (devices->target.peer_device ? BF_SIDES : 1); i++)
		if (own->uars[i])
			mlx5dv_devx_free_uar(own->uars[i]);
}

static bool has_dc(const struct probe *probe)
{
	struct ibv_qp_init_attr_ex attributes = {
		.send_cq = probe->cq,
		.recv_cq = probe->cq,
		.cap = { .max_send_wr = 1, .max_send_sge = 1 },
		.qp_type = IBV_QPT_DRIVER,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = probe->pd,
	};
	struct mlx5dv_qp_init_attr direct = {
		.comp_mask = MLX5DV_QP_INIT_ATTR_MASK_DC,
		.dc_init_attr.dc_type = MLX5DV_DCTYPE_DCI,
	};
	struct ibv_qp *qp = mlx5dv_create_qp(probe->context, &attributes, &direct);

	return qp && !ibv_destroy_qp(qp);
}

/* Only EINVAL says that the depth is too great. ENOMEM may be the memlock limit's. */
static bool refuses_receive_depth(const struct probe *probe, uint32_t depth)
{
	struct ibv_qp_init_attr attributes = {
		.send_cq = probe->cq,
		.recv_cq = probe->cq,
		.cap = { 1, depth, 1, 1, 0 },
		.qp_type = IBV_QPT_RC,
	};
	struct ibv_qp *qp = ibv_create_qp(probe->pd, &attributes);

	if (qp)
		ibv_destroy_qp(qp);
	return !qp && errno == EINVAL;
}

/* max_qp_wr counts sends, of four blocks each. No query gives the ring, which receives may fill. */
static uint32_t deepest_receive_queue(const struct probe *probe)
{
	uint32_t reported = GET(&probe->device->limits, MAX_QP_WR), depth = LARGEST_RING;

	while (depth > reported && refuses_receive_depth(probe, depth))
		depth /= 2;
	return BF_MAX(depth, reported);
}

static bool has_ece(const struct probe *probe)
{
	struct ibv_qp_init_attr attributes = {
		.send_cq = probe->cq,
		.recv_cq = probe->cq,
		.cap = { 1, 1, 1, 1, 0 },
		.qp_type = IBV_QPT_RC,
	};
	struct ibv_qp *qp = ibv_create_qp(probe->pd, &attributes);
	bool has =
		qp && ibv_set_ece(qp, &(struct ibv_ece){ .vendor_id = PCI_VENDOR }) != EOPNOTSUPP;

	if (qp)
		ibv_destroy_qp(qp);
	return has;
}

/* What every mlx5 has is not tried, so that a library which breaks it is found and not skipped. */
static void describe(const struct probe *probe)
{
	struct mlx5dv_context direct = {
		.comp_mask = MLX5DV_CONTEXT_MASK_SIGNATURE_OFFLOAD |
			     MLX5DV_CONTEXT_MASK_WR_MEMCPY_LENGTH |
			     MLX5DV_CONTEXT_MASK_CQE_COMPRESION | MLX5DV_CONTEXT_MASK_DCI_STREAMS,
	};
	const struct mlx5_doorbells *own = probe->devices->own;
	const char *scatter = getenv("MLX5_SCATTER_TO_CQE");
	struct bf_device *device = probe->device;

	if (mlx5dv_query_device(probe->context, &direct))
		direct.comp_mask = 0;
	device->features |= FEATURE_BIT(MLX5) | FEATURE_BIT(UC) | FEATURE_BIT(UD) |
			    FEATURE_BIT(WR_API) | FEATURE_BIT(CQ_EX) | FEATURE_BIT(RESIZE_CQ) |
			    FEATURE_BIT(REREG_MR) | FEATURE_BIT(PARENT_DOMAIN) |
			    FEATURE_BIT(RAW_WQE);
	backend_offer(device, FEATURE_BIT(SCATTER_TO_CQE), !scatter || strcmp(scatter, "0") != 0);
	backend_offer(device, FEATURE_BIT(DC), has_dc(probe));
	backend_offer(device, FEATURE_BIT(DEVX) | FEATURE_BIT(MKEY) | FEATURE_BIT(INVALIDATE),
		      own->has_devx);
	backend_offer(device, FEATURE_BIT(SIGNATURE), own->has_devx && direct.sig_caps.block_prot);
	backend_offer(device, FEATURE_BIT(MEMCPY), direct.max_wr_memcpy_length);
	backend_offer(device, FEATURE_BIT(COMPRESSION), direct.cqe_comp_caps.max_num);
	backend_offer(device, FEATURE_BIT(DCI_STREAMS),
		      direct.dci_streams_caps.max_log_num_concurent);
	backend_offer(device, FEATURE_BIT(ECE), has_ece(probe));
	probe->devices->ece_vendor = PCI_VENDOR;
	SET(&device->limits, LOG_STREAMS, direct.dci_streams_caps.max_log_num_concurent);
	SET(&device->limits, LOG_ERRORED, direct.dci_streams_caps.max_log_num_errored);
	SET(&device->limits, COMPRESSION, direct.cqe_comp_caps.supported_format);
	SET(&device->limits, MAX_MEMCPY, direct.max_wr_memcpy_length);
	SET(&device->limits, MAX_RQ_WR,
	    probe->devices->target.max_rq_wr ?: deepest_receive_queue(probe));
	SET(&device->limits, MAX_DATAGRAM, LONGEST_DATAGRAM);
	devx_describe(probe);
	backend_try_inline(probe);
}

static struct ibv_cq_ex *create_cq(BF_UNUSED struct bf_backend *b, struct ibv_context *context,
				   const struct bf_record *call,
				   struct ibv_cq_init_attr_ex *attributes)
{
	struct mlx5dv_cq_init_attr direct = {
		.comp_mask = UNKNOWN_BIT(call, DV_MASK),
		.cqe_comp_res_format = GET(call, COMPRESSION),
		.flags = UNKNOWN_BIT(call, DV_FLAGS),
		.cqe_size = GET(call, CQE_SIZE),
	};

	if (HAS(call, CQE_SIZE))
		direct.comp_mask |= MLX5DV_CQ_INIT_ATTR_MASK_CQE_SIZE;
	if (HAS(call, COMPRESSION))
		direct.comp_mask |= MLX5DV_CQ_INIT_ATTR_MASK_COMPRESSED_CQE;
	if (GET(call, CQ_FLAGS) & BF_CQ_PAD)
		direct.flags |= MLX5DV_CQ_INIT_ATTR_FLAGS_CQE_PAD;
	if (direct.flags)
		direct.comp_mask |= MLX5DV_CQ_INIT_ATTR_MASK_FLAGS;
#define OF_MLX5_CQ(bit, member) LEAVE_OVER(call, direct, bit, member);
#include "harness/trace/leftovers.def"
	return mlx5dv_create_cq(context, attributes, &direct);
}

static uint32_t creation_flags(const struct bf_record *call)
{
	static const uint32_t flags[][2] = {
		{ BF_QP_SIG_PIPELINING, MLX5DV_QP_CREATE_SIG_PIPELINING },
		{ BF_QP_TUNNEL_OFFLOADS, MLX5DV_QP_CREATE_TUNNEL_OFFLOADS },
		{ BF_QP_SELF_UNICAST, MLX5DV_QP_CREATE_TIR_ALLOW_SELF_LOOPBACK_UC },
		{ BF_QP_SELF_MULTICAST, MLX5DV_QP_CREATE_TIR_ALLOW_SELF_LOOPBACK_MC },
		{ BF_QP_PACKET_CREDITS, MLX5DV_QP_CREATE_PACKET_BASED_CREDIT_MODE },
		{ BF_QP_OUT_OF_ORDER, MLX5DV_QP_CREATE_OOO_DP },
	};
	uint32_t chosen = UNKNOWN_BIT(call, DV_FLAGS);

	if (GET(call, SCATTER) == BF_SCATTER_OFF)
		chosen |= MLX5DV_QP_CREATE_DISABLE_SCATTER_TO_CQE;
	if (GET(call, SCATTER) == BF_SCATTER_ON)
		chosen |= MLX5DV_QP_CREATE_ALLOW_SCATTER_TO_CQE;
	for (size_t i = 0; i < BF_COUNT(flags); i++)
		if (GET(call, QP_FLAGS) & flags[i][0])
			chosen |= flags[i][1];
	return chosen;
}

static void choose_dc(const struct bf_record *call, struct mlx5dv_qp_init_attr *direct)
{
	struct mlx5dv_dc_init_attr *dc = &direct->dc_init_attr;

	direct->comp_mask |= MLX5DV_QP_INIT_ATTR_MASK_DC;
	dc->dc_type = GET(call, TYPE) == BF_QP_DCT ? MLX5DV_DCTYPE_DCT : MLX5DV_DCTYPE_DCI;
	if (IS_UNKNOWN(call, DV_TYPE))
		dc->dc_type = BF_UNKNOWN_KIND;
	if (GET(call, TYPE) == BF_QP_DCT) {
		dc->dct_access_key = bf_dc_key(call);
	} else if (HAS(call, LOG_STREAMS)) {
		direct->comp_mask |= MLX5DV_QP_INIT_ATTR_MASK_DCI_STREAMS;
		dc->dci_streams.log_num_concurent = GET(call, LOG_STREAMS);
		dc->dci_streams.log_num_errored = GET(call, LOG_ERRORED);
	}
}

static struct ibv_qp *create_qp(struct ibv_context *context, const struct bf_record *call,
				struct ibv_qp_init_attr_ex *attributes)
{
	struct mlx5dv_qp_init_attr direct = {
		.comp_mask = UNKNOWN_BIT(call, DV_MASK),
		.create_flags = creation_flags(call),
		.send_ops_flags = GET(call, OPS) >> BF_OPS_DV_SHIFT | UNKNOWN_BIT(call, DV_OPS),
	};

	if (direct.create_flags)
		direct.comp_mask |= MLX5DV_QP_INIT_ATTR_MASK_QP_CREATE_FLAGS;
	if (direct.send_ops_flags)
		direct.comp_mask |= MLX5DV_QP_INIT_ATTR_MASK_SEND_OPS_FLAGS;
	if (attributes->qp_type == IBV_QPT_DRIVER || IS_UNKNOWN(call, DV_TYPE))
		choose_dc(call, &direct);
#define OF_MLX5_QP(bit, member) LEAVE_OVER(call, direct, bit, member);
#include "harness/trace/leftovers.def"
	return mlx5dv_create_qp(context, attributes, &direct);
}

static void read_completion(const struct object *cq, BF_UNUSED bool is_received,
			    struct bf_record *completion)
{
	struct mlx5dv_clock_info clock;

	if (HAS(completion, TIMESTAMP) && HAS(completion, WALLCLOCK) &&
	    !mlx5dv_get_clock_info(cq->cq_ex->context, &clock))
		SET(completion, CONVERTED, mlx5dv_ts_to_ns(&clock, GET(completion, TIMESTAMP)));
}

static void set_dc_address(struct bf_backend *b, const struct object *qp,
			   const struct bf_record *request)
{
	struct mlx5dv_qp_ex *direct = mlx5dv_qp_ex_from_ibv_qp_ex(qp->qp_ex);

	if (HAS(request, STREAM))
		mlx5dv_wr_set_dc_addr_stream(direct, HANDLE(b, request, AH),
					     GET(request, REMOTE_QPN), bf_dc_key(request),
					     GET(request, STREAM));
	else
		mlx5dv_wr_set_dc_addr(direct, HANDLE(b, request, AH), GET(request, REMOTE_QPN),
				      bf_dc_key(request));
}

static void build_raw(BF_UNUSED struct bf_backend *b, const struct object *qp,
		      const struct bf_record *request)
{
	_Alignas(BF_WQE_SEGMENT) uint8_t wqe[BF_WQE_MAX_BYTES];

	mlx5_write_wqe(wqe, request, qp, 0);
	mlx5dv_wr_raw_wqe(mlx5dv_qp_ex_from_ibv_qp_ex(qp->qp_ex), wqe);
}

static void build_memcpy(BF_UNUSED struct bf_backend *b, const struct object *qp,
			 const struct bf_record *request)
{
	mlx5dv_wr_memcpy(mlx5dv_qp_ex_from_ibv_qp_ex(qp->qp_ex), GET(request, RKEY),
			 GET(request, TO), GET(request, LKEY), GET(request, FROM),
			 GET(request, LEN));
}

static void cancel(struct bf_backend *b, const struct bf_record *call, struct object *qp)
{
	int count = mlx5dv_qp_cancel_posted_send_wrs(mlx5dv_qp_ex_from_ibv_qp_ex(qp->qp_ex),
						     GET(call, WR_ID));

	if (!backend_returned(b, BF_MIN(count, 0)))
		SET(b->reply, COUNT, count);
	SET(b->reply, RETURNED, (int64_t)count);
}

static void reset_stream(struct bf_backend *b, const struct bf_record *call, struct object *qp)
{
	backend_returned(b, mlx5dv_dci_stream_id_reset(qp->handle, GET(call, STREAM)));
}

const struct provider backend_mlx5 = {
	.name = "mlx5",
	.open_context = open_context,
	.open = open_doorbells,
	.close = close_doorbells,
	.describe = describe,
	.witness_device = backend_mlx5_witness_device,
	.create_cq = create_cq,
	.create_qp = create_qp,
	.create_own_cq = devx_create_cq,
	.create_own_qp = devx_create_qp,
	.modify_by_command = devx_modify_qp,
	.read_completion = read_completion,
	.set_dc_address = set_dc_address,
	.build_raw = build_raw,
	.builders[BF_OP_POST_MEMCPY] = build_memcpy,
	.builders[BF_OP_POST_MKEY] = mlx5_build_mkey,
	.calls[BF_OP_CREATE_MKEY] = mlx5_create_mkey,
	.calls[BF_OP_CHECK_MKEY] = mlx5_check_mkey,
	.calls[BF_OP_CANCEL] = cancel,
	.calls[BF_OP_RESET_STREAM] = reset_stream,
	.calls[BF_OP_REG_UMEM] = devx_reg_umem,
	.calls[BF_OP_CREATE_DEVX] = devx_create,
	.calls[BF_OP_MAP_DEVX] = devx_map,
	.calls[BF_OP_FREE_QPN] = devx_free_qpn,
	.calls[BF_OP_QUERY_EQN] = devx_query_eqn,
	.calls[BF_OP_DEVX_GENERAL] = devx_general,
	.calls[BF_OP_DEVX_QUERY] = devx_command,
	.calls[BF_OP_DEVX_MODIFY] = devx_command,
	.calls[BF_OP_SUBSCRIBE_DEVX] = devx_subscribe,
	.calls[BF_OP_READ_DEVX] = devx_read,
	.calls[BF_OP_QUERY_LAG_PORT] = devx_query_lag_port,
	.calls[BF_OP_SET_LAG_PORT] = devx_set_lag_port,
	.calls[BF_OP_SET_UDP_SPORT] = devx_set_udp_sport,
	.calls[BF_OP_MAP_AH] = devx_map_ah,
#ifdef HAVE_MLX5_DEVX_EXPORT
	.calls[BF_OP_EXPORT_UAR] = devx_export_uar,
	.calls[BF_OP_REIMPORT_DEVX] = devx_reimport,
#endif
#ifdef HAVE_MLX5_DATA_DIRECT_PATH
	.calls[BF_OP_QUERY_DATA_DIRECT] = devx_query_data_direct,
#endif
};
