/*
 * Turns what the engines saw on one device into findings: it puts each new key to the experiment in
 * a fresh process, minimises it, counts how often it repeats, saves it, and has the engines step
 * around a crash. It does the same with samples of the programs that the engines have repaired.
 */
#ifndef BF_FUZZ_TRIAGE_TRIAGE_H
#define BF_FUZZ_TRIAGE_TRIAGE_H

#include "fuzz/engine/shared_state.h"
#include "harness/run/run.h"

struct bf_triage;

/* Has the engines step around the defects, which must have been tried. */
struct bf_triage *bf_triage_new(struct bf_run *run, struct bf_shared_state *shared,
				const struct bf_known_defects *defects);
void bf_triage_free(struct bf_triage *triage);

/* Deals with the candidates in the slots' queues. Minimising ends at `deadline`, by bf_now. */
int bf_triage_candidates(struct bf_triage *triage, uint64_t deadline, struct bf_error *error);

/* Brings the saved counts up to date. `is_last` also saves what was seen and never repeated. */
int bf_triage_flush(struct bf_triage *triage, bool is_last, struct bf_error *error);

#endif
