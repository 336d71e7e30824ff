/*
 * Shrinks a program while a test holds: first by operations, then by arguments, until nothing more
 * can go. It knows nothing of devices or findings.
 */
#ifndef BF_FUZZ_MINIMIZER_MINIMIZER_H
#define BF_FUZZ_MINIMIZER_MINIMIZER_H

#include "src/program/program.h"

enum bf_test_result {
	BF_TEST_LOST,
	BF_TEST_KEPT,
	BF_TEST_GIVE_UP, /* ends the search with what it has */
};

typedef enum bf_test_result bf_test(void *context, const struct bf_program *program);

/* The test is given only valid programs, and one that it keeps becomes the program. */
void bf_minimize(struct bf_program *program, bf_test *test, void *context);

/* Statements, but for `end` and expectations. */
size_t bf_operation_count(const struct bf_program *program);

/* Drops the names that nothing uses, and gives the rest plain ones: a, b, cq, mr, mr2. */
void bf_tidy_names(struct bf_program *program);

#endif
