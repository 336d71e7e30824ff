/* Writes the calls that create CQs, and that create, modify and query QPs. */
#ifndef BF_HARNESS_EXPORT_QPS_H
#define BF_HARNESS_EXPORT_QPS_H

#include "harness/export/writer.h"

export_handler export_create_cq, export_create_qp, export_modify_qp, export_query_qp;
export_handler export_open_xrcd, export_get_cq_event, export_create_ah, export_set_ece;
export_handler export_list_operation;
/* Writes the address and key of this run into the header of a request, if it has one. */
void export_rendezvous(struct writer *w, const struct bf_record *request);
void export_remember_number(struct writer *w, uint64_t id, const struct bf_record *reply);
/* For a row of harness/trace/leftovers.def. */
void export_leftover(struct writer *w, const struct bf_record *call, const char *whole,
		     const char *bit, const char *member);

#endif
