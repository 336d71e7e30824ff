/* Learns what a device and its library can do: from queries, and where none tells, by trying. */
#include "harness/executor/internal.h"

#include <dlfcn.h>
#include <infiniband/efadv.h>
#include <stdlib.h>

#include "config.h"
#include "src/util/library.h"

#define BIT_OF(name) BF_BIT(BF_HAS_##name)
#define MOST_INLINE 4096
/* Older headers lack these capabilities, and then their libraries do too. */
#ifndef HAVE_EFA_RDMA_WRITE
#define EFADV_DEVICE_ATTR_CAPS_RDMA_WRITE 0
#endif
#ifndef HAVE_EFA_UNSOLICITED_WRITE_RECV
#define EFADV_DEVICE_ATTR_CAPS_UNSOLICITED_WRITE_RECV 0
#endif

struct probe {
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct bf_device *device;
};

static void offer(struct bf_device *device, uint64_t features, bool condition)
{
	if (condition)
		device->features |= features;
}

/* A provider's file is libNAME.so or libNAME-rdmavN.so. */
static void name_provider(struct ibv_context *context, struct bf_device *device)
{
	Dl_info info;
	const char *file =
		dladdr((void *)context->ops.poll_cq, &info) ? basename(info.dli_fname) : "";

	file = strncmp(file, "lib", 3) == 0 ? file + 3 : "unknown";
	snprintf(device->provider, sizeof(device->provider), "%.*s", (int)strcspn(file, "-."),
		 file);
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

static uint32_t largest_inline(const struct probe *probe)
{
	uint32_t good = 0;

	for (uint32_t step = MOST_INLINE / 2; step; step /= 2)
		if (creates_qp(probe, IBV_QPT_RC, good + step, 0))
			good += step;
	return good;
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

static void try_generic(const struct probe *probe)
{
	struct ibv_cq_init_attr_ex attributes = { .cqe = 1 };
	struct ibv_cq_ex *extended = ibv_create_cq_ex(probe->context, &attributes);
	struct bf_device *device = probe->device;

	offer(device, BIT_OF(CQ_EX), extended && !ibv_destroy_cq(ibv_cq_ex_to_cq(extended)));
	offer(device, BIT_OF(UC), creates_qp(probe, IBV_QPT_UC, 0, 0));
	offer(device, BIT_OF(UD), creates_qp(probe, IBV_QPT_UD, 0, 0));
	offer(device, BIT_OF(WR_API), creates_qp(probe, IBV_QPT_RC, 0, IBV_QP_EX_WITH_SEND));
	offer(device, BIT_OF(RESIZE_CQ), !ibv_resize_cq(probe->cq, 2 * probe->cq->cqe));
	offer(device, BIT_OF(REREG_MR), reregisters(probe));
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

/* What every mlx5 has is not tried, so that a library which breaks it is found and not skipped. */
static void describe_mlx5(const struct link *link, const struct probe *probe)
{
	struct mlx5dv_context direct = {
		.comp_mask = MLX5DV_CONTEXT_MASK_SIGNATURE_OFFLOAD |
			     MLX5DV_CONTEXT_MASK_WR_MEMCPY_LENGTH,
	};
	const char *scatter = getenv("MLX5_SCATTER_TO_CQE");
	struct bf_device *device = probe->device;

	if (mlx5dv_query_device(probe->context, &direct))
		direct.comp_mask = 0;
	device->features |= BIT_OF(MLX5) | BIT_OF(UC) | BIT_OF(UD) | BIT_OF(WR_API) |
			    BIT_OF(CQ_EX) | BIT_OF(RESIZE_CQ) | BIT_OF(REREG_MR) |
			    BIT_OF(PARENT_DOMAIN) | BIT_OF(RAW_WQE);
	offer(device, BIT_OF(SCATTER_TO_CQE), !scatter || strcmp(scatter, "0") != 0);
	offer(device, BIT_OF(DC), has_dc(probe));
	offer(device, BIT_OF(DEVX) | BIT_OF(MKEY) | BIT_OF(INVALIDATE), link->has_devx);
	offer(device, BIT_OF(SIGNATURE), link->has_devx && direct.sig_caps.block_prot);
	offer(device, BIT_OF(MEMCPY), direct.max_wr_memcpy_length);
	SET(&device->limits, MAX_MEMCPY, direct.max_wr_memcpy_length);
}

static void describe_efa(struct link *link, const struct probe *probe)
{
	struct efadv_device_attr direct = { 0 };
	struct bf_device *device = probe->device;
	struct bf_record *limits = &device->limits;

	efadv_query_device(probe->context, &direct, sizeof(direct));
	device->features = (device->features & BIT_OF(CHANNEL)) | BIT_OF(EFA) | BIT_OF(SRD) |
			   BIT_OF(UD) | BIT_OF(IMMEDIATE) | BIT_OF(WR_API) | BIT_OF(CQ_EX);
	offer(device, BIT_OF(READ), direct.device_caps & EFADV_DEVICE_ATTR_CAPS_RDMA_READ);
	offer(device, BIT_OF(WRITE), direct.device_caps & EFADV_DEVICE_ATTR_CAPS_RDMA_WRITE);
	offer(device, BIT_OF(UNSOLICITED),
	      direct.device_caps & EFADV_DEVICE_ATTR_CAPS_UNSOLICITED_WRITE_RECV);
	link->srd_rnr_retry = direct.device_caps & EFADV_DEVICE_ATTR_CAPS_RNR_RETRY;
	SET(limits, MAX_QP_WR, direct.max_sq_wr);
	SET(limits, MAX_RQ_WR, direct.max_rq_wr);
	SET(limits, MAX_SEND_SGE, direct.max_sq_sge);
	SET(limits, MAX_RECV_SGE, direct.max_rq_sge);
	SET(limits, MAX_INLINE, direct.inline_buf_size);
	SET(limits, MAX_RDMA, direct.max_rdma_size);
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

	device->features = BIT_OF(RC) | BIT_OF(READ) | BIT_OF(WRITE) | BIT_OF(ASYNC_EVENTS);
	offer(device, BIT_OF(IWARP), iwarp);
	offer(device, BIT_OF(IMMEDIATE) | (ethernet ? BIT_OF(ROCE) : BIT_OF(INFINIBAND)), !iwarp);
	offer(device, BIT_OF(CHANNEL), side->context->num_comp_vectors);
	offer(device, BIT_OF(ATOMIC), attributes->atomic_cap != IBV_ATOMIC_NONE);
	offer(device, BIT_OF(SRQ), attributes->max_srq);
	offer(device, BIT_OF(SRQ_RESIZE), flags & IBV_DEVICE_SRQ_RESIZE);
	offer(device, BIT_OF(XRC), flags & IBV_DEVICE_XRC);
	offer(device, BIT_OF(MW1), flags & IBV_DEVICE_MEM_WINDOW);
	offer(device, BIT_OF(MW2) | BIT_OF(INVALIDATE),
	      flags & (IBV_DEVICE_MEM_WINDOW_TYPE_2A | IBV_DEVICE_MEM_WINDOW_TYPE_2B));
	offer(device, BIT_OF(TIMESTAMP), extended->completion_timestamp_mask);
	offer(device, BIT_OF(RXE), !strcmp(device->provider, "rxe"));
	offer(device, BIT_OF(SIW), !strcmp(device->provider, "siw"));
}

static void try_provider(struct link *link, const struct probe *probe)
{
	if (!strcmp(probe->device->provider, "efa")) {
		describe_efa(link, probe);
		return;
	}
	if (!strcmp(probe->device->provider, "mlx5"))
		describe_mlx5(link, probe);
	else
		try_generic(probe);
	SET(&probe->device->limits, MAX_INLINE, largest_inline(probe));
}

static int describe(struct link *link, const struct side *side, struct bf_device *device,
		    struct bf_error *error)
{
	struct probe probe = { .context = side->context, .device = device };
	struct ibv_device_attr_ex attributes = { 0 };
	int result = ibv_query_device_ex(side->context, NULL, &attributes);

	snprintf(device->name, sizeof(device->name), "%s",
		 ibv_get_device_name(side->context->device));
	if (result)
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "cannot query %s: %s", device->name,
			       strerror(result));
	snprintf(device->firmware, sizeof(device->firmware), "%s", attributes.orig_attr.fw_ver);
	name_provider(side->context, device);
	snprintf(device->library, sizeof(device->library), "%s", bf_library_version());
	read_limits(&attributes.orig_attr, side, &device->limits);
	read_features(&attributes, side, device);
	SET(&device->limits, PORT, link->port);
	probe.pd = ibv_alloc_pd(side->context);
	probe.cq = probe.pd ? ibv_create_cq(side->context, 16, NULL, NULL, 0) : NULL;
	if (probe.cq) {
		try_provider(link, &probe);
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

int exec_describe_devices(struct link *link, struct bf_error *error)
{
	struct bf_device *device = &link->device, peer;

	if (describe(link, &link->sides[BF_SIDE_LOCAL], device, error))
		return -1;
	if (link->target.peer_device) {
		if (describe(link, &link->sides[BF_SIDE_PEER], &peer, error))
			return -1;
		if (strcmp(device->provider, peer.provider) != 0)
			return bf_fail(error, BF_EXIT_USAGE,
				       "%s is driven by %s and %s by %s; a run judges one provider",
				       device->name, device->provider, peer.name, peer.provider);
		device->features &= peer.features;
		for (enum bf_field field = 0; field < BF_FIELD_COUNT; field++)
			if (bf_has(&device->limits, field))
				bf_set(&device->limits, field,
				       BF_MIN(device->limits.values[field],
					      bf_get(&peer.limits, field)));
	}
	offer(device, BIT_OF(LOOPBACK), !link->target.peer_device);
	offer(device, BIT_OF(VIRTUAL), link->is_virtual);
	offer(device, BIT_OF(EXCLUSIVE), link->target.exclusive);
	return 0;
}
