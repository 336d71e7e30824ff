/* The process of a stress run: threads on one device context, and a bystander among them. */
#ifndef BF_FUZZ_STRESS_THREADS_H
#define BF_FUZZ_STRESS_THREADS_H

#include "fuzz/corpus/corpus.h"
#include "fuzz/engine/shared_state.h"

#define BF_STRESS_SAMPLES 8
#define BF_BYSTANDER_SLOT 0

enum bf_gauge {
	BF_GAUGE_HEAP, /* blocks that the libraries hold */
	BF_GAUGE_MAPPINGS,
	BF_GAUGE_DESCRIPTORS,
	BF_GAUGE_OBJECTS,
	BF_GAUGE_RESIDENT, /* KiB, of the whole process */
	BF_GAUGE_COUNT,
};

/* In shared memory. */
struct bf_stress_report {
	double alone, disturbed; /* the bystander's requests a second */
	unsigned sample_count;	 /* each is taken while every thread is between two programs */
	int64_t samples[BF_STRESS_SAMPLES][BF_GAUGE_COUNT];
};

/* Every slot but the bystander's runs the programs in a loop. Ends the process at the deadline. */
void bf_stress_threads_main(struct bf_shared_state *shared, const struct bf_texts *programs,
			    uint64_t deadline, struct bf_stress_report *report)
	__attribute__((noreturn));

#endif
