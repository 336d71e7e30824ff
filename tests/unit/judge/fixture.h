/* A judge that has read a hand-written trace, so that a test can go on from there in one layer. */
#ifndef BF_TESTS_UNIT_JUDGE_FIXTURE_H
#define BF_TESTS_UNIT_JUDGE_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>

#include "harness/judge/layers.h"
#include "tests/unit/judge/traces.h"

#include <cmocka.h>

struct fixture {
	struct bf_device device;
	struct bf_profile *profile;
	struct bf_judge *judge;
	struct bf_verdict verdict;
};

void fixture_open(struct fixture *fixture, const char *trace);
void fixture_close(struct fixture *fixture);

/* For cmocka: the state is a fixture that has read PAIR. */
int fixture_setup(void **state);
int fixture_teardown(void **state);
#define PAIR_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

/* A copy with the first `old` replaced, for the caller to free. */
char *edit_trace(const char *trace, const char *old, const char *new);

/* `verdict` is the checks of its violations with a space between them, or "gave up". */
struct judged_trace {
	const char *trace, *verdict;
};

void assert_verdicts(const struct judged_trace *cases, size_t count);

/* The record on one line of a trace. It lasts until the next call. */
const struct bf_record *parse_record(const char *line);

static inline struct bf_judge *judge_of(void **state)
{
	return ((struct fixture *)*state)->judge;
}

static inline void *object_of(void **state, uint32_t id)
{
	return bfj_map_get(&judge_of(state)->objects.by_id, id);
}

#endif
