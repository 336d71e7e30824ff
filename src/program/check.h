/* The rules of a well-formed program, applied a statement at a time. */
#ifndef BF_PROGRAM_CHECK_H
#define BF_PROGRAM_CHECK_H

#include "src/program/program.h"

#define BF_MAX_NAMES (1 << 16)
#define BF_NO_ARGUMENT SIZE_MAX

struct bf_open_block {
	size_t statement;
	uint64_t rounds; /* of its body, with the blocks around it */
};

/* Set `program` and zero the rest. The program may grow between calls. */
struct bf_checker {
	const struct bf_program *program;
	struct bf_open_block blocks[BF_MAX_DEPTH];
	unsigned depth;
	unsigned repeats;	 /* open ones */
	bf_name_id batch_target; /* of the open batch */
	bool in_parallel;
	unsigned threads; /* of the open `parallel` */
	bool batch_sends, batch_receives;
	uint64_t steps;
	uint64_t defined[BF_MAX_NAMES / 64];

	/* After a failure: the cause, the statement, and its argument or BF_NO_ARGUMENT. */
	char cause[200];
	size_t statement, argument;
};

/* Each statement in order, then the end. These return 0, or -1 with the cause filled in. */
int bf_check_statement(struct bf_checker *checker, size_t index);
int bf_check_end(struct bf_checker *checker);

#endif
