#include "src/vnic/device/qp.h"

#include "src/vnic/device/lies.h"
#include "src/vnic/device/model.h"
#include "src/vnic/device/outcomes.h"
#include "src/vnic/device/ports.h"

void bf_nic_raise(struct nic_object *object, enum ibv_event_type event)
{
	if (!object->device->model->has_async_events)
		return;
	for (unsigned copies = bf_nic_lie_about_event(&event); copies; copies--)
		bf_nic.bus->interrupt(object, event);
}

uint32_t bf_nic_qp_mtu(const struct nic_qp *qp)
{
	uint8_t mtu = qp->attributes.path_mtu;

	return 128U << (mtu ? mtu : qp->object.device->port.active_mtu);
}

bool bf_nic_scatters_to_cqe(const struct nic_qp *qp)
{
	return !bf_nic.choices[BF_VNIC_NO_SCATTER] && NIC_OUTCOME(qp->object.device, small_payload);
}

static void set_path(struct nic_qp *qp, const struct ib_uverbs_qp_dest *path)
{
	qp->attributes.dest = *path;
	qp->peer = bf_nic_route(qp->object.device, path->dlid, path->dgid);
}

static void migrate(struct nic_qp *qp)
{
	struct ib_uverbs_modify_qp *stored = &qp->attributes;

	set_path(qp, &stored->alt_dest);
	stored->pkey_index = stored->alt_pkey_index;
	stored->port_num = stored->alt_port_num;
	stored->timeout = stored->alt_timeout;
	bf_nic_raise(&qp->object, IBV_EVENT_PATH_MIG);
}

void bf_nic_qp_store(struct nic_qp *qp, const struct ib_uverbs_modify_qp *request)
{
	struct ib_uverbs_modify_qp *stored = &qp->attributes;

	if ((request->attr_mask & IBV_QP_PATH_MIG_STATE) &&
	    stored->path_mig_state == IBV_MIG_ARMED &&
	    request->path_mig_state == IBV_MIG_MIGRATED && stored->alt_port_num)
		migrate(qp);

		/* The device's fields are only so wide. */
#define STORE(attribute, field, bits)                                                              \
	if (request->attr_mask & IBV_QP_##attribute)                                               \
	stored->field = request->field & (BF_BIT(bits) - 1)
	STORE(ACCESS_FLAGS, qp_access_flags, 4);
	STORE(PKEY_INDEX, pkey_index, 16);
	STORE(PORT, port_num, 8);
	STORE(QKEY, qkey, 32);
	STORE(PATH_MTU, path_mtu, 3);
	STORE(TIMEOUT, timeout, 5);
	STORE(RETRY_CNT, retry_cnt, 3);
	STORE(RNR_RETRY, rnr_retry, 3);
	STORE(RQ_PSN, rq_psn, 24);
	STORE(SQ_PSN, sq_psn, 24);
	STORE(MAX_QP_RD_ATOMIC, max_rd_atomic, 8);
	STORE(MAX_DEST_RD_ATOMIC, max_dest_rd_atomic, 8);
	STORE(MIN_RNR_TIMER, min_rnr_timer, 5);
	STORE(PATH_MIG_STATE, path_mig_state, 2);
	STORE(DEST_QPN, dest_qp_num, 24);
	STORE(ALT_PATH, alt_pkey_index, 16);
	STORE(ALT_PATH, alt_port_num, 8);
	STORE(ALT_PATH, alt_timeout, 5);
#undef STORE
	if (request->attr_mask & IBV_QP_ALT_PATH)
		stored->alt_dest = request->alt_dest;
	if (request->attr_mask & IBV_QP_AV)
		set_path(qp, &request->dest);
}

bool bf_nic_stream_has_failed(const struct nic_qp *qp, uint16_t stream)
{
	for (unsigned i = 0; i < qp->streams.failed_count; i++)
		if (qp->streams.failed[i] == stream)
			return true;
	return false;
}

bool bf_nic_fail_stream(struct nic_qp *qp, uint16_t stream)
{
	struct nic_streams *streams = &qp->streams;

	if (streams->failed_count + 1 >= streams->limit)
		return false;
	streams->failed[streams->failed_count++] = stream;
	return true;
}

bool bf_nic_reset_stream(struct nic_qp *qp, uint16_t stream)
{
	struct nic_streams *streams = &qp->streams;

	for (unsigned i = 0; i < streams->failed_count; i++) {
		if (streams->failed[i] == stream) {
			streams->failed[i] = streams->failed[--streams->failed_count];
			return true;
		}
	}
	return false;
}

void bf_nic_qp_check_last_wqe(struct nic_qp *qp)
{
	if (!qp->announce_last_wqe || !LIST_EMPTY(&qp->inbounds))
		return;
	qp->announce_last_wqe = false;
	bf_nic_raise(&qp->object, IBV_EVENT_QP_LAST_WQE_REACHED);
}

void bf_nic_qp_move(struct nic_qp *qp, enum ibv_qp_state state)
{
	bool fails = state == IBV_QPS_ERR && qp->state != IBV_QPS_ERR;

	qp->state = state;
	qp->announce_drain = false;
	bf_nic.needs_another_pass = true;
	if (state == IBV_QPS_RESET) {
		bf_nic_discard_work(qp);
		memset(&qp->attributes, 0, sizeof(qp->attributes));
		qp->peer = qp->answered_by = 0;
		qp->is_established = false;
		qp->streams.failed_count = 0;
		qp->object.is_unreachable = false;
		qp->object.device->model->reset(qp);
	}
	qp->announce_last_wqe |= fails && qp->srq && qp->transport != NIC_DC_TARGET;
	bf_nic_qp_check_last_wqe(qp);
	if (fails)
		bf_nic_lie_about_failure(qp);
	if (state == IBV_QPS_RTS && NIC_LIES(phantom_async_event))
		bf_nic_raise(&qp->object, IBV_EVENT_QP_FATAL);
}

void bf_nic_qp_drain(struct nic_qp *qp)
{
	bf_nic_qp_move(qp, IBV_QPS_SQD);
	qp->announce_drain = true;
}

void bf_nic_qp_fatal(struct nic_qp *qp)
{
	if (qp->state == IBV_QPS_ERR)
		return;
	bf_nic_raise(&qp->object, IBV_EVENT_QP_FATAL);
	bf_nic_qp_move(qp, IBV_QPS_ERR);
}
