/* The written commands that a newer kernel has methods for. Each runs its method's handler. */
#ifndef BF_VNIC_SHIM_UVERBS_TRANSLATION_H
#define BF_VNIC_SHIM_UVERBS_TRANSLATION_H

#include "src/vnic/shim/uverbs/commands.h"

int bf_shim_written_get_context(struct shim_call *call);
int bf_shim_written_query_port(struct shim_call *call);
int bf_shim_written_create_cq(struct shim_call *call);
int bf_shim_written_create_cq_ex(struct shim_call *call);
int bf_shim_written_create_srq(struct shim_call *call);
int bf_shim_written_create_xsrq(struct shim_call *call);
int bf_shim_written_create_qp(struct shim_call *call);
int bf_shim_written_destroy(struct shim_call *call, uint16_t type);

#endif
