/* The values of the words in vocabulary/counters.def. Older headers of verbs have no names for
 * them. */
#ifndef BF_PROGRAM_COUNTERS_H
#define BF_PROGRAM_COUNTERS_H

enum bf_counter_type {
	BF_COUNTS_WRS,
	BF_COUNTS_BYTES,
};

enum bf_counter_memory {
	BF_COUNTER_OWN,
	BF_COUNTER_ADDRESS,
	BF_COUNTER_DMABUF,
	BF_COUNTER_UNMAPPED,
};

enum bf_counted {
	BF_COUNTED_SEND = 1 << 0,
	BF_COUNTED_RECV = 1 << 1,
	BF_COUNTED_READ = 1 << 2,
	BF_COUNTED_REMOTE_READ = 1 << 3,
	BF_COUNTED_WRITE = 1 << 4,
	BF_COUNTED_REMOTE_WRITE = 1 << 5,
	BF_COUNTED_ALL = (1 << 6) - 1,
};

enum bf_counter_tally {
	BF_TALLY_SUCCESSES,
	BF_TALLY_ERRORS,
	BF_TALLY_COUNT,
};

#endif
