/* What the files of the kernel's bnxt_re driver share. Its structs are stated here, as headers lag
 * behind. */
#ifndef BF_VNIC_SHIM_BNXT_RE_BNXT_RE_H
#define BF_VNIC_SHIM_BNXT_RE_BNXT_RE_H

#include "src/vnic/device/bnxt_re/bnxt_re.h"
#include "src/vnic/shim/driver.h"

/* The first three are those that a library asks for by these numbers. */
enum bnxt_page {
	BNXT_PUSH_PAGE,
	BNXT_FIFO_PAGE,
	BNXT_PACING_PAGE,
	BNXT_SHARED_PAGE,
	BNXT_DOORBELL_PAGE,
	BNXT_PAGES,
};

/* The number by which a push's doorbell names its page. */
#define BNXT_PUSH_PAGE_NUMBER 0x2b

struct bnxt_context {
	struct shim_pages *pages[BNXT_PAGES]; /* NULL for what has not been granted */
	bool is_p7;			      /* a library before 50 sees a P5 */
	bool has_exact_depths, has_variable_wqes, has_message_table;
};

/* pages.c */
extern const struct shim_method bf_bnxt_methods[2];
int bf_bnxt_make_pages(struct shim_context *context);
/* Gives a CQ or an SRQ its toggle page, if the chip has those. */
int bf_bnxt_offer_toggle_page(struct shim_call *call, struct nic_object *queue, uint64_t *flags);
void bf_bnxt_notify(struct nic_object *object, int event);
void bf_bnxt_store(const struct shim_pages *page, size_t offset, uint64_t value);

/* queues.c */
int bf_bnxt_create_cq(struct shim_call *call, struct nic_cq *cq);
int bf_bnxt_resize_cq(struct shim_call *call, struct nic_cq *cq, uint32_t entries);
int bf_bnxt_poll_cq(struct nic_cq *cq);
int bf_bnxt_create_srq(struct shim_call *call, struct nic_srq *srq);
int bf_bnxt_modify_srq(struct nic_srq *srq, const struct ib_uverbs_modify_srq *request);
int bf_bnxt_create_qp(struct shim_call *call, struct nic_qp *qp);
int bf_bnxt_modify_qp(struct shim_call *call, struct nic_qp *qp,
		      struct ib_uverbs_modify_qp *request);
void bf_bnxt_inspect(const struct nic_object *object, struct bf_vnic_queue *queue);

#endif
