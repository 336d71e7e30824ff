/* The arguments of `choose` that hold under a real driver too, where only the firmware is ours. */
#ifndef BF_HARNESS_TRACE_MODEL_CHOICES_H
#define BF_HARNESS_TRACE_MODEL_CHOICES_H

#include "harness/trace/record.h"

static inline bool bf_is_model_choice(enum bf_field field)
{
	static const enum bf_field fields[] = {
		BF_F_REUSE_QPN,	     BF_F_NEXT_NUMBER,	BF_F_NUMBER_STEP,  BF_F_NEXT_KEY_TAG,
		BF_F_DISTINCT_RKEYS, BF_F_RING_OFFSET,	BF_F_NO_SCATTER,   BF_F_REORDER,
		BF_F_JUNK,	     BF_F_INTERLEAVE,	BF_F_NEWEST_FIRST, BF_F_TIMEOUT_STATUS,
		BF_F_SUB_CQ,	     BF_F_FAIL_COMMAND, BF_F_FAIL_MMAP,	   BF_F_FAIL_ALLOC,
		BF_F_FAIL_FORK,	     BF_F_FAIL_STATUS,
	};

	for (size_t i = 0; i < BF_COUNT(fields); i++)
		if (fields[i] == field)
			return true;
	return false;
}

#endif
