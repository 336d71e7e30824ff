/* Motifs: short flows that single changes would take too long to stumble on. */
#ifndef BF_FUZZ_MUTATOR_MOTIFS_H
#define BF_FUZZ_MUTATOR_MOTIFS_H

#include "fuzz/mutator/motif_files.h"
#include "fuzz/mutator/mutation.h"

/* Inserts a case of a motif that has one of the uses at the cursor, and leaves that after it. */
bool bf_insert_motif(struct mutation *mutation, enum bf_motif_use uses);

/* Lays a motif that would bring its own QPs over a pair of the program. */
bool bf_overlay_motif(struct mutation *mutation);

#endif
