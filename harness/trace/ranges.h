/* What each watched range last held, so that a trace can store memory as differences. */
#ifndef BF_HARNESS_TRACE_RANGES_H
#define BF_HARNESS_TRACE_RANGES_H

#include "harness/trace/record.h"

struct bf_trace_range {
	uint64_t address;
	size_t size;
	uint8_t *bytes;
};

/* The ranges whose sizes have one highest bit, by address. */
struct bf_trace_bin {
	struct bf_trace_range *ranges;
	size_t count, capacity;
};

/* All zeros is none. */
struct bf_trace_ranges {
	struct bf_trace_bin bins[64];
	size_t total_size;
};

/* The range with just this address and size, or NULL. */
struct bf_trace_range *bf_trace_ranges_find(const struct bf_trace_ranges *ranges, uint64_t address,
					    size_t size);

/* Takes in a WRITE or MEMORY record, and ignores any other. */
void bf_trace_ranges_update(struct bf_trace_ranges *ranges, const struct bf_record *record);
void bf_trace_ranges_free(struct bf_trace_ranges *ranges);

#endif
