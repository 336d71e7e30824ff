#include "fuzz/mutator/motifs.h"

#include "fuzz/mutator/motif_case.h"
#include "fuzz/mutator/splice.h"
#include "fuzz/mutator/statements.h"

static const struct bf_motif *pick_motif(struct mutation *mutation, enum bf_motif_use uses)
{
	const struct bf_motifs *motifs = bf_motifs();
	const struct bf_motif *picked = NULL;
	size_t total = 0;

	for (const struct bf_motif *motif = motifs->items; motif < motifs->items + motifs->count;
	     motif++)
		if ((motif->use & uses) && device_has(mutation, motif->weight.needs) &&
		    replaces(mutation, motif->weight.weight, &total))
			picked = motif;
	return picked;
}

/* Gives some of the statements before the cursor, back to `start`, options of their own. */
static void vary(struct mutation *mutation, size_t start)
{
	size_t after = mutation->program->statement_count - mutation->at;

	for (size_t i = mutation->at; i-- > start;) {
		mutation->at = i;
		if (bf_is_creation(current(mutation))) {
			if (one_in(mutation, 3))
				bf_add_options(mutation);
		} else if (bf_is_request(current(mutation)) && one_in(mutation, 10)) {
			bf_change_argument(mutation);
		}
	}
	mutation->at = mutation->program->statement_count - after;
}

bool bf_overlay_motif(struct mutation *mutation)
{
	const struct bf_motif *motif = pick_motif(mutation, BF_MOTIF_SETUP);
	struct bf_program flow = { 0 };
	struct bf_error error;
	bool is_laid;

	if (!motif || bf_motif_draw(motif, mutation->features, draw(mutation), &flow, &error))
		return false;
	is_laid = bf_overlay(mutation, &flow);
	bf_program_free(&flow);
	return is_laid;
}

bool bf_insert_motif(struct mutation *mutation, enum bf_motif_use uses)
{
	const struct bf_motif *motif = pick_motif(mutation, uses);
	struct bf_program flow = { 0 };
	struct bf_error error;
	size_t first;

	if (!motif || bf_motif_draw(motif, mutation->features, draw(mutation), &flow, &error))
		return false;
	/* The others start with a pair, for which one of the program's stands in. */
	first = motif->use != BF_MOTIF_SETUP;
	vary(mutation, bf_splice(mutation, &flow, first, flow.statement_count - first));
	bf_program_free(&flow);
	return true;
}
