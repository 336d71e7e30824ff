/* The kernel's part in making and changing mlx5's queues. Their rings are the library's memory. */
#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/device/mlx5/rings.h"
#include "src/vnic/device/mlx5/tag_list.h"
#include "src/vnic/device/tags.h"
#include "src/vnic/device/transport.h"
#include "src/vnic/shim/bus.h"
#include "src/vnic/shim/mlx5/mlx5.h"
#include "src/vnic/shim/told.h"
#include "src/vnic/shim/uverbs/transitions.h"

#define SCATTER_FLAGS (MLX5_QP_FLAG_SCATTER_CQE | MLX5_QP_FLAG_ALLOW_SCATTER_CQE)
#define DC_FLAGS (MLX5_QP_FLAG_TYPE_DCT | MLX5_QP_FLAG_TYPE_DCI)
#define QP_FLAGS                                                                                   \
	(MLX5_QP_FLAG_SIGNATURE | MLX5_QP_FLAG_UAR_PAGE_INDEX | MLX5_QP_FLAG_BFREG_INDEX |         \
	 MLX5_QP_FLAG_DCI_STREAM | SCATTER_FLAGS | DC_FLAGS)
#define CREATE_FLAGS                                                                               \
	(IB_UVERBS_QP_CREATE_BLOCK_MULTICAST_LOOPBACK | IB_UVERBS_QP_CREATE_PCI_WRITE_END_PADDING)
#define CQ_FLAGS                                                                                   \
	(MLX5_IB_CREATE_CQ_FLAGS_CQE_128B_PAD | MLX5_IB_CREATE_CQ_FLAGS_UAR_PAGE_INDEX |           \
	 MLX5_IB_CREATE_CQ_FLAGS_REAL_TIME_TS)
#define COMPRESSION_FORMATS                                                                        \
	(MLX5_IB_CQE_RES_FORMAT_HASH | MLX5_IB_CQE_RES_FORMAT_CSUM |                               \
	 MLX5_IB_CQE_RES_FORMAT_CSUM_STRIDX)
#define MAX_COMPRESSED_CQES 64
#define MAX_RATE IBV_RATE_1200_GBPS
#define ARM_SEQUENCE_SHIFT 28
/* Older headers lack these two. */
#define CAN_PLACE_OUT_OF_ORDER (1U << 4)
#define PLACES_OUT_OF_ORDER 1U

void bf_mlx5_describe_queues(struct mlx5_ib_query_device_resp *response)
{
	response->flags |= MLX5_IB_QUERY_DEV_RESP_FLAGS_CQE_128B_COMP |
			   MLX5_IB_QUERY_DEV_RESP_FLAGS_CQE_128B_PAD |
			   MLX5_IB_QUERY_DEV_RESP_PACKET_BASED_CREDIT_MODE |
			   MLX5_IB_QUERY_DEV_RESP_FLAGS_SCAT2CQE_DCT | CAN_PLACE_OUT_OF_ORDER;
	response->cqe_comp_caps =
		(struct mlx5_ib_cqe_comp_caps){ MAX_COMPRESSED_CQES, COMPRESSION_FORMATS };
	response->dci_streams_caps =
		(struct mlx5_ib_dci_streams_caps){ MLX5_LOG_MAX_STREAMS,
						   NIC_LOG_MAX_FAILED_STREAMS };
}

/* The library arms a CQ in its doorbell record, and then in a register that it shares. */
static uint32_t *arming_word(const struct nic_object *cq)
{
	return (uint32_t *)(uintptr_t)((const struct mlx5_cq *)cq->data)->record + 1;
}

/* Only CQs have one. The device finds WQEs by their doorbell records. */
bool bf_mlx5_doorbell(struct shim_handle *cq, enum nic_doorbell which BF_UNUSED, uint32_t *value)
{
	uint32_t word = bf_shim_load(arming_word(cq->object));

	if (word == MLX5_NOT_ARMED ||
	    !bf_shim_replace(arming_word(cq->object), word, MLX5_NOT_ARMED))
		return false;
	*value = be32toh(word);
	bf_shim_check_arm_sequence(cq, *value >> ARM_SEQUENCE_SHIFT);
	return true;
}

void bf_mlx5_connect_clock(struct nic_object *cq)
{
	const struct shim_handle *handle = bf_shim_handle(cq);
	const struct shim_context *context = handle->context;

	if (context->clock &&
	    ((handle->cq_flags & IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION) || bf_shim.free_running))
		((struct mlx5_cq *)cq->data)->clock = context->clock;
}

/* Shows the device a UAR's page and returns its number; or 0, as a running program races with it.
 */
static uint32_t watch_uar(const struct nic_device *device, uint32_t number)
{
	struct nic_object *uar = bf_mlx5_other(device, MLX5_ROLE_UAR, number);

	if (!uar || !bf_shim_handle(uar)->pages[0] || bf_shim.free_running)
		return 0;
	((struct mlx5_other *)uar->data)->address =
		bf_shim_pages_address(bf_shim_handle(uar)->pages[0], 0);
	return number;
}

/* A ring has one entry more than it holds. */
static uint32_t ring_size(uint32_t entries)
{
	return BF_BIT(bf_nic_order(entries + 1));
}

/* A device may always leave CQEs uncompressed, and libmlx5 can poll no others. */
static bool compression_is_legal(const struct mlx5_ib_create_cq *request)
{
	return !request->cqe_comp_en || (__builtin_popcount(request->cqe_comp_res_format) == 1 &&
					 (request->cqe_comp_res_format & COMPRESSION_FORMATS));
}

int bf_mlx5_create_cq(struct shim_call *call, struct nic_cq *cq)
{
	struct mlx5_ib_create_cq_resp response = { .cqn = cq->object.number };
	struct mlx5_ib_create_cq request;

	SHIM_DRIVER_REQUEST(call, request);
	bf_shim_tell("cq_vendor_flags", request.flags);
	bf_shim_tell("cqe_size", request.cqe_size);
	bf_shim_tell("compression", request.cqe_comp_en ? request.cqe_comp_res_format : 0);
	if (cq->entries >= BF_BIT(MLX5_LOG_MAX_CQ_SIZE) || !request.buf_addr || !request.db_addr ||
	    (request.cqe_size != 64 && request.cqe_size != 128) || (request.flags & ~CQ_FLAGS) ||
	    !compression_is_legal(&request))
		return EINVAL;
	if ((request.flags & MLX5_IB_CREATE_CQ_FLAGS_CQE_128B_PAD) && request.cqe_size != 128)
		return EOPNOTSUPP;
	if (!bf_mlx5_start_cq(cq, request.buf_addr, request.db_addr, ring_size(cq->entries),
			      request.cqe_size))
		return EINVAL;
	((struct mlx5_cq *)cq->object.data)->ignores_overrun =
		bf_shim_handle(cq)->cq_flags & IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN;
	if (request.flags & MLX5_IB_CREATE_CQ_FLAGS_UAR_PAGE_INDEX)
		((struct mlx5_cq *)cq->object.data)->uar =
			watch_uar(call->device, request.uar_page_index);
	bf_mlx5_connect_clock(&cq->object);
	/* An arm shows as a change of the word. */
	if (cq->has_interrupt)
		bf_shim_store(arming_word(&cq->object), MLX5_NOT_ARMED);
	SHIM_DRIVER_RESPOND(call, response);
	return 0;
}

int bf_mlx5_modify_cq_size(struct shim_call *call, struct nic_cq *cq, uint32_t entries)
{
	struct mlx5_ib_resize_cq request;

	SHIM_DRIVER_REQUEST(call, request);
	if (!entries || entries >= BF_BIT(MLX5_LOG_MAX_CQ_SIZE) || !request.buf_addr ||
	    request.cqe_size != ((const struct mlx5_cq *)cq->object.data)->entry_size)
		return EINVAL;
	if (ring_size(entries) == cq->entries + 1)
		return 0;
	return bf_mlx5_resize_cq(cq, request.buf_addr, ring_size(entries)) ? 0 : EINVAL;
}

/* A list has at least one place more than it has tags. */
static int start_tags(const struct shim_call *call, struct nic_srq *srq)
{
	uint32_t count = bf_shim_input_number(call, UVERBS_ATTR_CREATE_SRQ_MAX_NUM_TAGS, 0);
	uint32_t limit = call->device->attributes.tm_caps.max_num_tags;

	bf_shim_tell("max_tags", count);
	if (!limit || count > limit)
		return EINVAL;
	return bf_nic_start_tags(srq, ring_size(count)) ? 0 : ENOMEM;
}

int bf_mlx5_create_srq(struct shim_call *call, struct nic_srq *srq)
{
	struct mlx5_ib_create_srq_resp response = { .srqn = srq->object.number };
	struct mlx5_srq *mlx5 = srq->object.data;
	struct mlx5_ib_create_srq request;

	SHIM_DRIVER_REQUEST(call, request);
	if (srq->max_wr >= BF_BIT(MLX5_LOG_MAX_QUEUE) ||
	    srq->max_sge > MLX5_MAX_RECEIVE_WQE / MLX5_SEGMENT || !request.buf_addr ||
	    !request.db_addr ||
	    !bf_mlx5_start_srq(srq, request.buf_addr, request.db_addr, ring_size(srq->max_wr),
			       ring_size(BF_MAX(srq->max_sge, 1)) * MLX5_SEGMENT))
		return EINVAL;
	srq->limit = 0;
	mlx5->user_index = request.uidx;
	bf_shim_tell("srq_vendor_flags", request.flags);
	SHIM_DRIVER_RESPOND(call, response);
	return srq->cq && !srq->xrcd ? start_tags(call, srq) : 0;
}

int bf_mlx5_modify_srq(struct nic_srq *srq, const struct ib_uverbs_modify_srq *request)
{
	bool is_too_high = (request->attr_mask & IBV_SRQ_LIMIT) && request->srq_limit > srq->max_wr;

	return is_too_high || (request->attr_mask & IBV_SRQ_MAX_WR) ? EINVAL : 0;
}

static void choose_scatter(struct nic_qp *qp, uint32_t flags)
{
	struct mlx5_qp *mlx5 = qp->object.data;

	if (!(flags & MLX5_QP_FLAG_SCATTER_CQE))
		return;
	if (qp->transport == NIC_RC || qp->transport == NIC_UC)
		bf_mlx5_scatter_receives(qp, bf_mlx5_scatter_room(qp->receive_cq));
	if (qp->transport == NIC_DC_TARGET &&
	    bf_mlx5_scatter_room(qp->receive_cq) == NIC_MAX_SCATTER)
		bf_mlx5_scatter_receives(qp, NIC_MAX_SCATTER);
	if ((qp->transport == NIC_RC || qp->transport == NIC_DC_SEND) &&
	    (bf_shim_handle(qp)->qp.signal_all || (flags & MLX5_QP_FLAG_ALLOW_SCATTER_CQE)))
		mlx5->response_scatter = bf_mlx5_scatter_room(qp->send_cq);
}

static int choose_dc(struct nic_qp *qp, const struct mlx5_ib_create_qp *request)
{
	uint32_t role = request->flags & DC_FLAGS;

	if (bf_shim_handle(qp)->qp.type != IBV_QPT_DRIVER)
		return role ? EINVAL : 0;
	qp->transport = role == MLX5_QP_FLAG_TYPE_DCT ? NIC_DC_TARGET : NIC_DC_SEND;
	qp->dc_key = request->access_key;
	if (role == MLX5_QP_FLAG_TYPE_DCT)
		return qp->srq ? 0 : EINVAL;
	return role == MLX5_QP_FLAG_TYPE_DCI ? 0 : EINVAL;
}

static int choose_streams(struct nic_qp *qp, const struct mlx5_ib_create_qp *request)
{
	const struct mlx5_ib_create_qp_dci_streams *streams = &request->dci_streams;

	if (qp->transport != NIC_DC_SEND || !(request->flags & MLX5_QP_FLAG_DCI_STREAM))
		return 0;
	bf_shim_tell("log_streams", streams->log_num_concurent);
	bf_shim_tell("log_errored", streams->log_num_errored);
	if (streams->log_num_concurent > MLX5_LOG_MAX_STREAMS ||
	    streams->log_num_errored > NIC_LOG_MAX_FAILED_STREAMS)
		return EINVAL;
	qp->streams.limit = BF_BIT(streams->log_num_errored);
	return 0;
}

static int check_options(const struct nic_qp *qp, uint32_t flags)
{
	uint32_t create_flags = bf_shim_handle(qp)->qp.create_flags;
	bool is_target = qp->transport == NIC_DC_TARGET;

	if (qp->transport == NIC_RC)
		flags &= ~MLX5_QP_FLAG_PACKET_BASED_CREDIT_MODE;
	if ((flags & ~QP_FLAGS) || (is_target && create_flags) ||
	    (qp->srq && qp->srq->tags && qp->transport != NIC_RC && !is_target))
		return EINVAL;
	return create_flags & ~CREATE_FLAGS ? EOPNOTSUPP : 0;
}

static int take_rings(struct nic_qp *qp, const struct mlx5_ib_create_qp *request)
{
	struct ibv_qp_cap *cap = &bf_shim_handle(qp)->qp.cap;
	struct mlx5_rings rings = {
		.receive_ring = request->buf_addr,
		.record = request->db_addr,
		.send_blocks = request->sq_wqe_count,
		.has_wqe_signatures = request->flags & MLX5_QP_FLAG_SIGNATURE,
	};
	size_t size;

	if (cap->max_recv_wr > BF_BIT(MLX5_LOG_MAX_QUEUE) || !request->db_addr)
		return EINVAL;
	cap->max_recv_sge = 0;
	if (!qp->srq && qp->transport != NIC_XRC_SEND && cap->max_recv_wr) {
		if (request->rq_wqe_shift < bf_nic_order(MLX5_SEGMENT) ||
		    request->rq_wqe_shift > bf_nic_order(MLX5_MAX_RECEIVE_WQE))
			return EINVAL;
		rings.receive_depth = request->rq_wqe_count;
		rings.receive_stride = BF_BIT(request->rq_wqe_shift);
		cap->max_recv_sge = rings.receive_stride / MLX5_SEGMENT - rings.has_wqe_signatures;
	}
	cap->max_recv_wr = rings.receive_depth;
	size = rings.receive_depth * rings.receive_stride;
	rings.send_ring = rings.receive_ring + size;
	size += rings.send_blocks * MLX5_SEND_WQE_BB;
	/*
	 * The library pads its rings, where AddressSanitizer cannot see an overrun: to a whole
	 * page, unless the program brings an allocator of its own, as only somebody else's may.
	 */
	rings.is_padded = !bf_shim.free_running &&
			  size + MLX5_GUARD_SIZE <= bf_nic_round_up(size, bf_nic.page_size);
	if (rings.send_blocks && (request->flags & MLX5_QP_FLAG_UAR_PAGE_INDEX))
		((struct mlx5_qp *)qp->object.data)->uar =
			watch_uar(qp->object.device, request->bfreg_index);
	return bf_mlx5_start_qp(qp, &rings) ? 0 : EINVAL;
}

int bf_mlx5_create_qp(struct shim_call *call, struct nic_qp *qp)
{
	/* This value tells the library that it chose the UAR itself. */
	struct mlx5_ib_create_qp_resp response = { .bfreg_index = BF_BIT(31) };
	struct mlx5_qp *mlx5 = qp->object.data;
	struct mlx5_ib_create_qp request;
	int error;

	SHIM_DRIVER_REQUEST(call, request);
	bf_shim_tell("vendor_flags", request.flags);
	error = choose_dc(qp, &request);
	if (!error)
		error = check_options(qp, request.flags);
	if (!error)
		error = choose_streams(qp, &request);
	if (!error && qp->transport != NIC_DC_TARGET && qp->transport != NIC_XRC_TARGET)
		error = take_rings(qp, &request);
	if (error)
		return error;
	mlx5->user_index = request.uidx;
	mlx5->max_message = BF_BIT(MLX5_LOG_MAX_MESSAGE);
	mlx5->connection_options = request.ece_options ? MLX5_CONNECTION_OPTIONS : 0;
	/* A DC target is not made until it goes to RTR. */
	if (qp->transport != NIC_DC_TARGET)
		response.ece_options = mlx5->connection_options;
	choose_scatter(qp, request.flags);
	SHIM_DRIVER_RESPOND(call, response);
	return 0;
}

static bool rate_is_legal(uint8_t rate)
{
	return !rate || (rate >= IBV_RATE_2_5_GBPS && rate <= MAX_RATE);
}

static bool values_are_legal(const struct nic_device *device,
			     const struct ib_uverbs_modify_qp *request)
{
	uint32_t mask = request->attr_mask;

	return bf_shim_values_are_legal(device, request, IBV_MTU_4096) &&
	       !((mask & IBV_QP_AV) && !rate_is_legal(request->dest.static_rate)) &&
	       !((mask & IBV_QP_ALT_PATH) && !rate_is_legal(request->alt_dest.static_rate));
}

/* The driver goes down the list of rates until it meets one that the device has a code for. */
static uint8_t supported_rate(uint8_t rate)
{
	const uint64_t rates = (BF_BIT(IBV_RATE_120_GBPS + 1) - 1) | BF_BIT(IBV_RATE_56_GBPS) |
			       BF_BIT(IBV_RATE_25_GBPS) | BF_BIT(IBV_RATE_100_GBPS) |
			       BF_BIT(IBV_RATE_200_GBPS) | BF_BIT(IBV_RATE_50_GBPS) |
			       BF_BIT(IBV_RATE_400_GBPS);

	if (rate >= IBV_RATE_800_GBPS)
		return IBV_RATE_MAX;
	while (!(rates & BF_BIT(rate)))
		rate--;
	return rate;
}

/* Leaves what the device's context has room for. On RoCE the LID's place holds the UDP port. */
static void fit_path(const struct nic_device *device, struct ib_uverbs_qp_dest *path)
{
	if (!path->is_global)
		*path = (struct ib_uverbs_qp_dest){ .dlid = path->dlid,
						    .sl = path->sl,
						    .src_path_bits = path->src_path_bits,
						    .static_rate = path->static_rate,
						    .port_num = path->port_num };
	path->is_global = !!path->is_global;
	path->flow_label &= IB_GRH_FLOWLABEL_MASK;
	path->sl &= 0xf;
	path->src_path_bits &= 0x7f;
	path->static_rate = supported_rate(path->static_rate);
	if (device->is_roce) {
		path->dlid =
			path->sgid_index % 2 ? ibv_flow_label_to_udp_sport(path->flow_label) : 0;
		path->sl = path->src_path_bits = 0;
	}
}

/* Its headers differ between versions. */
struct modify_request {
	uint32_t mask;
	struct mlx5_ib_burst_info burst;
	uint32_t connection_options;
};

static int read_modify_request(const struct shim_call *call, struct modify_request *request)
{
	size_t size = SHIM_DRIVER_REQUEST(call, *request);

	if (!size)
		return 0;
	bf_shim_tell("modify_flags", request->mask);
	bf_shim_tell("max_burst", request->burst.max_burst_sz);
	bf_shim_tell("packet_size", request->burst.typical_pkt_sz);
	bf_shim_tell("ece", request->connection_options);
	if (size < sizeof(*request))
		return EINVAL;
	return (request->mask & ~PLACES_OUT_OF_ORDER) || request->burst.reserved ? EOPNOTSUPP : 0;
}

int bf_mlx5_modify_qp(struct shim_call *call, struct nic_qp *qp,
		      struct ib_uverbs_modify_qp *request)
{
	struct mlx5_ib_modify_qp_resp response = { sizeof(response), qp->object.number, 0, 0 };
	enum ibv_qp_state from = request->cur_qp_state, to = request->qp_state;
	struct mlx5_qp *mlx5 = qp->object.data;
	struct modify_request own;
	int error = read_modify_request(call, &own);

	if (error)
		return error;
	if (!bf_shim_transition_is_legal(qp->transport, from, to, request->attr_mask) ||
	    !values_are_legal(call->device, request))
		return EINVAL;
	/* The driver has no command that enters SQD. */
	if (to == IBV_QPS_SQD || !bf_shim_firmware_takes(qp, request))
		return EINVAL;
	/* Each change is a command, whether or not the mask names the state. */
	request->attr_mask |= IBV_QP_STATE;
	fit_path(call->device, &request->dest);
	fit_path(call->device, &request->alt_dest);
	if (own.connection_options)
		mlx5->connection_options = own.connection_options & MLX5_CONNECTION_OPTIONS;
	response.ece_options = mlx5->connection_options;
	SHIM_DRIVER_RESPOND(call, response);
	return 0;
}

int bf_mlx5_query_qp(struct nic_qp *qp, uint32_t mask, struct ib_uverbs_query_qp_resp *response)
{
	const uint32_t of_target = IBV_QP_STATE | IBV_QP_ACCESS_FLAGS | IBV_QP_PORT |
				   IBV_QP_MIN_RNR_TIMER | IBV_QP_AV | IBV_QP_PATH_MTU |
				   IBV_QP_PKEY_INDEX;

	if (qp->transport == NIC_DC_TARGET)
		return (mask & ~of_target) || qp->state != IBV_QPS_RTR ? EINVAL : 0;
	/* This is how the kernel learns that the device has changed the state. */
	bf_shim_handle(qp)->qp.known_state = qp->state;
	response->max_rd_atomic = BF_BIT(bf_nic_order(response->max_rd_atomic));
	response->max_dest_rd_atomic = BF_BIT(bf_nic_order(response->max_dest_rd_atomic));
	response->qp_access_flags &= ~IBV_ACCESS_LOCAL_WRITE;
	if (!bf_nic_rules[qp->transport].is_connected && qp->transport != NIC_XRC_TARGET)
		response->dest = (struct ib_uverbs_qp_dest){ 0 };
	/* The library knows the send queue's caps, and fills them in. */
	response->max_send_wr = 0;
	response->max_send_sge = 0;
	response->max_inline_data = 0;
	return 0;
}
