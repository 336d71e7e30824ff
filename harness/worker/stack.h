/* The stack of a process that is dying: taken by itself, and read by its parent. */
#ifndef BF_HARNESS_WORKER_STACK_H
#define BF_HARNESS_WORKER_STACK_H

#include "harness/results/finding.h"

#define BF_STACK_FRAMES 32
#define BF_FAR_PROGRAM "badflow-peer" /* as a module: badflow itself, on a second host */

struct bf_stack {
	unsigned count;
	struct bf_frame {
		char module[256]; /* a path; "" for badflow itself, "?" for an address in no file */
		uint64_t offset;
		bool is_ours; /* in one of the functions that badflow exports */
	} frames[BF_STACK_FRAMES];
};

/* Takes the frames that lie beyond the return address `above`, or all of them with NULL. */
void bf_stack_capture(struct bf_stack *stack, const void *above);

/*
 * Gives a finding the stack, as addresses. Returns whether the innermost frame, but for the C
 * library's and a sanitizer's, is in rdma-core; that frame is then the finding's site.
 */
bool bf_stack_attach(const struct bf_stack *stack, struct bf_finding *finding);

/* Turns the addresses of stacks into functions and lines. It is slow, however few they are. */
void bf_findings_symbolize(struct bf_finding *findings, size_t count);

/* Whether it has a stack that is still addresses. */
bool bf_finding_has_addresses(const struct bf_finding *finding);

#endif
