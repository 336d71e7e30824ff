/* What the parts of the mutator share. */
#ifndef BF_FUZZ_MUTATOR_MUTATION_H
#define BF_FUZZ_MUTATOR_MUTATION_H

#include "fuzz/edit/edit.h"
#include "fuzz/mutator/mutator.h"

#define HAS(feature) BF_BIT(BF_HAS_##feature)
#define ONE_OF(mutation, array) ((array)[below((mutation), BF_COUNT(array))])

struct mutation {
	struct bf_program *program;
	struct bf_text donor;
	uint64_t features;
	uint64_t random;
	/* The statement being worked on. It moves along when objects are created ahead of it. */
	size_t at;
	bool valid_only; /* draw only values that a device should accept */
	unsigned depth;	 /* of objects created for the sake of others */
};

/* SplitMix64. */
static inline uint64_t draw(struct mutation *mutation)
{
	uint64_t mixed = mutation->random += 0x9e3779b97f4a7c15;

	mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
	mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
	return mixed ^ (mixed >> 31);
}

static inline size_t below(struct mutation *mutation, size_t bound)
{
	return ((draw(mutation) >> 32) * bound) >> 32;
}

static inline bool one_in(struct mutation *mutation, size_t count)
{
	return below(mutation, count) == 0;
}

static inline bool device_has(const struct mutation *mutation, uint64_t features)
{
	return (mutation->features & features) == features;
}

static inline struct bf_statement *current(const struct mutation *mutation)
{
	return &mutation->program->statements[mutation->at];
}

/* vocabulary.c: what is usual for each field, and what each device can be asked. */

uint64_t bf_usual_number(struct mutation *mutation, enum bf_op op, enum bf_field field);
bool bf_word_suits(const struct mutation *mutation, enum bf_field field,
		   const struct bf_word *word);
/* How often a parameter deserves a change, from 0 (never) up. */
unsigned bf_parameter_weight(const struct mutation *mutation, enum bf_op op,
			     const struct bf_parameter *parameter);

/* objects.c: names. */

/* One that is defined before the current statement, or BF_NO_NAME. */
bf_name_id bf_pick_name(struct mutation *mutation, unsigned kinds);
/* Creates an object ahead of the current statement, in the PD of `owner` if that is a QP. */
bf_name_id bf_create_object(struct mutation *mutation, unsigned kinds, bf_name_id owner);
/* Mostly picks, and sometimes creates. */
bf_name_id bf_find_object(struct mutation *mutation, unsigned kinds, bf_name_id owner);
/* The QP that `pair` or `connect` joined to this one, or BF_NO_NAME. */
bf_name_id bf_partner(const struct bf_program *program, bf_name_id qp);
/* Inserts a statement ahead of the current one, outside any batch. */
struct bf_statement *bf_insert_ahead(struct mutation *mutation, enum bf_op op);

/* values.c: arguments of the current statement. */

/* Gives a parameter a new value. False if there is none to give. */
bool bf_draw_argument(struct mutation *mutation, const struct bf_parameter *parameter);
/* The same for any one parameter. */
bool bf_change_argument(struct mutation *mutation);
/* Sets several options that are unusual but should work. */
void bf_add_options(struct mutation *mutation);
/* Inserts a statement at the cursor, with the arguments that it cannot do without. */
bool bf_generate(struct mutation *mutation, enum bf_op op);
/* Gives a request what its opcode needs: a key to invalidate, or a receive at the peer. */
void bf_support_request(struct mutation *mutation);

/* splice.c */

/*
 * Copies statements to the cursor, and leaves it after them. Names from outside the range become
 * objects of the same kind, or bring their definitions along. Returns where the copy starts.
 */
size_t bf_splice(struct mutation *mutation, const struct bf_program *from, size_t first,
		 size_t count);

/* motifs.c: short valid flows, inserted at the cursor. */

enum bf_motif_use {
	BF_MOTIF_ANY,
	BF_MOTIF_TRAFFIC,    /* on a pair that is there */
	BF_MOTIF_FRESH,	     /* brings its own pair */
	BF_MOTIF_DISRUPTION, /* pulls something away from under the work in flight */
	BF_MOTIF_RECOVERY,   /* carries on after an error */
};

bool bf_insert_motif(struct mutation *mutation, enum bf_motif_use use);

/* faults.c */

/* Makes the current statement, a request, faulty in one way. */
bool bf_plant_fault(struct mutation *mutation);

#endif
