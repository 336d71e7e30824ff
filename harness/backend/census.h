/* Counts what rdma-core's libraries hold, and can fail their allocations. */
#ifndef BF_HARNESS_BACKEND_CENSUS_H
#define BF_HARNESS_BACKEND_CENSUS_H

#include "src/util/util.h"

/* What the libraries hold in this process, over all executors. Only differences mean anything. */
struct bf_census {
	int64_t heap; /* blocks */
	int64_t mappings;
	int64_t objects;      /* known only on a virtual NIC */
	int64_t pinned;	      /* KiB; 0 unless the backend adds it */
	uint64_t fork_ranges; /* a checksum */
};

void bf_take_census(struct bf_census *census);
/* What the kernel charges this process for pinned and locked pages. */
int64_t backend_pinned_kib(void);

/* Redirects the libraries that are loaded. */
void backend_interpose(bool maps);
/* Gives back a mapping that a library has made and left to its caller. */
void backend_unmap_for_library(void *address, size_t length);
/* The Nth from now; 0 is none. */
void backend_fail_allocation(unsigned nth);
/* The same for mappings of a real device. */
void backend_fail_mapping(unsigned nth);
/* Allocations, commands and mappings that have been failed on purpose so far. */
uint64_t backend_injected_failures(void);

#endif
