/* The fields of a hand-written mlx5 WQE, which a reproducer has to write as the executor did. */
#ifndef BF_HARNESS_EXECUTOR_WQE_H
#define BF_HARNESS_EXECUTOR_WQE_H

#include "harness/trace/record.h"

#define BF_WQE_SEGMENT 16

struct bf_wqe_control {
	uint8_t opcode, opmod, flags, segments;
	uint32_t immediate;
};

/* The value, or what the request overwrites that field with. */
uint32_t bf_wqe_field(const struct bf_record *request, enum bf_wqe_field which, uint32_t value);
struct bf_wqe_control bf_wqe_control(const struct bf_record *request, bool signals_all);

#endif
