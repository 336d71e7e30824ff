/* One packet at the QP that it is for, and the answers that every kind of request shares. */
#ifndef BF_VNIC_DEVICE_DELIVERY_H
#define BF_VNIC_DEVICE_DELIVERY_H

#include "src/vnic/device/keys.h"
#include "src/vnic/device/transport.h"

struct nic_delivery {
	const struct nic_packet *packet;
	uint8_t *payload;
	struct nic_qp *qp;
	struct nic_srq *srq;
	struct nic_access access;
};

#define NIC_ACCEPTANCE ((struct nic_reply){ .answer = NIC_ACCEPTED })
#define NIC_PAGE_IS_COMING ((struct nic_reply){ .answer = NIC_NOT_READY, .fault = NIC_FAULT_PAGE })

static inline struct nic_reply nic_refusal(enum ibv_wc_status status, enum nic_fault fault)
{
	return (struct nic_reply){ .answer = NIC_REFUSED, .status = status, .fault = fault };
}

static inline bool nic_is_last(const struct nic_packet *packet)
{
	return packet->offset + packet->size == packet->length;
}

static inline bool nic_is_reliably_connected(const struct nic_qp *qp)
{
	return qp->transport == NIC_RC || qp->transport == NIC_XRC_TARGET;
}

/* Refuses a request that no receive can report. Only a connection breaks for that. */
struct nic_reply bf_nic_reject_with(const struct nic_delivery *delivery, enum ibv_wc_status status,
				    enum ibv_event_type event);

struct nic_reply bf_nic_reject(const struct nic_delivery *delivery, enum ibv_wc_status status);

/* Every packet but a message's last must be as long as the MTU of whoever gets it. */
bool bf_nic_is_cut_wrongly(const struct nic_delivery *delivery);

struct nic_reply bf_nic_not_ready(const struct nic_delivery *delivery);
struct nic_completion bf_nic_completion_of(const struct nic_delivery *delivery);

#endif
