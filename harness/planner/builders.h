/* The builders of the new post API, as bits of `ops`: which a request needs, and a QP can have. */
#ifndef BF_HARNESS_PLANNER_BUILDERS_H
#define BF_HARNESS_PLANNER_BUILDERS_H

#include <infiniband/mlx5dv.h>

#include "harness/planner/names.h"

#define DV_OP(name) ((uint64_t)MLX5DV_QP_EX_WITH_##name << BF_OPS_DV_SHIFT)
#define MKEY_OPS (DV_OP(MKEY_CONFIGURE) | DV_OP(MR_LIST) | DV_OP(MR_INTERLEAVED))

extern const uint64_t plan_ops_of_type[BF_QP_TYPE_COUNT];

uint64_t plan_builder_needed(const struct bf_record *request);
uint64_t plan_default_ops(struct bf_planner *p, const struct binding *uses, enum bf_qp_type type);

#endif
