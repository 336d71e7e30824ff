/* Learns what a device and its library can do: from queries, and where none tells, by trying. */
#include <errno.h>
#include <string.h>

#include "config.h"
#include "harness/backend/handlers.h"
#include "src/util/library.h"

#define MOST_INLINE 4096

void backend_offer(struct bf_device *device, uint64_t features, bool condition)
{
	if (condition)
		device->features |= features;
}

static bool creates_qp(const struct probe *probe, enum ibv_qp_type type, uint32_t inline_bytes,
		       uint64_t ops)
{
	struct ibv_qp_init_attr_ex attributes = {
		.send_cq = probe->cq,
		.recv_cq = probe->cq,
		.cap = { 1, 1, 1, 1, inline_bytes },
		.qp_type = type,
		.comp_mask = IBV_QP_INIT_ATTR_PD | (ops ? IBV_QP_INIT_ATTR_SEND_OPS_FLAGS : 0),
		.pd = probe->pd,
		.send_ops_flags = ops,
	};
	struct ibv_qp *qp = ibv_create_qp_ex(probe->context, &attributes);

	return qp && !ibv_destroy_qp(qp);
}

void backend_try_inline(const struct probe *probe)
{
	uint32_t good = 0;

	for (uint32_t step = MOST_INLINE / 2; step; step /= 2)
		if (creates_qp(probe, IBV_QPT_RC, good + step, 0))
			good += step;
	SET(&probe->device->limits, MAX_INLINE, good);
}

static bool reregisters(const struct probe *probe)
{
	static uint64_t memory;
	struct ibv_mr *mr = ibv_reg_mr(probe->pd, &memory, sizeof(memory), IBV_ACCESS_LOCAL_WRITE);
	bool works = mr && !ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, 0);

	if (mr)
		ibv_dereg_mr(mr);
	return works;
}

void backend_try_features(const struct probe *probe)
{
	struct ibv_cq_init_attr_ex attributes = { .cqe = 1 };
	struct ibv_cq_ex *extended = ibv_create_cq_ex(probe->context, &attributes);
	struct bf_device *device = probe->device;

	backend_offer(device, FEATURE_BIT(CQ_EX),
		      extended && !ibv_destroy_cq(ibv_cq_ex_to_cq(extended)));
	backend_offer(device, FEATURE_BIT(UC), creates_qp(probe, IBV_QPT_UC, 0, 0));
	backend_offer(device, FEATURE_BIT(UD), creates_qp(probe, IBV_QPT_UD, 0, 0));
	backend_offer(device, FEATURE_BIT(WR_API),
		      creates_qp(probe, IBV_QPT_RC, 0, IBV_QP_EX_WITH_SEND));
#ifdef HAVE_WR_FLUSH
	backend_offer(device, FEATURE_BIT(FLUSH),
		      creates_qp(probe, IBV_QPT_RC, 0,
				 IBV_QP_EX_WITH_FLUSH | IBV_QP_EX_WITH_ATOMIC_WRITE));
#endif
	backend_offer(device, FEATURE_BIT(RESIZE_CQ),
		      !ibv_resize_cq(probe->cq, 2 * probe->cq->cqe));
	backend_offer(device, FEATURE_BIT(REREG_MR), reregisters(probe));
	backend_try_inline(probe);
}

static void read_limits(const struct ibv_device_attr *attributes, const struct side *side,
			struct bf_record *limits)
{
	bf_record_init(limits, BF_RECORD_DEVICE, 0);
	SET(limits, MAX_QP_WR, attributes->max_qp_wr);
	SET(limits, MAX_RQ_WR, attributes->max_qp_wr);
	SET(limits, MAX_SEND_SGE, attributes->max_sge);
	SET(limits, MAX_RECV_SGE, attributes->max_sge);
	SET(limits, MAX_RDMA_SGE, attributes->max_sge_rd);
	SET(limits, MAX_CQE, attributes->max_cqe);
	SET(limits, MAX_SRQ_WR, attributes->max_srq_wr);
	SET(limits, MAX_SRQ_SGE, attributes->max_srq_sge);
	SET(limits, MAX_RD_ATOMIC,
	    BF_MIN(attributes->max_qp_rd_atom, attributes->max_qp_init_rd_atom));
	SET(limits, MAX_MR_SIZE, attributes->max_mr_size);
	SET(limits, MAX_MESSAGE, side->port.max_msg_sz);
	SET(limits, MAX_RDMA, side->port.max_msg_sz);
	SET(limits, MTU_BYTES, 128U << side->port.active_mtu);
	SET(limits, MAX_DATAGRAM, GET(limits, MTU_BYTES));
	SET(limits, PORTS, attributes->phys_port_cnt);
	SET(limits, PKEYS, side->port.pkey_tbl_len);
	SET(limits, VECTORS, side->context->num_comp_vectors);
}

static void read_features(const struct ibv_device_attr_ex *extended, const struct side *side,
			  struct bf_device *device)
{
	const struct ibv_device_attr *attributes = &extended->orig_attr;
	unsigned flags = attributes->device_cap_flags;
	bool iwarp = side->context->device->transport_type == IBV_TRANSPORT_IWARP;
	bool ethernet = side->port.link_layer == IBV_LINK_LAYER_ETHERNET;

	device->features = FEATURE_BIT(RC) | FEATURE_BIT(READ) | FEATURE_BIT(WRITE) |
			   FEATURE_BIT(ASYNC_EVENTS);
	backend_offer(device, FEATURE_BIT(IWARP), iwarp);
	backend_offer(device,
		      FEATURE_BIT(IMMEDIATE) |
			      (ethernet ? FEATURE_BIT(ROCE) : FEATURE_BIT(INFINIBAND)),
		      !iwarp);
	backend_offer(device, FEATURE_BIT(CHANNEL), side->context->num_comp_vectors);
	backend_offer(device, FEATURE_BIT(ATOMIC), attributes->atomic_cap != IBV_ATOMIC_NONE);
	backend_offer(device, FEATURE_BIT(SRQ), attributes->max_srq);
	backend_offer(device, FEATURE_BIT(SRQ_RESIZE), flags & IBV_DEVICE_SRQ_RESIZE);
	backend_offer(device, FEATURE_BIT(XRC), flags & IBV_DEVICE_XRC);
	backend_offer(device, FEATURE_BIT(MW1), flags & IBV_DEVICE_MEM_WINDOW);
	backend_offer(device, FEATURE_BIT(MW2) | FEATURE_BIT(INVALIDATE),
		      flags & (IBV_DEVICE_MEM_WINDOW_TYPE_2A | IBV_DEVICE_MEM_WINDOW_TYPE_2B));
	backend_offer(device, FEATURE_BIT(TIMESTAMP), extended->completion_timestamp_mask);
	backend_offer(device, FEATURE_BIT(MULTICAST), attributes->max_mcast_grp);
	backend_offer(device, FEATURE_BIT(MODERATION), extended->cq_mod_caps.max_cq_count);
	/* libmlx5 connects the list's own QP by a LID. */
	backend_offer(device, FEATURE_BIT(TAG_MATCHING),
		      extended->tm_caps.max_num_tags && !ethernet);
	SET(&device->limits, MAX_TAGS, extended->tm_caps.max_num_tags);
	SET(&device->limits, MAX_OPS, extended->tm_caps.max_ops);
	backend_offer(device, FEATURE_BIT(RXE), !strcmp(device->provider, "rxe"));
	backend_offer(device, FEATURE_BIT(SIW), !strcmp(device->provider, "siw"));
}

static int describe(struct devices *devices, const struct side *side, struct bf_device *device,
		    struct bf_error *error)
{
	struct probe probe = { .devices = devices, .context = side->context, .device = device };
	struct ibv_device_attr_ex attributes = { 0 };
	int result = ibv_query_device_ex(side->context, NULL, &attributes);

	snprintf(device->name, sizeof(device->name), "%s",
		 ibv_get_device_name(side->context->device));
	if (result)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "cannot query %s: %s", device->name,
			       strerror(result));
	snprintf(device->firmware, sizeof(device->firmware), "%s", attributes.orig_attr.fw_ver);
	snprintf(device->provider, sizeof(device->provider), "%s", side->provider_name);
	snprintf(device->library, sizeof(device->library), "%s", bf_library_version());
	read_limits(&attributes.orig_attr, side, &device->limits);
	read_features(&attributes, side, device);
	devices->info.max_qps =
		BF_MIN(devices->info.max_qps ?: UINT32_MAX, (uint32_t)attributes.orig_attr.max_qp);
	SET(&device->limits, PORT, devices->target.port);
	probe.pd = ibv_alloc_pd(side->context);
	probe.cq = probe.pd ? ibv_create_cq(side->context, 16, NULL, NULL, 0) : NULL;
	if (probe.cq) {
		side->provider->describe(&probe);
		backend_describe_memory(&probe, &attributes);
		backend_describe_counters(&probe);
		ibv_destroy_cq(probe.cq);
	} else {
		result = bf_fail(
			error, BF_EXIT_ENVIRONMENT,
			"cannot create a PD and a CQ on %s: %s. If `ulimit -l` is low, raise it",
			device->name, strerror(errno));
	}
	if (probe.pd)
		ibv_dealloc_pd(probe.pd);
	return result;
}

static void keep_common(struct bf_device *device, const struct bf_device *other)
{
	device->features &= other->features;
	for (enum bf_field field = 0; field < BF_FIELD_COUNT; field++)
		if (bf_has(&device->limits, field) && field != BF_F_PKEY_INDEX)
			bf_set(&device->limits, field,
			       BF_MIN(device->limits.values[field], bf_get(&other->limits, field)));
}

static void describe_alone(struct bf_own_device *own, const struct bf_device *device)
{
	snprintf(own->provider, sizeof(own->provider), "%s", device->provider);
	own->features = device->features;
	own->limits = device->limits;
}

void backend_narrow_to_far_end(struct devices *devices)
{
	const struct bf_backend_info *far = &devices->far.info;
	struct bf_backend_info *info = &devices->info;

	if (!far->device.name[0])
		return;
	keep_common(&info->device, &far->device);
	describe_alone(&info->device.own, &devices->alone.device);
	describe_alone(&info->device.far.own, &far->device);
	info->srd_rnr_retry &= far->srd_rnr_retry;
	info->max_qps = BF_MIN(info->max_qps, far->max_qps);
	info->device.features &= ~(FEATURE_BIT(LOOPBACK) | FEATURE_BIT(FAULTS));
	/* A virtual NIC's groups end with its process. */
	if (devices->target.like_hardware)
		info->device.features &= ~FEATURE_BIT(MULTICAST);
}

int backend_describe_devices(struct devices *devices, struct bf_error *error)
{
	struct bf_device *device = &devices->info.device, peer;
	int pkey_index = backend_choose_pkey(devices, error);

	if (pkey_index < 0 || describe(devices, &devices->sides[BF_SIDE_LOCAL], device, error))
		return -1;
	if (devices->target.peer_device) {
		if (describe(devices, &devices->sides[BF_SIDE_PEER], &peer, error))
			return -1;
		keep_common(device, &peer);
	}
	SET(&device->limits, PKEY_INDEX, pkey_index);
	backend_offer(device, FEATURE_BIT(LOOPBACK), !devices->target.peer_device);
	backend_offer(device, FEATURE_BIT(VIRTUAL), devices->is_virtual);
	backend_offer(device, FEATURE_BIT(MODEL), devices->is_virtual || devices->function >= 0);
	backend_offer(device, FEATURE_BIT(FAULTS),
		      devices->function >= 0 && devices->target.exclusive &&
			      !devices->target.peer_device);
	backend_offer(device, FEATURE_BIT(EXCLUSIVE), devices->target.exclusive);
	devices->alone = devices->info;
	backend_narrow_to_far_end(devices);
	return 0;
}
