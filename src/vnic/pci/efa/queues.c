#include "src/vnic/pci/efa/queues.h"

#include "src/vnic/device/memory.h"
#include "src/vnic/device/qp.h"
#include "src/vnic/pci/bus.h"
#include "src/vnic/pci/efa/events.h"
#include "src/vnic/pci/efa/resources.h"

#define QP_PLACES (EFA_SEND_RING_BAR_SIZE / EFA_SEND_RING_ROOM)
#define PLACES (EFA_DOORBELL_BAR_SIZE / EFA_DOORBELL_PAGE)

/* QPs have the first, and CQs the others. The device has no more of either. */
static struct nic_object *places[PLACES];

static uint32_t chosen_offset(size_t unit)
{
	return bf_nic.choices[BF_VNIC_RING_OFFSET] % (EFA_DOORBELL_PAGE / unit) * unit;
}

static void *new_queue(struct nic_device *device, enum nic_kind kind)
{
	struct nic_object *queue = bf_nic_object_new(device, kind);
	struct efa_queue_data *data;

	if (!queue)
		return NULL;
	data = bf_pci_data(queue);
	for (data->place = kind == NIC_QP ? 0 : QP_PLACES; places[data->place];)
		data->place++;
	places[data->place] = queue;
	data->doorbell_offset = chosen_offset(sizeof(uint32_t));
	return queue;
}

void bf_efa_forget_queue(struct nic_object *object)
{
	const struct efa_queue_data *data = bf_pci_data(object);

	if (places[data->place] == object)
		places[data->place] = NULL;
	bf_nic_free(data->send_ring, data->send_ring_size);
}

static uint32_t doorbell_of(const struct nic_object *queue, enum nic_doorbell which)
{
	const struct efa_queue_data *data = bf_pci_data(queue);

	return data->place * EFA_DOORBELL_PAGE +
	       (data->doorbell_offset ^
		(which == NIC_RECEIVE_DOORBELL ? EFA_DOORBELL_PAGE / 2 : 0));
}

void bf_efa_write_doorbell(uint32_t offset, uint32_t value)
{
	struct nic_object *queue = places[offset / EFA_DOORBELL_PAGE];
	enum nic_doorbell which = NIC_CQ_DOORBELL;

	if (queue && queue->kind == NIC_QP)
		which = offset == doorbell_of(queue, NIC_SEND_DOORBELL) ? NIC_SEND_DOORBELL
									: NIC_RECEIVE_DOORBELL;
	if (!queue || offset != doorbell_of(queue, which))
		bf_nic_complain("doorbell.address", 0, "no queue has a doorbell at %#x", offset);
	else if (which != NIC_CQ_DOORBELL || (value & EFA_CQ_ARMED))
		bf_pci_ring(queue, which, value);
	else
		bf_efa_check_cq_doorbell((struct nic_cq *)queue, value);
}

uint8_t *bf_efa_send_ring_at(uint32_t offset)
{
	const struct nic_object *qp = places[offset / EFA_SEND_RING_ROOM];
	const struct efa_queue_data *data;

	if (!qp)
		return NULL;
	data = bf_pci_data(qp);
	offset = offset % EFA_SEND_RING_ROOM - data->send_ring_offset;
	return offset < data->send_ring_size ? data->send_ring + offset : NULL;
}

enum efa_result bf_efa_admin_create_cq(struct nic_device *device, const struct efa_command *command,
				       struct efa_answer *answer)
{
	const struct efa_cq_request *request = &command->cq;
	struct nic_object *uar = bf_nic_by_number(device, EFA_UAR, request->uar);
	struct nic_cq *cq;

	if (!uar || request->sub_cqs != EFA_SUB_CQS || (request->flags & ~EFA_INTERRUPTS) ||
	    (request->flags && !bf_efa_has_eq(request->eq)))
		return EFA_BAD_PARAMETER;
	cq = new_queue(device, NIC_CQ);
	if (!cq)
		return EFA_NO_RESOURCES;
	if (!bf_efa_start_cq(cq, request->ring, request->entries,
			     (request->format & EFA_ENTRY_WORDS) * sizeof(uint32_t),
			     request->format & EFA_REPORTS_GID)) {
		bf_nic_object_release(&cq->object);
		return EFA_BAD_PARAMETER;
	}
	bf_nic_object_hold(&cq->object, uar);
	cq->has_interrupt = request->flags;
	((struct efa_queue_data *)bf_pci_data(cq))->eq = request->eq;
	answer->cq = (struct efa_new_cq){ .number = cq->object.number,
					  .entries = request->entries,
					  .doorbell = doorbell_of(&cq->object, NIC_CQ_DOORBELL),
					  .has_doorbell = true };
	return EFA_DONE;
}

enum efa_result bf_efa_admin_destroy_cq(struct nic_device *device,
					const struct efa_command *command,
					struct efa_answer *answer BF_UNUSED)
{
	return bf_efa_destroy(bf_nic_by_number(device, NIC_CQ, command->number));
}

static bool qp_is_legal(const struct efa_qp_request *request)
{
	return (request->type == EFA_UD || request->type == EFA_SRD) &&
	       !(request->flags & ~EFA_TAKES_UNSOLICITED) &&
	       request->send_ring_size <= EFA_SEND_RING_ROOM &&
	       bf_efa_ring_holds(request->send_ring_size, sizeof(struct efa_send_wqe),
				 BF_MAX(request->send_depth, EFA_MIN_SEND_DEPTH)) &&
	       bf_efa_ring_holds(request->receive_ring_size, sizeof(struct efa_receive_descriptor),
				 request->receive_depth);
}

static enum efa_result start_rings(struct nic_qp *qp, const struct efa_qp_request *request)
{
	struct pci_range **range = &bf_pci_object(qp)->ranges[0];
	struct efa_queue_data *data = bf_pci_data(qp);

	data->send_ring_size = request->send_ring_size;
	if (data->send_ring_size < EFA_SEND_RING_ROOM)
		data->send_ring_offset = chosen_offset(sizeof(struct efa_send_wqe));
	data->send_ring = bf_nic_alloc(data->send_ring_size);
	if (data->send_ring)
		*range = bf_pci_range_new(data->send_ring, data->send_ring_size);
	if (!*range)
		return EFA_NO_RESOURCES;
	if (!bf_efa_start_qp(qp, (*range)->address,
			     data->send_ring_size / sizeof(struct efa_send_wqe),
			     request->receive_ring,
			     request->receive_ring_size / sizeof(struct efa_receive_descriptor)))
		return EFA_BAD_PARAMETER;
	bf_efa_shift_sub_cqs(qp, EFA_SUB_CQS);
	return EFA_DONE;
}

static void *hold(struct nic_qp *qp, enum nic_kind kind, uint32_t number)
{
	return bf_nic_object_hold(&qp->object, bf_nic_by_number(qp->object.device, kind, number));
}

static enum efa_result fill_qp(struct nic_qp *qp, const struct efa_qp_request *request)
{
	qp->transport = request->type == EFA_UD ? NIC_UD : NIC_SRD;
	qp->is_unsolicited = request->flags;
	qp->pd = hold(qp, NIC_PD, request->pd);
	qp->send_cq = hold(qp, NIC_CQ, request->send_cq);
	qp->receive_cq = hold(qp, NIC_CQ, request->receive_cq);
	if (!qp->pd || !qp->send_cq || !qp->receive_cq || !hold(qp, EFA_UAR, request->uar))
		return EFA_BAD_PARAMETER;
	return start_rings(qp, request);
}

static struct efa_new_qp describe_qp(const struct nic_object *qp)
{
	const struct efa_queue_data *data = bf_pci_data(qp);
	const struct efa_qp *efa = qp->data;

	return (struct efa_new_qp){
		.handle = qp->number,
		.number = qp->number,
		.send_sub_cq = efa->send.sub_cq,
		.receive_sub_cq = efa->receive.sub_cq,
		.send_doorbell = doorbell_of(qp, NIC_SEND_DOORBELL),
		.receive_doorbell = doorbell_of(qp, NIC_RECEIVE_DOORBELL),
		.send_ring = data->place * EFA_SEND_RING_ROOM + data->send_ring_offset,
	};
}

enum efa_result bf_efa_admin_create_qp(struct nic_device *device, const struct efa_command *command,
				       struct efa_answer *answer)
{
	enum efa_result result;
	struct nic_qp *qp;

	if (!qp_is_legal(&command->qp))
		return EFA_BAD_PARAMETER;
	qp = new_queue(device, NIC_QP);
	if (!qp)
		return EFA_NO_RESOURCES;
	result = fill_qp(qp, &command->qp);
	if (result) {
		bf_nic_object_release(&qp->object);
		return result;
	}
	answer->qp = describe_qp(&qp->object);
	return EFA_DONE;
}

enum efa_result bf_efa_admin_modify_qp(struct nic_device *device, const struct efa_command *command,
				       struct efa_answer *answer BF_UNUSED)
{
	const struct efa_qp_change *change = &command->change;
	struct nic_qp *qp = bf_nic_by_number(device, NIC_QP, change->qp);
	const struct ib_uverbs_modify_qp attributes = {
		.attr_mask = (change->mask & EFA_SETS_QKEY ? IBV_QP_QKEY : 0) |
			     (change->mask & EFA_SETS_PSN ? IBV_QP_SQ_PSN : 0) |
			     (change->mask & EFA_SETS_RNR_RETRY ? IBV_QP_RNR_RETRY : 0),
		.qkey = change->qkey,
		.sq_psn = change->psn,
		.rnr_retry = change->rnr_retry,
	};
	bool moves = change->mask & EFA_SETS_STATE;

	if (!qp || (moves &&
		    (change->state > IBV_QPS_ERR ||
		     !bf_efa_prepare_move(
			     qp, change->mask & EFA_NAMES_STATE ? change->present_state : qp->state,
			     change->state))))
		return EFA_BAD_PARAMETER;
	bf_nic_qp_store(qp, &attributes);
	if (moves && change->state == IBV_QPS_RESET)
		memset(bf_pci_object(qp)->doorbells, 0, sizeof(bf_pci_object(qp)->doorbells));
	if (moves)
		bf_nic_qp_move(qp, change->state);
	bf_pci_wake();
	return EFA_DONE;
}

enum efa_result bf_efa_admin_query_qp(struct nic_device *device, const struct efa_command *command,
				      struct efa_answer *answer)
{
	const struct nic_qp *qp = bf_nic_by_number(device, NIC_QP, command->handle);

	if (!qp)
		return EFA_BAD_PARAMETER;
	answer->status = (struct efa_qp_status){
		.state = qp->state,
		.qkey = qp->attributes.qkey,
		.psn = qp->attributes.sq_psn,
		.is_draining = qp->state == IBV_QPS_SQD && !TAILQ_EMPTY(&qp->transfers),
		.rnr_retry = qp->attributes.rnr_retry,
	};
	return EFA_DONE;
}

enum efa_result bf_efa_admin_destroy_qp(struct nic_device *device,
					const struct efa_command *command,
					struct efa_answer *answer BF_UNUSED)
{
	return bf_efa_destroy(bf_nic_by_number(device, NIC_QP, command->handle));
}
