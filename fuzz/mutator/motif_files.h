/*
 * The motifs of fuzz/motifs, read once. A motif is a file with axes, like a scenario, of which the
 * mutator draws one case at a time. docs/fuzzing.md says what it may hold beyond the language.
 */
#ifndef BF_FUZZ_MUTATOR_MOTIF_FILES_H
#define BF_FUZZ_MUTATOR_MOTIF_FILES_H

#include "src/program/axes.h"

/* A file's folder says what it is for. */
enum bf_motif_use {
	BF_MOTIF_TRAFFIC = 1 << 0,    /* on a pair that is there */
	BF_MOTIF_SETUP = 1 << 1,      /* brings its own pair */
	BF_MOTIF_DISRUPTION = 1 << 2, /* pulls something away from under the work in flight */
	BF_MOTIF_RECOVERY = 1 << 3,   /* carries on after an error */
	BF_MOTIF_ANY = BF_MOTIF_TRAFFIC | BF_MOTIF_SETUP | BF_MOTIF_DISRUPTION | BF_MOTIF_RECOVERY,
	BF_MOTIF_PART = 1 << 4, /* others include it */
	BF_MOTIF_AXES = 1 << 5, /* others use its axes */
};

/* How likely a motif or a row of an axis is to be drawn, on a device that has the features. */
struct bf_motif_weight {
	unsigned weight;
	uint64_t needs;
};

struct bf_motif_axis {
	struct bf_axis table;
	struct bf_motif_weight *rows;
	size_t row_count;
};

struct bf_motif {
	enum bf_motif_use use;
	struct bf_token name; /* of its file, without the folder and ".bf" */
	struct bf_motif_weight weight;
	struct bf_source source;
	struct bf_motif_axis *axes;
	size_t axis_count;
	struct bf_line *lines; /* all but `weight`, `needs` and `vary` */
	size_t line_count;
};

struct bf_motifs {
	struct bf_motif *items;
	size_t count;
	const struct bf_motif *per_motif, *per_line; /* the shared axes */
};

/* Reads a file's text, which must outlive the motif, into a zeroed one. Free it in either case. */
int bf_motif_parse(struct bf_motif *motif, const char *path, const char *text,
		   struct bf_error *error);
void bf_motif_free(struct bf_motif *motif);

/* Those that are built in. A mistake in one is a defect of this build, and ends the process. */
const struct bf_motifs *bf_motifs(void);

#endif
