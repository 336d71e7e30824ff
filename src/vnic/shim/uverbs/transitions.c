#include "src/vnic/shim/uverbs/transitions.h"

#include "src/vnic/device/lies.h"

#define RC BF_BIT(NIC_RC)
#define UC BF_BIT(NIC_UC)
#define UD BF_BIT(NIC_UD)
#define SRD BF_BIT(NIC_SRD)
#define XRC_SEND BF_BIT(NIC_XRC_SEND)
#define XRC_TARGET BF_BIT(NIC_XRC_TARGET)
#define DC_SEND BF_BIT(NIC_DC_SEND)
#define DC_TARGET BF_BIT(NIC_DC_TARGET)
#define CONNECTED (RC | UC | XRC_SEND | XRC_TARGET)
#define DATAGRAM (UD | SRD)

#define PORT (IBV_QP_PKEY_INDEX | IBV_QP_PORT)
#define PATH (IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN)
#define RESPONDER (IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER)
#define RETRIES (IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC)
#define RIGHTS_AND_PATH (IBV_QP_ACCESS_FLAGS | IBV_QP_ALT_PATH)
#define RUNNING (IBV_QP_CUR_STATE | RIGHTS_AND_PATH | IBV_QP_PATH_MIG_STATE)
#define DRAINED (IBV_QP_AV | RIGHTS_AND_PATH | IBV_QP_PKEY_INDEX | IBV_QP_PATH_MIG_STATE)

#define STEP(from, to) BF_BIT(IBV_QPS_##from), IBV_QPS_##to
#define TO_RTS_AGAIN BF_BIT(IBV_QPS_RTS) | BF_BIT(IBV_QPS_SQD), IBV_QPS_RTS

/* All the rows that match a change add up. It is illegal if none does. */
static const struct {
	unsigned transports;
	unsigned from;
	enum ibv_qp_state to;
	uint32_t required;
	uint32_t optional;
} rows[] = {
	{ CONNECTED | DC_TARGET, STEP(RESET, INIT), PORT | IBV_QP_ACCESS_FLAGS, 0 },
	{ DATAGRAM, STEP(RESET, INIT), PORT | IBV_QP_QKEY, 0 },
	{ DC_SEND, STEP(RESET, INIT), PORT, 0 },

	{ CONNECTED, STEP(INIT, INIT), 0, PORT | IBV_QP_ACCESS_FLAGS },
	{ DATAGRAM, STEP(INIT, INIT), 0, PORT | IBV_QP_QKEY },
	{ DC_SEND, STEP(INIT, INIT), 0, PORT },

	{ CONNECTED, STEP(INIT, RTR), PATH, RIGHTS_AND_PATH | IBV_QP_PKEY_INDEX },
	{ RC | XRC_TARGET, STEP(INIT, RTR), RESPONDER, 0 },
	{ DATAGRAM, STEP(INIT, RTR), 0, IBV_QP_PKEY_INDEX | IBV_QP_QKEY },
	{ DC_SEND, STEP(INIT, RTR), IBV_QP_PATH_MTU, IBV_QP_PKEY_INDEX | IBV_QP_AV },
	{ DC_TARGET, STEP(INIT, RTR), IBV_QP_MIN_RNR_TIMER | IBV_QP_AV | IBV_QP_PATH_MTU, 0 },

	{ CONNECTED, STEP(RTR, RTS), IBV_QP_SQ_PSN, RUNNING },
	{ RC | XRC_SEND | DC_SEND, STEP(RTR, RTS), IBV_QP_SQ_PSN | RETRIES, 0 },
	{ RC | XRC_TARGET | DC_SEND, STEP(RTR, RTS), 0, IBV_QP_MIN_RNR_TIMER },
	{ XRC_TARGET, STEP(RTR, RTS), IBV_QP_TIMEOUT, 0 },
	{ DATAGRAM, STEP(RTR, RTS), IBV_QP_SQ_PSN, IBV_QP_CUR_STATE | IBV_QP_QKEY },
	{ SRD, STEP(RTR, RTS), 0, IBV_QP_RNR_RETRY },

	{ CONNECTED, TO_RTS_AGAIN, 0, RUNNING },
	{ RC | XRC_TARGET, TO_RTS_AGAIN, 0, IBV_QP_MIN_RNR_TIMER },
	{ DATAGRAM, TO_RTS_AGAIN, 0, IBV_QP_CUR_STATE | IBV_QP_QKEY },
	{ DC_SEND, STEP(RTS, RTS), 0, IBV_QP_MIN_RNR_TIMER },

	{ CONNECTED | DATAGRAM, STEP(RTS, SQD), 0, IBV_QP_EN_SQD_ASYNC_NOTIFY },
	{ CONNECTED, STEP(SQD, SQD), 0, DRAINED },
	{ RC | XRC_SEND, STEP(SQD, SQD), 0, IBV_QP_PORT | RETRIES },
	{ RC | XRC_TARGET, STEP(SQD, SQD), 0, IBV_QP_PORT | IBV_QP_TIMEOUT | RESPONDER },
	{ DATAGRAM, STEP(SQD, SQD), 0, IBV_QP_PKEY_INDEX | IBV_QP_QKEY },

	{ CONNECTED, STEP(SQE, RTS), 0, 0 },
	{ UC, STEP(SQE, RTS), 0, IBV_QP_CUR_STATE | IBV_QP_ACCESS_FLAGS },
	{ DATAGRAM, STEP(SQE, RTS), 0, IBV_QP_CUR_STATE | IBV_QP_QKEY },

	{ CONNECTED | DATAGRAM | DC_SEND, ~0U, IBV_QPS_RESET, 0, 0 },
	{ CONNECTED | DATAGRAM | DC_SEND, ~(1U << IBV_QPS_RESET), IBV_QPS_ERR, 0, 0 },
};

bool bf_shim_transition_is_legal(enum nic_transport transport, enum ibv_qp_state from,
				 enum ibv_qp_state to, uint32_t mask)
{
	uint32_t required = BF_BIT(transport) & (DC_SEND | DC_TARGET) ? IBV_QP_STATE : 0;
	uint32_t optional = IBV_QP_STATE;
	bool exists = false;

	for (size_t i = 0; i < BF_COUNT(rows); i++) {
		if (rows[i].to != to || !(rows[i].from & BF_BIT(from)) ||
		    !(rows[i].transports & BF_BIT(transport)))
			continue;
		exists = true;
		required |= rows[i].required;
		optional |= rows[i].optional;
	}
	if (NIC_LIES(skip_transition_check))
		return exists;
	return exists && (mask & required) == required && !(mask & ~(required | optional));
}

bool bf_shim_values_are_legal(const struct nic_device *device,
			      const struct ib_uverbs_modify_qp *request, enum ibv_mtu largest_mtu)
{
	uint32_t mask = request->attr_mask, reads = device->attributes.base.max_qp_rd_atom;

	return !((mask & IBV_QP_PKEY_INDEX) &&
		 request->pkey_index >= device->attributes.base.max_pkeys) &&
	       !((mask & IBV_QP_MAX_QP_RD_ATOMIC) && request->max_rd_atomic > reads) &&
	       !((mask & IBV_QP_MAX_DEST_RD_ATOMIC) && request->max_dest_rd_atomic > reads) &&
	       !((mask & IBV_QP_PATH_MTU) &&
		 (!request->path_mtu || request->path_mtu > largest_mtu));
}

bool bf_shim_firmware_takes(const struct nic_qp *qp, const struct ib_uverbs_modify_qp *request)
{
	return request->qp_state == IBV_QPS_RESET || request->qp_state == IBV_QPS_ERR ||
	       request->cur_qp_state == qp->state;
}
