/* The layer of memory by itself: what a copy, a race and messages in no order leave behind. */
#include <setjmp.h>
#include <stdarg.h>

#include "harness/judge/memory/memory.h"

#include <cmocka.h>

#define SOURCE 0x1000
#define TARGET 0x2000

static struct base base;
static struct memory memory;
static const bool in_flight = false;
static const struct place source = { .extents = &(struct extent){ SOURCE, 4 }, .count = 1 };
static const struct place target = { .extents = &(struct extent){ TARGET, 4 }, .count = 1 };

static int set_up(void **unused BF_UNUSED)
{
	base = (struct base){ 0 };
	memory = (struct memory){ .base = &base };
	bfj_shadow_fill(&memory.shadow, SOURCE, (const uint8_t *)"abcd", 4, 0);
	bfj_shadow_fill(&memory.shadow, TARGET, (const uint8_t *)"....", 4, 0);
	return 0;
}

static int tear_down(void **unused BF_UNUSED)
{
	bfj_memory_free(&memory);
	bfj_base_free(&base);
	return 0;
}

static void read_source(struct transfer *transfer)
{
	bfj_read_place(&memory, transfer, &source, &(struct accessor){ .role = ROLE_GATHER }, 4,
		       ANY_TIME);
}

static void copy(struct transfer *transfer, const void *stream)
{
	struct accessor accessor = { ROLE_REMOTE_WRITE, stream, &in_flight, false };

	read_source(transfer);
	bfj_write_place(&memory, transfer, &target, &accessor, &transfer->payload, SURELY);
}

static uint64_t wrong_bytes(const char *seen)
{
	struct mismatch mismatch;

	bfj_shadow_quiesce(&memory.shadow);
	bfj_shadow_compare(&memory.shadow, TARGET, (const uint8_t *)seen, 4, &mismatch);
	return mismatch.count;
}

static void a_copy_is_checked_until_it_is_taken_back(void **state BF_UNUSED)
{
	struct transfer transfer = { 0 };

	copy(&transfer, NULL);
	assert_ptr_equal(bfj_find_writer(&memory, TARGET + 3), &transfer);
	assert_null(bfj_find_writer(&memory, TARGET + 4));
	assert_int_equal(wrong_bytes("abXd"), 1);
	bfj_take_back(&memory, &transfer);
	assert_int_equal(wrong_bytes("XXXX"), 0);
}

static void writes_race_only_between_streams(void **state BF_UNUSED)
{
	struct transfer first = { 0 }, second = { 0 };

	copy(&first, &first);
	copy(&second, &first);
	assert_int_equal(wrong_bytes("XXXX"), 4);
	copy(&first, &first);
	copy(&second, &second);
	assert_int_equal(wrong_bytes("XXXX"), 0);
}

static const struct claim *receive(const char *seen)
{
	static struct transfer receiver;

	bfj_claim_message(&memory, &receiver, &target, 0, 4);
	assert_int_equal(wrong_bytes(seen), 0);
	return bfj_next_false_claim(&memory);
}

static void an_offered_message_is_received_once(void **state BF_UNUSED)
{
	struct transfer sender = { 0 };

	read_source(&sender);
	bfj_offer_payload(&memory, &sender.payload);
	assert_false(receive("abcX")->is_duplicate);
	assert_null(receive("abcd"));
	assert_true(receive("abcd")->is_duplicate);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(a_copy_is_checked_until_it_is_taken_back, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(writes_race_only_between_streams, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(an_offered_message_is_received_once, set_up,
						tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
