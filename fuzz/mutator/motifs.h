/*
 * Motifs are short flows in the language itself, with holes:
 *
 *   {x,y,z}      one of these; they nest, and may be empty
 *   {[write]x}   an alternative only for devices with that feature
 *   $L           a variable: drawn once, and the same throughout the motif
 *   @w           a phrase: drawn anew each time
 *   ;            a line's end
 *   \,           a comma that parts no alternatives
 *
 * `a` and `b` are a pair that the program has already, unless the motif is BF_MOTIF_FRESH.
 */
#ifndef BF_FUZZ_MUTATOR_MOTIFS_H
#define BF_FUZZ_MUTATOR_MOTIFS_H

#include "fuzz/mutator/mutation.h"

struct bf_motif {
	enum bf_motif_use use;
	unsigned weight;
	uint64_t needs;
	const char *text;
};

extern const struct bf_motif bf_motifs[];
extern const size_t bf_motif_count;

/* The text of each variable and phrase, by its letter. */
extern const char *const bf_motif_holes[128];

/* Fills the holes and parses the result into an empty program. */
int bf_motif_expand(struct mutation *mutation, const struct bf_motif *motif,
		    struct bf_program *program, struct bf_error *error);

#endif
