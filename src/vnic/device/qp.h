/* A QP's attributes and state, and the async events of QPs, CQs and SRQs. */
#ifndef BF_VNIC_DEVICE_QP_H
#define BF_VNIC_DEVICE_QP_H

#include "src/vnic/device/objects.h"

void bf_nic_raise(struct nic_object *object, enum ibv_event_type event);

/* The bytes in a full packet: by the QP's path, or by its port if it has none. */
uint32_t bf_nic_qp_mtu(const struct nic_qp *qp);

/* Whether small payloads go into CQEs, where the QP has room for them there. */
bool bf_nic_scatters_to_cqe(const struct nic_qp *qp);

/*
 * Stores the attributes that the request's mask names, cut to the width of their fields. Going from
 * ARMED to MIGRATED makes the alternate path the primary one, and raises PATH_MIG.
 */
void bf_nic_qp_store(struct nic_qp *qp, const struct ib_uverbs_modify_qp *request);

/* A stream that has failed is flushed until it is reset. Failing returns whether the QP goes on. */
bool bf_nic_stream_has_failed(const struct nic_qp *qp, uint16_t stream);
bool bf_nic_fail_stream(struct nic_qp *qp, uint16_t stream);
bool bf_nic_reset_stream(struct nic_qp *qp, uint16_t stream); /* false if it has not failed */

/*
 * Changes a QP's state, from any other. RESET discards its work and starts its rings again. ERR
 * flushes from the next step on.
 */
void bf_nic_qp_move(struct nic_qp *qp, enum ibv_qp_state state);

/* Raises LAST_WQE_REACHED, once a QP in ERR has completed all that it took from its SRQ. */
void bf_nic_qp_check_last_wqe(struct nic_qp *qp);

/* Takes a QP from RTS to SQD, and raises SQ_DRAINED when the WQEs that it has taken are done. */
void bf_nic_qp_drain(struct nic_qp *qp);

/* Takes a QP to ERR with QP_FATAL, unless it is there. */
void bf_nic_qp_fatal(struct nic_qp *qp);

#endif
