/*
 * Keeps a campaign's time on programs that do something. A program joins the corpus for what went
 * wrong in it, and without this all its offspring would go wrong in the same way.
 */
#ifndef BF_FUZZ_MUTATOR_MEND_H
#define BF_FUZZ_MUTATOR_MEND_H

#include "fuzz/mutator/experience.h"
#include "fuzz/mutator/mutation.h"

/*
 * Undoes what kept the program from its traffic when it ran, shortens the loops whose requests
 * could not be judged, and drops what was skipped. The program must be as it was then.
 */
void bf_mend(struct mutation *mutation, const struct bf_run_summary *summary);

/* Makes a pair with streams one of DC, and gives a context that signs SRQs' WQEs an SRQ in use. */
void bf_put_options_to_use(struct mutation *mutation);

/* Gives loops of sends their receives, and moves a QP's receives to its SRQ if it has one. */
void bf_provide_receives(struct mutation *mutation);

#endif
