/* Writes the calls that create CQs, and that create, modify and query QPs. */
#ifndef BF_HARNESS_EXPORT_QPS_H
#define BF_HARNESS_EXPORT_QPS_H

#include "harness/export/writer.h"

export_handler export_create_cq, export_create_qp, export_modify_qp, export_query_qp;

#endif
