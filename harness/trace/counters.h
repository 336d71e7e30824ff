/* How a completion counter is created, in the backend and in a reproducer alike. */
#ifndef BF_HARNESS_TRACE_COUNTERS_H
#define BF_HARNESS_TRACE_COUNTERS_H

#include "harness/trace/access.h"

#define BF_COUNTER_STRUCT 80 /* bytes of the first struct efadv_comp_cntr_init_attr */

/* Where a value lies in the page that the program gives. */
static inline unsigned bf_tally_offset(enum bf_counter_tally tally)
{
	return 8 + 16 * tally;
}

static inline enum bf_counter_memory bf_tally_memory(const struct bf_record *call,
						     enum bf_counter_tally tally)
{
	return bf_get(call, tally ? BF_F_ERROR_MEMORY : BF_F_SUCCESS_MEMORY);
}

static inline bool bf_counter_needs_dmabuf(const struct bf_record *call)
{
	return GET(call, SUCCESS_MEMORY) >= BF_COUNTER_DMABUF ||
	       GET(call, ERROR_MEMORY) >= BF_COUNTER_DMABUF;
}

static inline bool bf_counter_is_direct(const struct bf_record *call)
{
	return GET(call, SUCCESS_MEMORY) || GET(call, ERROR_MEMORY) || HAS(call, INLEN) ||
	       GET(call, UNKNOWN) >= BF_UNKNOWN_DV_MASK;
}

#endif
