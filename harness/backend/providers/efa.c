/* EFA: SRD QPs, and the CQs and readers of efadv. */
#include <errno.h>
#include <infiniband/efadv.h>

#include "config.h"
#include "harness/backend/providers/efa_queues.h"

/* Older headers lack these capabilities, and then their libraries do too. */
#ifndef HAVE_EFA_RDMA_WRITE
#define EFADV_DEVICE_ATTR_CAPS_RDMA_WRITE 0
#endif
#ifndef HAVE_EFA_UNSOLICITED_WRITE_RECV
#define EFADV_DEVICE_ATTR_CAPS_UNSOLICITED_WRITE_RECV 0
#endif

/* A device with no event queues reports a vector all the same. Other failures are the sweep's. */
static bool lacks_event_queues(const struct probe *probe)
{
	struct ibv_comp_channel *channel = ibv_create_comp_channel(probe->context);
	struct ibv_cq *cq = channel ? ibv_create_cq(probe->context, 1, NULL, channel, 0) : NULL;
	bool lacks = !cq && errno == EOPNOTSUPP;

	if (cq)
		ibv_destroy_cq(cq);
	if (channel)
		ibv_destroy_comp_channel(channel);
	return lacks;
}

static void describe(const struct probe *probe)
{
	struct efadv_device_attr direct = { 0 };
	struct bf_device *device = probe->device;
	struct bf_record *limits = &device->limits;

	efadv_query_device(probe->context, &direct, sizeof(direct));
	device->features = FEATURE_BIT(EFA) | FEATURE_BIT(SRD) | FEATURE_BIT(UD) |
			   FEATURE_BIT(IMMEDIATE) | FEATURE_BIT(WR_API) | FEATURE_BIT(CQ_EX);
	backend_offer(device, FEATURE_BIT(CHANNEL), !lacks_event_queues(probe));
	backend_offer(device, FEATURE_BIT(READ),
		      direct.device_caps & EFADV_DEVICE_ATTR_CAPS_RDMA_READ);
	backend_offer(device, FEATURE_BIT(WRITE),
		      direct.device_caps & EFADV_DEVICE_ATTR_CAPS_RDMA_WRITE);
	backend_offer(device, FEATURE_BIT(UNSOLICITED),
		      direct.device_caps & EFADV_DEVICE_ATTR_CAPS_UNSOLICITED_WRITE_RECV);
	efa_offer_options(device);
	probe->devices->info.srd_rnr_retry = direct.device_caps & EFADV_DEVICE_ATTR_CAPS_RNR_RETRY;
	/* Only ibv_query_device's depth allows for the room that a send ring may take. */
	SET(limits, MAX_QP_WR, BF_MIN(GET(limits, MAX_QP_WR), direct.max_sq_wr));
	SET(limits, MAX_RQ_WR, direct.max_rq_wr);
	SET(limits, MAX_SEND_SGE, direct.max_sq_sge);
	SET(limits, MAX_RECV_SGE, direct.max_rq_sge);
	SET(limits, MAX_INLINE, direct.inline_buf_size);
	SET(limits, MAX_RDMA, direct.max_rdma_size);
	SET(limits, MAX_DATAGRAM, GET(limits, MAX_MESSAGE));
}

const struct provider backend_efa = {
	.name = "efa",
	.describe = describe,
	.witness_device = backend_efa_witness_device,
	.create_cq = efa_create_cq,
	.create_qp = efa_create_srd_qp,
	.read_completion = efa_read_completion,
	.set_hints = efa_set_hints,
};
