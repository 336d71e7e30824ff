/* The part of EFA's provider that makes QPs and CQs, and reads and sets what only they have. */
#ifndef BF_HARNESS_BACKEND_PROVIDERS_EFA_QUEUES_H
#define BF_HARNESS_BACKEND_PROVIDERS_EFA_QUEUES_H

#include "harness/backend/provider.h"

/* Adds the features that depend on the header, to a device that has those of its capabilities. */
void efa_offer_options(struct bf_device *device);
struct ibv_cq_ex *efa_create_cq(struct bf_backend *b, struct ibv_context *context,
				const struct bf_record *call,
				struct ibv_cq_init_attr_ex *attributes);
struct ibv_qp *efa_create_srd_qp(struct ibv_context *context, const struct bf_record *call,
				 struct ibv_qp_init_attr_ex *attributes);
void efa_read_completion(const struct object *cq, bool is_received, struct bf_record *completion);
backend_builder efa_set_hints;

#endif
