/* The table of numbers, against a plain array. */
#include "src/vnic/device/numbers.h"

#include "tests/unit/vnic/random.h"

#define SLOTS 300

static struct nic_object objects[SLOTS];

static void run(struct nic_table table, uint32_t step)
{
	bool is_in[SLOTS] = { false };

	bf_nic.choices[BF_VNIC_NUMBER_STEP] = step;
	for (unsigned round = 0; round < ROUNDS; round++) {
		unsigned slot = draw(SLOTS);
		struct nic_object *object = &objects[slot];

		if (is_in[slot]) {
			bf_nic_table_remove(&table, object->number);
			assert_null(bf_nic_table_find(&table, object->number));
		} else {
			assert_true(bf_nic_table_add(&table, object, &object->number));
			assert_in_range(object->number, table.first,
					step ? table.last : table.limit);
			assert_null(bf_nic_table_find(&table, object->number + BF_BIT(32)));
		}
		is_in[slot] = !is_in[slot];
		for (unsigned i = 0; i < SLOTS; i++) {
			if (!is_in[i])
				continue;
			assert_ptr_equal(bf_nic_table_find(&table, objects[i].number), &objects[i]);
			assert_true(
				i == slot || !is_in[slot] ||
				((objects[i].number ^ object->number) & ~table.generation_mask));
		}
	}
	bf_nic_table_free(&table);
}

static void numbers_stay_distinct_and_can_be_found(void **state BF_UNUSED)
{
	static const uint32_t steps[] = { 0, 0x200, 0x1000, 0xffffff };

	for (size_t i = 0; i < BF_COUNT(steps); i++) {
		run((struct nic_table){ .first = 1, .limit = 512, .last = 0xfffffe }, steps[i]);
		run((struct nic_table){ .first = 1,
					.limit = 512,
					.last = 0xfffe,
					.generation_mask = -512U },
		    steps[i]);
	}
}

static void a_full_table_refuses(void **state BF_UNUSED)
{
	struct nic_table table = { .first = 1, .limit = 2, .last = 0xfffe };

	assert_true(bf_nic_table_put(&table, &objects[0], 7));
	assert_false(bf_nic_table_put(&table, &objects[1], 7));
	assert_true(bf_nic_table_add(&table, &objects[1], &objects[1].number));
	assert_false(bf_nic_table_add(&table, &objects[2], &objects[2].number));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_stay_distinct_and_can_be_found),
		cmocka_unit_test(a_full_table_refuses),
	};

	return cmocka_run_group_tests(tests, start_device, NULL);
}
