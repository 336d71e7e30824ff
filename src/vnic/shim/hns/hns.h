/* What the files of the kernel's hns driver share. Its structs are stated here, as headers lag
 * behind. */
#ifndef BF_VNIC_SHIM_HNS_HNS_H
#define BF_VNIC_SHIM_HNS_HNS_H

#include "src/vnic/device/hns/hns.h"
#include "src/vnic/shim/driver.h"

/* What a library may ask for as it opens the device. */
#define HNS_EXTRA_SGES 1
#define HNS_RQ_INLINE 2
#define HNS_CQE_INLINE 4

/* As bits of a mask. DCQCN is the first, and the only one for UD. */
#define HNS_CONGESTION_TYPES 4

struct hns_context {
	struct shim_pages *doorbells;
	uint32_t granted;
	bool has_asked; /* a library before 46 does not */
};

static inline uint32_t bf_hns_cqe_size(const struct nic_device *device)
{
	return device->is_older ? 32 : 64;
}

/* queues.c */
int bf_hns_create_cq(struct shim_call *call, struct nic_cq *cq);
int bf_hns_create_srq(struct shim_call *call, struct nic_srq *srq);
int bf_hns_modify_srq(struct nic_srq *srq, const struct ib_uverbs_modify_srq *request);
void bf_hns_inspect(const struct nic_object *object, struct bf_vnic_queue *queue);

/* qp.c */
int bf_hns_create_qp(struct shim_call *call, struct nic_qp *qp);
int bf_hns_modify_qp(struct shim_call *call, struct nic_qp *qp,
		     struct ib_uverbs_modify_qp *request);
void bf_hns_notify(struct nic_object *object, int event);

#endif
