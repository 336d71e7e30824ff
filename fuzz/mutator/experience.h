/*
 * What a campaign has learnt by running programs: which arguments its device never takes, and how
 * recent programs fared. So the mutator needs no list of what each device supports. Workers share
 * it with no lock, since a lost update only misguides a mutation.
 */
#ifndef BF_FUZZ_MUTATOR_EXPERIENCE_H
#define BF_FUZZ_MUTATOR_EXPERIENCE_H

#include "fuzz/mutator/mutator.h"

#define BF_SUMMARY_STATEMENTS 64
#define BF_MAX_EXAMPLES 8

/* How a program fared. Bit N of a mask is statement N, in any of its rounds. */
struct bf_run_summary {
	uint64_t accepted, refused, skipped;
	uint64_t inexact; /* a request of it had several allowed outcomes */
	uint32_t inexact_requests;
	uint32_t records; /* in its trace, which is what it costs */
	bool completes;
	bool was_cut;
};

/* All zeros knows nothing. */
struct bf_experience {
	uint8_t failures_in_a_row[1 << 16]; /* by a hash of operation, field and class of value */
	/* The first numbers that the device took for a field. A campaign starts with the scenarios.
	 */
	struct bf_examples {
		uint64_t values[BF_MAX_EXAMPLES];
		uint8_t count;
	} examples[BF_FIELD_COUNT];
	struct bf_remembered_run {
		uint64_t hash;
		struct bf_run_summary summary;
	} runs[1 << 17];
};

void bf_experience_add(struct bf_experience *experience, struct bf_text text,
		       const struct bf_program *program, const struct bf_run_summary *summary);

/* False if the text has not run, or has been forgotten. */
bool bf_experience_recall(const struct bf_experience *experience, struct bf_text text,
			  struct bf_run_summary *summary);

/* Whether every recent statement with it has been refused or skipped. NULL knows of no failure. */
bool bf_operation_fails(const struct bf_experience *experience, enum bf_op op);
bool bf_parameter_fails(const struct bf_experience *experience, enum bf_op op, enum bf_field field);
bool bf_argument_fails(const struct bf_experience *experience, const struct bf_program *program,
		       enum bf_op op, const struct bf_argument *argument);

#endif
