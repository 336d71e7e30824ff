/* The arguments of `choose` that make something fail, until an opening or the teardown ends that.
 */
#ifndef BF_HARNESS_TRACE_FAILURES_H
#define BF_HARNESS_TRACE_FAILURES_H

#include "harness/trace/record.h"

/* Makes the `choose` that ends them all. */
static inline void bf_end_failures(struct bf_record *choose)
{
	static const enum bf_field fields[] = {
		BF_F_FAIL_COMMAND, BF_F_FAIL_DESTROY, BF_F_FAIL_MMAP,
		BF_F_FAIL_FILE,	   BF_F_FAIL_ALLOC,   BF_F_FAIL_FORK,
	};

	bf_record_init(choose, BF_RECORD_CALL, BF_OP_CHOOSE);
	for (size_t i = 0; i < BF_COUNT(fields); i++)
		bf_set(choose, fields[i], 0);
}

#endif
