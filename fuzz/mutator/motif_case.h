/* Draws one case of a motif, and has the parser make a program of it. */
#ifndef BF_FUZZ_MUTATOR_MOTIF_CASE_H
#define BF_FUZZ_MUTATOR_MOTIF_CASE_H

#include "fuzz/mutator/motif_files.h"
#include "src/program/program.h"

/*
 * Fills an empty program, which stays empty on failure. Only rows that the features allow are
 * drawn, and the same seed draws the same.
 */
int bf_motif_draw(const struct bf_motif *motif, uint64_t features, uint64_t seed,
		  struct bf_program *program, struct bf_error *error);

#endif
