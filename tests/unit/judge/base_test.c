/* The lowest layer: the logic of three values, the containers and the state of a run. */
#include <setjmp.h>
#include <stdarg.h>

#include "harness/judge/base/base.h"

#include <cmocka.h>

static void maybe_lies_between_never_and_surely(void **state BF_UNUSED)
{
	assert_int_equal(both(SURELY, MAYBE), MAYBE);
	assert_int_equal(either(NEVER, MAYBE), MAYBE);
	assert_int_equal(opposite(MAYBE), MAYBE);
	assert_int_equal(opposite(NEVER), SURELY);
	assert_int_equal(join(NEVER, SURELY), MAYBE);
	assert_int_equal(join(SURELY, SURELY), SURELY);
	assert_int_equal(certainty_in(STATE(RTS), STATE(ERR)), NEVER);
	assert_int_equal(certainty_in(STATE(RTS) | STATE(ERR), STATE(ERR)), MAYBE);
	assert_int_equal(certainty_in(STATE(ERR), STATE(SQE) | STATE(ERR)), SURELY);
}

static void a_map_keeps_its_entries_as_it_grows(void **state BF_UNUSED)
{
	char values[1000];
	struct map map = { 0 };

	for (size_t i = 0; i < sizeof(values); i++)
		bfj_map_put(&map, i << 32, &values[i]);
	for (size_t i = 0; i < sizeof(values); i++)
		assert_ptr_equal(bfj_map_get(&map, i << 32), &values[i]);
	bfj_map_empty(&map);
	bfj_map_put(&map, 1, values);
	assert_null(bfj_map_get(&map, 0));
	bfj_map_free(&map);
}

static void a_feature_counts_once_in_each_program(void **state BF_UNUSED)
{
	struct base base = { 0 };

	bfj_feature(&base, FEATURE_CALL, 1, 2, 3);
	bfj_feature(&base, FEATURE_CALL, 1, 2, 3);
	bfj_feature(&base, FEATURE_POST, 1, 2, 3);
	assert_int_equal(base.features.count, 2);
	bfj_base_reset(&base);
	bfj_feature(&base, FEATURE_CALL, 1, 2, 3);
	assert_int_equal(base.features.count, 1);
	bfj_base_free(&base);
}

static void the_first_reason_to_give_up_lasts_until_a_reset(void **state BF_UNUSED)
{
	struct base base = { 0 };

	bfj_give_up(&base, "first");
	bfj_give_up(&base, "second");
	assert_string_equal(base.gave_up, "first");
	bfj_base_reset(&base);
	assert_null(base.gave_up);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(maybe_lies_between_never_and_surely),
		cmocka_unit_test(a_map_keeps_its_entries_as_it_grows),
		cmocka_unit_test(a_feature_counts_once_in_each_program),
		cmocka_unit_test(the_first_reason_to_give_up_lasts_until_a_reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
