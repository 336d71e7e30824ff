/* What the files of the kernel's efa driver share. */
#ifndef BF_VNIC_SHIM_EFA_EFA_H
#define BF_VNIC_SHIM_EFA_EFA_H

#include "src/vnic/device/efa/efa.h"
#include "src/vnic/shim/driver.h"

/* In blocks of 64 bytes, of which a WQE may have two; or 0 for any number. */
static inline uint16_t bf_efa_max_batch(const struct shim_context *context)
{
	uint8_t choice = SHIM_CHOICE(context, TX_BATCH);

	return choice > 1 ? BF_MAX(choice - 1, 2) : choice ? 0 : EFA_MAX_BATCH;
}

/* In bytes. By default it has just the room for the deepest queue of short WQEs. */
static inline uint32_t bf_efa_largest_send_ring(const struct shim_context *context)
{
	uint32_t size = context->attributes.base.max_qp_wr * sizeof(struct efa_send_wqe);

	return SHIM_CHOICE(context, LLQ) == BF_VNIC_SMALL_LLQ ? size / 2
	       : SHIM_CHOICE(context, LLQ)		      ? size * 2
							      : size;
}

static inline uint16_t bf_efa_min_send_depth(const struct shim_context *context)
{
	return EFA_MIN_SEND_DEPTH << SHIM_CHOICE(context, MIN_SQ_SHIFT) % 4;
}

static inline uint16_t bf_efa_sub_cqs(const struct shim_context *context)
{
	uint64_t choice = SHIM_CHOICE(context, SUB_CQS);

	return choice ? BF_MIN(choice, EFA_MAX_SUB_CQS) : EFA_SUB_CQS;
}

/* counters.c */
int bf_efa_query_counters(struct shim_call *call);
int bf_efa_create_counter(struct shim_call *call);
int bf_efa_modify_counter(struct shim_call *call);
int bf_efa_attach_counter(struct shim_call *call);
void bf_efa_release_counter(struct nic_object *object);

/* queues.c */
int bf_efa_create_cq(struct shim_call *call, struct nic_cq *cq);
int bf_efa_create_qp(struct shim_call *call, struct nic_qp *qp);
int bf_efa_modify_qp(struct shim_call *call, struct nic_qp *qp,
		     struct ib_uverbs_modify_qp *request);
int bf_efa_query_qp(struct nic_qp *qp, uint32_t mask, struct ib_uverbs_query_qp_resp *response);
void bf_efa_inspect(const struct nic_object *object, struct bf_vnic_queue *queue);
void bf_efa_release(struct nic_object *object);
bool bf_efa_doorbell(struct shim_handle *queue, enum nic_doorbell which, uint32_t *value);

#endif
