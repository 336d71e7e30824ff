/* EFA: SRD QPs, and the CQs and readers of efadv. */
#include <errno.h>
#include <infiniband/efadv.h>

#include "config.h"
#include "harness/backend/provider.h"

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
	probe->devices->info.srd_rnr_retry = direct.device_caps & EFADV_DEVICE_ATTR_CAPS_RNR_RETRY;
	SET(limits, MAX_QP_WR, direct.max_sq_wr);
	SET(limits, MAX_RQ_WR, direct.max_rq_wr);
	SET(limits, MAX_SEND_SGE, direct.max_sq_sge);
	SET(limits, MAX_RECV_SGE, direct.max_rq_sge);
	SET(limits, MAX_INLINE, direct.inline_buf_size);
	SET(limits, MAX_RDMA, direct.max_rdma_size);
	SET(limits, MAX_DATAGRAM, GET(limits, MAX_MESSAGE));
}

static struct ibv_cq_ex *create_cq(struct ibv_context *context, const struct bf_record *call,
				   struct ibv_cq_init_attr_ex *attributes)
{
	struct efadv_cq_init_attr direct = { .wc_flags =
						     GET(call, READERS) >> BF_READERS_DV_SHIFT };

	return efadv_create_cq(context, attributes, &direct, sizeof(direct));
}

static struct ibv_qp *create_srd_qp(struct ibv_context *context, const struct bf_record *call,
				    struct ibv_qp_init_attr_ex *attributes)
{
	struct efadv_qp_init_attr direct = { .driver_qp_type = EFADV_QP_DRIVER_TYPE_SRD };

	if (GET(call, VIA) == BF_VIA_PLAIN)
		return efadv_create_driver_qp(attributes->pd, (struct ibv_qp_init_attr *)attributes,
					      EFADV_QP_DRIVER_TYPE_SRD);
#ifdef HAVE_EFA_UNSOLICITED_WRITE_RECV
	if (GET(call, QP_FLAGS) & BF_QP_UNSOLICITED)
		direct.flags = EFADV_QP_FLAGS_UNSOLICITED_WRITE_RECV;
#endif
	return efadv_create_qp_ex(context, attributes, &direct, sizeof(direct));
}

static void read_completion(const struct object *cq, bool is_received,
			    BF_UNUSED struct bf_record *completion)
{
	union ibv_gid gid;

	if (is_received && (cq->readers & BF_READER_SGID))
		efadv_wc_read_sgid(efadv_cq_from_ibv_cq_ex(cq->cq_ex), &gid);
#ifdef HAVE_EFA_UNSOLICITED_WRITE_RECV
	if ((cq->readers & BF_READER_UNSOLICITED) &&
	    efadv_wc_is_unsolicited(efadv_cq_from_ibv_cq_ex(cq->cq_ex)))
		SET(completion, WC_FLAGS, BF_WC_UNSOLICITED);
#endif
}

static void query_ah(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
		     struct object *ah)
{
	struct efadv_ah_attr attributes;

	if (!backend_returned(b, efadv_query_ah(ah->handle, &attributes, sizeof(attributes))))
		SET(b->reply, AHN, attributes.ahn);
}

const struct provider backend_efa = {
	.name = "efa",
	.describe = describe,
	.create_cq = create_cq,
	.create_qp = create_srd_qp,
	.read_completion = read_completion,
	.calls = { [BF_OP_QUERY_AH] = query_ah },
};
